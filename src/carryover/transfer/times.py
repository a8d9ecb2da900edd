"""Dates as files have them: whatever an argument may be, and what spreadsheets and programs add."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from carryover.model.errors import CarryoverError, InvalidInput
from carryover.text.dates import AmbiguousDate, DateOrder, parse_time

_DAY_AND_MONTH = re.compile(r"\A\s*(\d\d?)([./-]) ?(\d\d?)\2")
_NUMBER = re.compile(r"\d{5}(?:[.,]\d{1,20})?|\d{9,10}(?:\.\d{1,9})?|\d{12,13}")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class OrderNeeded(CarryoverError):
    """Stops the whole import, since one option settles it for every date."""


class Dates(NamedTuple):
    now: datetime
    order: DateOrder | None = None

    def read(self, value: object, where: str) -> datetime:
        text = str(value).strip()
        if _NUMBER.fullmatch(text):
            text = _counted(float(text.replace(",", "."))).isoformat()
        try:
            return parse_time(text, self.now, order=self.order)
        except AmbiguousDate:
            raise OrderNeeded(
                f"Nothing was imported: {where}: in {text[:40]!r} either number could be the "
                "month. Say which comes first: --date-order dmy or --date-order mdy."
            ) from None
        except InvalidInput:
            raise InvalidInput(f"Can't read {text[:60]!r} as a date, such as 2026-05-08.") from None

    def optional(self, value: object, where: str) -> datetime | None:
        """For a date that a memory can do without."""
        try:
            return self.read(value, where) if value else None
        except InvalidInput:
            return None

    def going_by(self, values: Iterable[str]) -> "Dates":
        """With the order that a file's own dates show, as 25/12/2026 does, if they all agree."""
        numeric = filter(None, map(_DAY_AND_MONTH.match, () if self.order else values))
        shown: set[DateOrder] = {
            "dmy" if int(each[1]) > 12 else "mdy"
            for each in numeric
            if max(int(each[1]), int(each[3])) > 12
        }
        return self._replace(order=shown.pop()) if len(shown) == 1 else self


def _counted(number: float) -> date:
    """A spreadsheet's days, or Unix seconds or milliseconds, which differ in size."""
    if number < 1e5:
        time = _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
        return time.date() if number.is_integer() else time
    return _UNIX_EPOCH + timedelta(seconds=number if number < 1e11 else number / 1000)
