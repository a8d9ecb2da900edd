"""Dates as files have them: whatever an argument may be, and what spreadsheets and programs add."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

from carryover.model.errors import CarryoverError, InvalidInput
from carryover.text.dates import parse_time

DateOrder = Literal["dmy", "mdy"]

_NUMERIC = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)[,T]?(.*)")
_SHORT_YEAR = re.compile(r"(\d\d?[ -][a-z]{3,9}[ -]|[a-z]{3,9} \d\d?, )(\d\d)(?![\d:])", re.I)
_NUMBER = re.compile(r"\d{5}(?:[.,]\d{1,20})?|\d{9,10}(?:\.\d{1,9})?|\d{12,13}")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class AmbiguousDate(CarryoverError):
    """Stops the whole import, since one option settles it for every date."""


class Dates(NamedTuple):
    now: datetime
    order: DateOrder | None = None

    def read(self, value: object, where: str) -> datetime:
        text = " ".join(str(value).split())
        if _NUMBER.fullmatch(text):
            return _counted(float(text.replace(",", ".")))
        if numeric := _NUMERIC.fullmatch(text):
            day, month = self._day_and_month(numeric, where)
            spelled = f"{_year(numeric[4])}/{month}/{day} {numeric[5]}"
        elif short := _SHORT_YEAR.match(text):
            spelled = f"{short[1]}{_year(short[2])}{text[short.end() :]}"
        else:
            spelled = text
        try:
            return parse_time(spelled, self.now)
        except InvalidInput:
            raise InvalidInput(f"Can't read {text[:60]!r} as a date, such as 2026-05-08.") from None

    def going_by(self, values: Iterable[str]) -> "Dates":
        """With the order that a file's own dates show, as 25/12/2026 does, if they all agree."""
        if self.order:
            return self
        matches = filter(None, (_NUMERIC.fullmatch(value.strip()) for value in values))
        shown = set(filter(None, map(_evident_order, matches)))
        return self._replace(order=shown.pop()) if len(shown) == 1 else self

    def _day_and_month(self, date: re.Match[str], where: str) -> tuple[int, int]:
        first, second = int(date[1]), int(date[3])
        order = _evident_order(date) or self.order
        if order is None and first != second:
            raise AmbiguousDate(
                f"Nothing was imported: {where}: in {date[0][:40]!r} either number could be the "
                "month. Say which comes first: --date-order dmy or --date-order mdy."
            )
        return (first, second) if order == "dmy" else (second, first)


def _evident_order(date: re.Match[str]) -> DateOrder | None:
    return "dmy" if int(date[1]) > 12 else "mdy" if int(date[3]) > 12 else None


def _year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) == 4 else year + (2000 if year < 70 else 1900)


def _counted(number: float) -> datetime:
    """A spreadsheet's days, or Unix seconds or milliseconds, which differ in size."""
    if number < 1e5:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    return _UNIX_EPOCH + timedelta(seconds=number if number < 1e11 else number / 1000)
