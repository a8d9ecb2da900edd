"""Finds the days that a question asks about: "in May 2023", "on 8 May", "last week"."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from carryover.text.dates import MONTHS, WEEKDAYS, add_months

_SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_COUNTS = {
    "a": 1, "one": 1, "two": 2, "a couple of": 2, "three": 3, "few": 3, "four": 4, "five": 5,
    "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10,
}  # fmt: skip
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}

_MONTH = f"(?P<month>{'|'.join(MONTHS)})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_THEN_YEAR = rf"(?:\.?(?:, ?| of | ){_YEAR})"
_SPAN = rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) (?P<unit>day|week|month|year)s?"
_DURING = "(?:in|during|of|from|early|late|mid|last)[ -]"
_TELLS_TIME = (
    rf"\b(?:yesterday|today|tonight|tomorrow|ago|recently|last|next|(?:19|20)\d\d|"
    rf"(?:week|weekend|month|year|{'|'.join(WEEKDAYS)})s?)\b"
)
_ABOUT_THE_PAST = r"^(?:wh|how|did|was|were|ha[sdv]|show|list|summari|remind|tell)"
# Spares most questions the compiling of every pattern below, which a hook can't afford.
_MAY_NAME_A_PERIOD = r"\d\d|day|ago|last|past|this|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec"


class Period(NamedTuple):
    first: date
    last: date
    # A month or day named without a year is meant of any year.
    yearly: bool = False

    def days_after(self, day: date) -> int:
        """How far past the period a day is: 0 within it, and negative before it."""
        first, last = self.first, self.last
        if self.yearly:
            years = day.year - first.year - ((day.month, day.day) < (first.month, first.day))
            shift = 12 * max(years, 1 - first.year) if day.year < date.max.year else 0
            first, last = add_months(first, shift), add_months(last, shift)
        return (day - first).days if day < first else max((day - last).days, 0)


class Mention(NamedTuple):
    period: Period
    # The words, in lower case, that name it.
    words: frozenset[str]


def find_period(question: str, today: date) -> Mention | None:
    """The period that an English question names, from the first of its dates to the last."""
    rest = " ".join(question.lower().split())
    periods: list[Period] = []
    words: set[str] = set()
    if not re.search(_MAY_NAME_A_PERIOD, rest):
        return None
    for pattern, read in _DATE_READERS + (_RELATIVE_READERS if _looks_back(rest) else ()):
        for found in list(re.finditer(rf"(?<![\w./-])(?:{pattern})(?![\w/-]|\.\w)", rest)):
            try:
                periods.append(read(found.groupdict(), today))
            except (ValueError, OverflowError):
                continue  # 31 February, or a number that only looks like a date.
            rest = rest.replace(found[0], " ", 1)
            words.update(re.findall(r"[\w-]+", found[0]))
    if not periods:
        return None
    # In "between 3 and 9 May 2023" only one end says the year.
    if dated := [period for period in periods if not period.yearly]:
        periods = [_in_year(p, dated[0].first.year) if p.yearly else p for p in periods]
    first, last = min(p.first for p in periods), max(p.last for p in periods)
    return Mention(Period(first, last, yearly=not dated), frozenset(words))


def asks_when(question: str) -> bool:
    return bool(
        re.match(r"(?i)\W*(?:when|how long|(?:in )?wh(?:at|ich) (?:da|month|year))", question)
    )


def tells_time(text: str) -> bool:
    """Whether a text places something in time."""
    return bool(re.search(_TELLS_TIME, text.lower()))


def _looks_back(question: str) -> bool:
    """In "I need this fixed today. Start with the tests" the day is not what is asked about."""
    one_sentence = not re.search(r"[.?!;] ", question)
    return one_sentence and (question.count(" ") < 5 or bool(re.search(_ABOUT_THE_PAST, question)))


def _in_year(period: Period, year: int) -> Period:
    months = 12 * (year - period.first.year)
    return Period(add_months(period.first, months), add_months(period.last, months))


def _months(first: date, count: int, yearly: bool = False) -> Period:
    return Period(first, add_months(first, count) - timedelta(days=1), yearly)


def _calendar_date(parts: dict[str, str], today: date) -> Period:
    """A day, month or year. With no year it is the latest that has begun."""
    year, month, day = parts.get("year"), parts.get("month"), parts.get("day")
    if not month:
        return _months(date(int(parts["year"]), 1, 1), 12)
    number = MONTHS.get(month) or _SEASON_STARTS.get(month) or int(month)
    to_come = (number, int(day or 1)) > (today.month, today.day)
    first = date(int(year or today.year - to_come), number, int(day or 1))
    if day:
        return Period(first, first, yearly=not year)
    return _months(first, 3 if month in _SEASON_STARTS else 1, yearly=not year)


def _near_day(parts: dict[str, str], today: date) -> Period:
    name = parts["name"]
    if name in WEEKDAYS:
        back = (today.weekday() - WEEKDAYS.index(name) - 1) % 7 + 1
    else:
        back = {"yesterday": 1, "last night": 1, "day before yesterday": 2}.get(name, 0)
    return Period(today - timedelta(days=back), today - timedelta(days=back))


def _calendar_unit(parts: dict[str, str], today: date) -> Period:
    back = parts["which"] != "this"
    if parts["unit"] == "year":
        return _months(date(today.year - back, 1, 1), 12)
    if parts["unit"] == "month":
        return _months(add_months(today.replace(day=1), -back), 1)
    monday = today - timedelta(days=today.weekday() + 7 * back)
    first = monday + timedelta(days=5 if parts["unit"] == "weekend" else 0)
    return Period(first, monday + timedelta(days=6))


def _days_in(parts: dict[str, str]) -> int:
    count = parts.get("count") or "1"
    return (_COUNTS.get(count) or int(count)) * _UNIT_DAYS[parts["unit"]]


def _ago(parts: dict[str, str], today: date) -> Period:
    middle = today - timedelta(days=_days_in(parts))
    slack = timedelta(days=_UNIT_DAYS[parts["unit"]] // 2)
    return Period(middle - slack, middle + slack)


def _until_today(parts: dict[str, str], today: date) -> Period:
    return Period(today - timedelta(days=_days_in(parts)), today)


_Reader = tuple[str, Callable[[dict[str, str], date], Period]]

# The most exact first, since each takes its words out of the question. "May" and "2048" are dates
# only beside a day, a year or a preposition.
_DATE_READERS: tuple[_Reader, ...] = (
    (rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?", _calendar_date),
    (rf"{_DAY} (?:of )?{_MONTH}{_THEN_YEAR}", _calendar_date),
    (rf"{_MONTH}\.? {_DAY}{_THEN_YEAR}?", _calendar_date),
    (rf"(?:on|the|from|between|and|to) {_DAY} (?:of )?{_MONTH}", _calendar_date),
    (rf"(?P<month>{'|'.join((*MONTHS, *_SEASON_STARTS))}){_THEN_YEAR}", _calendar_date),
    (rf"{_DURING}{_MONTH}", _calendar_date),
    (rf"(?:in|during) {_YEAR}", _calendar_date),
)
_RELATIVE_READERS: tuple[_Reader, ...] = (
    (rf"{_SPAN} ago", _ago),
    (rf"(?:last|past) {_SPAN}", _until_today),
    (r"past (?P<unit>day|week|month|year)", _until_today),
    (r"(?P<which>last|this) (?P<unit>weekend|week|month|year)(?! of| before)", _calendar_unit),
    (rf"(?:last|on) (?P<name>{'|'.join(WEEKDAYS)})", _near_day),
    (r"(?P<name>day before yesterday|yesterday|today|last night|this morning)", _near_day),
)
