"""What "tomorrow" and "until Friday" meant on the day that they were said. English only."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_COUNTS = ("a", "two", "three", "four", "five", "six")
_NEAR = {"yesterday": -1, "today": 0, "eod": 0, "tonight": 0, "tomorrow": 1}
# Nobody says how long theirs is, and most are two weeks.
_SPRINT_DAYS = 14

_WEEKDAY = "|".join((*_WEEKDAYS, "mon", "tues?", "wed", "thu(?:rs?)?", "fri"))
_MONTH = rf"(?:{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_UP_TO = r"until|till|through|thru"
_ENDS = r"(?:ends?|expires?|closes?|finishes|(?:is|are) due)(?: on)?"
_NAMED = (
    rf"\b(?:(?P<lead>{_UP_TO}|{_ENDS}|by|before|from|since|starting|as of|after) )?"
    r"(?:the end of (?:the )?|the rest of (?:the )?|the (?=\d+\w\w of))?(?P<words>"
    rf"(?<![.`'\"“/_-])(?P<near>{'|'.join(_NEAR)})(?!['’]s|\()"
    r"|this (?P<hours>morning|afternoon|evening)"
    r"|(?:(?P<which>this|next|last) )?"
    rf"(?:(?P<weekday>{_WEEKDAY})|(?P<unit>weekend|week|month|quarter|year|sprint))"
    rf"|(?:in|for the next) (?P<count>\d\d?|{'|'.join(_COUNTS)}) (?P<span>day|week)s?"
    rf"|(?P<iso>\d{{4}}-\d\d-\d\d)"
    r"|the (?P<nth>\d\d?)(?:st|nd|rd|th)(?! \w)"
    rf"|(?:(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?P<month>{_MONTH})"
    r"(?: (?P<day_after>\d\d?)(?:st|nd|rd|th)?)?(?:,? (?P<year>20\d\d))?"
    r")\b(?!['’]s)"
)
# Spares most texts the compiling of the pattern above, which a hook can't afford.
_HINTS = (
    "day",
    "eod",
    "tonight",
    "tomorrow",
    "this ",
    "next ",
    "last ",
    "week",
    "til",
    "thr",
    "end",
    "expire",
    "close",
    "finish",
    "due",
)
# "Monday through Friday" and "tokens expire in 7 days" say how things always are.
_RECURRING = (
    r"\b(?:every|each|always|never|whenever|daily|weekly|monthly|from \w+day"
    rf"|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]* (?:{_UP_TO})"
    r"|\w+s (?:expire|end|close|last) (?:in|until))\b"
)
# "We moved to Buildkite this week" says when something began, and it goes on.
_HAPPENED = (
    r"\b(?:(?<!\bis )(?<!\bare )(?<!\bbe )[a-z]{2,20}[a-df-z]ed"
    r"|went|took|made|got|left|began|chose|found|broke|built|wrote|was|were|start\w*|begins?"
    r"|(?:switch|mov|migrat|upgrad)(?:e|es|ing)? (?:over )?to)\b"
)
_READ_CHARS = 600


class RelativeDay(NamedTuple):
    words: str
    # The day, or the last of the days, that the words name.
    day: date
    # Whether the statement holds only up to then.
    is_end: bool


def relative_days(text: str, said: date) -> list[RelativeDay]:
    return list(_relative_days(text[:_READ_CHARS], said))


@lru_cache(maxsize=512)
def _relative_days(text: str, said: date) -> Sequence[RelativeDay]:
    text = " ".join(text.lower().split())
    if not any(hint in text for hint in _HINTS):
        return []
    found = []
    for sentence in re.split(r"[.;!?] ", text):
        for named in re.finditer(_NAMED, sentence):
            is_limit = bool(re.fullmatch(f"{_UP_TO}|{_ENDS}", named["lead"] or ""))
            stands_alone = named["near"] or named["hours"] or named["which"]
            if not (is_limit or stands_alone or "for the next" in named[0]):
                continue
            if re.search(_RECURRING, sentence) and not (is_limit and "never" in sentence):
                continue
            try:
                day = _day(named, said)
            except (ValueError, OverflowError):
                continue
            is_start = named["lead"] in ("from", "since", "starting", "as of", "after")
            lasts = is_limit or not (is_start or re.search(_HAPPENED, sentence))
            found.append(RelativeDay(named["words"], day, lasts and day >= said))
    return found


def _day(named: re.Match[str], said: date) -> date:
    step = {"last": -1, "next": 1}.get(named["which"], 0)
    if named["near"] or named["hours"]:
        return said + timedelta(days=_NEAR.get(named["near"], 0))
    if named["weekday"]:
        weekday = [name[:3] for name in _WEEKDAYS].index(named["weekday"][:3])
        ahead = (weekday - said.weekday()) % 7
        # "Next Friday" is the one in the coming week. Where it is not, it is a week too cautious.
        is_this_week = said.weekday() + ahead < 7
        return said + timedelta(days=ahead + 7 * (step if step < 0 or is_this_week else 0))
    if named["unit"]:
        return _end_of(named["unit"], step, said)
    if count := named["count"]:
        number = int(count) if count.isdecimal() else _COUNTS.index(count) + 1
        return said + timedelta(days=number * (7 if named["span"] == "week" else 1))
    if named["iso"]:
        return date.fromisoformat(named["iso"])
    if nth := named["nth"]:
        return _month_end(said.year, said.month + (int(nth) < said.day)).replace(day=int(nth))
    month, day = _MONTHS.index(named["month"][:3]) + 1, named["day"] or named["day_after"]
    year = int(named["year"] or said.year + ((month, int(day or 31)) < (said.month, said.day)))
    return date(year, month, int(day)) if day else _month_end(year, month)


def _end_of(unit: str, step: int, said: date) -> date:
    if unit in ("week", "weekend"):
        return said + timedelta(days=6 - said.weekday() + 7 * step)
    if unit == "sprint":
        return said + timedelta(days=_SPRINT_DAYS * (step + 1))
    months = {"month": 1, "quarter": 3, "year": 12}[unit]
    return _month_end(said.year, ((said.month - 1) // months + step + 1) * months)


def _month_end(year: int, month: int) -> date:
    """The month may be counted on past December, or back before January."""
    return date(year + month // 12, month % 12 + 1, 1) - timedelta(days=1)
