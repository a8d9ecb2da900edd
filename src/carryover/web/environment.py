"""The templates, in which every value is escaped, and the ways that they show values."""

from datetime import UTC, datetime
from typing import get_args

from jinja2 import Environment, PackageLoader, StrictUndefined

from carryover.model.ids import short_id
from carryover.model.limits import MOST_COUNTED, PAGE_ROWS
from carryover.model.records import Kind, Status
from carryover.text.quoting import counted, preview, printable

_SPANS = ((365, "year"), (30, "month"), (7, "week"), (1, "day"))


def _is_bare_day(time: datetime) -> bool:
    """A date that came without a time is stored as midnight UTC."""
    return time.timetz() == datetime.min.replace(tzinfo=UTC).timetz()


def _local(time: datetime) -> datetime:
    """The page is on its reader's machine. Some systems have no zone for far-off dates."""
    try:
        return time if _is_bare_day(time) else time.astimezone()
    except (OverflowError, OSError, ValueError):
        return time


def _date(time: datetime | None) -> str:
    return f"{_local(time).day} {_local(time):%b %Y}" if time else "undated"


def _moment(time: datetime | None) -> str:
    if time is None or _is_bare_day(time):
        return _date(time)
    return f"{_date(time)}, {_local(time):%H:%M}"


def _ago(time: datetime | None, now: datetime) -> str:
    days = (_local(now).date() - _local(time).date()).days if time else -1
    if days < 0:
        return _date(time)
    if days < 2:
        return ("today", "yesterday")[days]
    length, unit = next(span for span in _SPANS if days >= span[0])
    return f"{counted(days // length, unit)} ago"


def _size(number: int) -> str:
    return f"{number}+ entries" if number >= MOST_COUNTED else counted(number, "entry", "entries")


def _clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length].rstrip() + "…"


TEMPLATES = Environment(
    loader=PackageLoader("carryover.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters |= {
    "ago": _ago,
    "clipped": _clipped,
    "counted": counted,
    "date": _date,
    "moment": _moment,
    "parsed": datetime.fromisoformat,
    "preview": preview,
    "printable": printable,
    "short": short_id,
    "size": _size,
}
TEMPLATES.globals |= {"KINDS": get_args(Kind), "STATUSES": get_args(Status), "PAGE_ROWS": PAGE_ROWS}
