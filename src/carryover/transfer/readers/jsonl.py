"""Plain JSON Lines: each line holds the arguments of `learn`."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from carryover.model.errors import InvalidInput
from carryover.transfer.fields import item_of
from carryover.transfer.files import objects_of
from carryover.transfer.items import Item, Skipped
from carryover.transfer.source import NOTE_SUFFIXES, Format, Source
from carryover.transfer.times import Dates


def fits(source: Source) -> bool:
    if source.suffix in (".json", ".jsonl", ".ndjson") or source.first:
        return True
    return source.suffix not in (*NOTE_SUFFIXES, ".csv", ".tsv") and source.opening[:1] in ("", "{")


def read(source: Source) -> Iterator[Item | Skipped]:
    dates = source.dates
    for found in objects_of(source.path):
        if isinstance(found, Skipped):
            yield found
            continue
        where, given = found
        fields = {name.strip().lower(): value for name, value in given.items()}
        try:
            times = {n: _time(n, fields[n], where, dates) for n in ("at", "due") if fields.get(n)}
            yield item_of(fields | times, where, dates.now)
        except InvalidInput as error:
            yield Skipped(where, str(error))


FORMAT = Format(read, fits, strict=True)


def _time(name: str, value: Any, where: str, dates: Dates) -> datetime:
    try:
        return dates.read(value, where)
    except InvalidInput as error:
        raise InvalidInput(f"{name}: {error}") from None
