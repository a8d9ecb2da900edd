"""Reads the times that people and programs write. Every result is in UTC."""

import re
from datetime import UTC, date, datetime, time, timedelta

from carryover.model.errors import InvalidInput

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
_UNITS = {"h": "hour", "d": "day", "w": "week", "m": "month", "mo": "month", "y": "year"}
_LONGEST = 100

# Left as strings, for `re` to compile on first use: hooks import this module.
_SPAN_BACK = r"(?:last |past |-)?(\d{1,5}) ?(h|d|w|mo?|y|hour|day|week|month|year)s?(?: ago)?"
_SPAN_AHEAD = r"(?:in |\+)?(\d{1,3}|an?|next) ?(h|d|w|mo?|y|hour|day|week|month|year)s?"
_CLOCK = r"\b(\d{1,2}):(\d\d)(?::(\d\d))? ?([ap]m)?(?: ?(z|utc|gmt|[+-]\d\d:?\d\d))?"
_FILLER = r"\b(?:on|at|of|the|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)\b"


def parse_time(text: str, now: datetime, *, end_of_day: bool = False) -> datetime:
    """The time that `text` names: an ISO day or time, a written date, or a span back like `7d`.

    A time with no zone is taken as UTC. A bare day means its first instant, or with `end_of_day`
    its last. Raises `InvalidInput` for anything else, and for a date that reads two ways.
    """
    try:
        moment = _read(" ".join(text.lower().split()), now.astimezone(UTC))
        if isinstance(moment, datetime):
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError) as error:
        raise InvalidInput(
            f"Can't read {text[:_LONGEST]!r} as a time. Write a day (2026-05-08), a time "
            "(2026-05-08T13:56:00Z), today, yesterday, or a span back (7d, 2w, 3m)."
        ) from error
    return datetime.combine(moment, time.max if end_of_day else time.min, UTC)


def time_ahead(text: str, now: datetime) -> datetime | None:
    """The time that a span (`7d`, `in 2 weeks`) or a weekday names, if it looks to the future."""
    text, now = " ".join(text.lower().split()), now.astimezone(UTC)
    if span := re.fullmatch(_SPAN_AHEAD, text):
        count = int(span[1]) if span[1].isdecimal() else 1
        moment = _back(now, -count, _UNITS.get(span[2], span[2]))
    elif text in WEEKDAYS:
        moment = now.date() + timedelta(days=(WEEKDAYS.index(text) - now.weekday()) % 7)
    else:
        return None
    return moment if isinstance(moment, datetime) else datetime.combine(moment, time.min, UTC)


def add_months(day: date, months: int) -> date:
    """The same day of another month, or that month's last day if it is shorter."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    first = date(year, month + 1, 1)
    last = (first + timedelta(days=31)).replace(day=1) - timedelta(days=1)
    return first.replace(day=min(day.day, last.day))


def _read(text: str, now: datetime) -> date | datetime:
    if len(text) > _LONGEST:
        raise ValueError("too long")
    if text == "now":
        return now
    if text in _DAYS_FROM_TODAY:
        return now.date() + timedelta(days=_DAYS_FROM_TODAY[text])
    if span := re.fullmatch(_SPAN_BACK, text):
        return _back(now, int(span[1]), _UNITS.get(span[2], span[2]))
    for read_iso in (date.fromisoformat, datetime.fromisoformat):
        try:
            return read_iso(text.upper())
        except ValueError:
            continue
    return _written(text)


def _back(now: datetime, count: int, unit: str) -> date | datetime:
    if unit == "hour":
        return now - timedelta(hours=count)
    if unit in ("month", "year"):
        return add_months(now.date(), -count * (12 if unit == "year" else 1))
    return now.date() - timedelta(days=count * (7 if unit == "week" else 1))


def _written(text: str) -> date | datetime:
    clock = re.search(_CLOCK, text)
    if not clock:
        return _written_day(text)
    hour, minute, second, half, zone = clock.groups()
    if half:
        if not 1 <= int(hour) <= 12:
            raise ValueError("no such hour")
        hour = str(int(hour) % 12 + (12 if half == "pm" else 0))
    offset = zone if zone and zone[0] in "+-" else "Z"
    of_day = time.fromisoformat(f"{hour:0>2}:{minute}:{second or '00'}{offset}")
    return datetime.combine(_written_day(text.replace(clock[0], " ")), of_day)


def _written_day(text: str) -> date:
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", re.sub(_FILLER, " ", text))
    first, second, third = re.findall(r"[^\s,./-]+", text)
    if len(first) == 4 and first.isdecimal():
        return date(int(first), MONTHS.get(second) or int(second), int(third))
    if len(third) != 4:
        raise ValueError("a year has four digits")
    if first in MONTHS:
        return date(int(third), MONTHS[first], int(second))
    if second in MONTHS:
        return date(int(third), MONTHS[second], int(first))
    month, day = sorted((int(first), int(second)))
    if day <= 12 and day != month:
        raise ValueError("either number could be the month")
    return date(int(third), month, day)
