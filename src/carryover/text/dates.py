"""Reads the times that people and programs write. Every result is in UTC.

Hooks import this module, so dateutil is imported only once it is needed.
"""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, Literal

from carryover.model.errors import InvalidInput
from carryover.model.zone import from_local, to_local

DateOrder = Literal["dmy", "mdy"]

_MONTH_NAMES = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
)  # fmt: skip
MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES, 1)
    for spelling in (name, name[:3], name[:4] if number == 9 else name)
}
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_DAYS_FROM_TODAY = {"yesterday": -1, "today": 0, "tomorrow": 1}
_UNITS = {"h": "hours", "d": "days", "w": "weeks", "m": "months", "y": "years"}
_LONGEST = 100
_SPAN_BACK = r"(?:last |past |-)?(\d{1,5}) ?(h|d|w|mo?|y|hour|day|week|month|year)s?(?: ago)?"
_SPAN_AHEAD = r"(?:in |\+)?(\d{1,3}|an?|next) ?(h|d|w|mo?|y|hour|day|week|month|year)s?"
# dateutil fills in what a text leaves out. Whatever differs between these two was left out.
_FILLERS = (datetime(2000, 1, 1), datetime(2004, 3, 3, 1))  # noqa: DTZ001


class AmbiguousDate(InvalidInput):
    """Either of its numbers could be the month."""


def parse_time(
    text: str, now: datetime, *, end_of_day: bool = False, order: DateOrder | None = None
) -> datetime:
    """The time that `text` names: an ISO day or time, a written date, or a span back like `7d`.

    A time with no zone is taken as UTC. A bare day is the user's local day, and means its first
    instant, or with `end_of_day` its last. Only `order` settles a date that reads two ways.
    """
    try:
        return _instant(_read(" ".join(text.split()), now, order), end_of_day)
    except AmbiguousDate:
        raise
    except (ValueError, ArithmeticError) as error:
        raise InvalidInput(
            f"Can't read {text[:_LONGEST]!r} as a time. Write a day (2026-05-08), a time "
            "(2026-05-08T13:56:00Z), today, yesterday, or a span back (7d, 2w, 3m)."
        ) from error


def time_ahead(text: str, now: datetime) -> datetime | None:
    """The time that a span (`7d`, `in 2 weeks`) or a weekday names, if it looks to the future."""
    text, today = " ".join(text.lower().split()), to_local(now).date()
    if span := re.fullmatch(_SPAN_AHEAD, text):
        return _instant(_shifted(now, int(span[1]) if span[1].isdecimal() else 1, span[2]))
    if text in WEEKDAYS:
        return _instant(today + timedelta(days=(WEEKDAYS.index(text) - today.weekday()) % 7))
    return None


def add_months(day: date, months: int) -> date:
    """The same day of another month, or that month's last day if it is shorter."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    first = date(year, month + 1, 1)
    last = (first + timedelta(days=31)).replace(day=1) - timedelta(days=1)
    return first.replace(day=min(day.day, last.day))


def _instant(moment: date, end_of_day: bool = False) -> datetime:
    if isinstance(moment, datetime):
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    local = datetime.combine(moment, time.max if end_of_day else time.min)
    # Windows knows no local time outside these years.
    return from_local(local) if 1970 < moment.year < 3000 else local.replace(tzinfo=UTC)


def _read(text: str, now: datetime, order: DateOrder | None) -> date:
    word = text.lower()
    if len(text) > _LONGEST:
        raise ValueError("too long")
    if word == "now":
        return now
    if word in _DAYS_FROM_TODAY:
        return to_local(now).date() + timedelta(days=_DAYS_FROM_TODAY[word])
    if span := re.fullmatch(_SPAN_BACK, word):
        return _shifted(now, -int(span[1]), span[2])
    for read_iso in (date.fromisoformat, datetime.fromisoformat):
        try:
            return read_iso(text.upper())
        except ValueError:
            continue
    # Only a date that starts with a small number can have its day first.
    orders = (order,) if order else ("dmy", "mdy")
    readings = {_written(text, each == "dmy" and not text[:4].isdecimal()) for each in orders}
    if len(readings) > 1:
        raise AmbiguousDate(f"In {text!r} either number could be the month. Write it year first.")
    return readings.pop()


def _shifted(now: datetime, count: int, unit: str) -> date:
    from dateutil.relativedelta import relativedelta

    span: dict[str, Any] = {_UNITS[unit[0]]: count}
    return (now if "hours" in span else to_local(now).date()) + relativedelta(**span)


def _written(text: str, day_first: bool) -> date:
    from dateutil.parser import parse

    # dateutil reads GMT+2 as POSIX does, two hours behind. People and JavaScript mean ahead.
    text = re.sub(r"(?:gmt|utc)(?=[+-])|\bthe\b", "", text.lower())
    text = re.sub(r"\b(?:gmt|utc)\b", "UTC", text)
    one, other = (parse(text, default=d, dayfirst=day_first) for d in _FILLERS)
    if one.date() != other.date():
        raise ValueError("it lacks a day, a month or a year")
    return _instant(one) if one == other else one.date()
