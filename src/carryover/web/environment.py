"""The templates, in which every value is escaped, and the ways that they show values."""

import re
from collections.abc import Collection
from datetime import UTC, datetime
from difflib import SequenceMatcher
from typing import get_args

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from carryover.model.ids import short_id
from carryover.model.limits import MOST_COUNTED, PAGE_ROWS
from carryover.model.records import EVENTS, KNOWLEDGE, Kind, Status
from carryover.model.replies import local_day
from carryover.text.quoting import counted, preview, printable
from carryover.web.fields import fields_of, marks_of

_SPANS = ((365, "year"), (30, "month"), (7, "week"), (1, "day"))
# In words and what is between them.
_AROUND = 40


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


def _marked(text: str, words: Collection[str]) -> Markup:
    parts = re.split(r"(\w+)", text)
    return Markup().join(Markup("<mark>{}</mark>").format(p) if p in words else p for p in parts)


def _struck(text: str, left: str) -> Markup:
    """What is not `left` of a text, struck out, with a little of the rest around it."""
    before, after = (re.findall(r"\w+|\W", each) for each in (text, left))
    shown = Markup()
    for change, start, end, _, _ in SequenceMatcher(None, before, after).get_opcodes():
        part = "".join(before[start:end])
        if change != "equal":
            shown += Markup("<del>{}</del>").format(part)
        elif end - start <= 3 * _AROUND:
            shown += part
        else:
            shown += "".join(
                [*before[start : start + _AROUND], " … ", *before[end - _AROUND : end]]
            )
    return shown


def _briefing_line(line: str) -> tuple[str, str | None]:
    """Its text, and the id that it ends in."""
    found = re.fullmatch(r"(- .*)\[([0-9a-f]{12})\]", line)
    return (found[1], found[2]) if found else (line, None)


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
    "briefing_line": _briefing_line,
    "clipped": _clipped,
    "closed_up": lambda text: re.sub(r"\n\s*\n", "\n", text),
    "counted": counted,
    "date": _date,
    "day": local_day,
    "fields": fields_of,
    "marked": _marked,
    "marks": marks_of,
    "moment": _moment,
    "parsed": datetime.fromisoformat,
    "preview": preview,
    "printable": printable,
    "short": short_id,
    "size": _size,
    "struck": _struck,
}
TEMPLATES.globals |= {
    "EVENTS": EVENTS,
    "KINDS": get_args(Kind),
    "KNOWLEDGE": KNOWLEDGE,
    "MOST_COUNTED": MOST_COUNTED,
    "PAGE_ROWS": PAGE_ROWS,
    "STATUSES": get_args(Status),
}
