"""Plain JSON Lines: each line holds the arguments of `learn`."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from carryover.arguments.learn import LearnArguments
from carryover.arguments.types import moment
from carryover.model.errors import InvalidInput
from carryover.model.records import Entry, Source
from carryover.transfer.files import objects_of
from carryover.transfer.items import Item, Skipped
from carryover.transfer.times import Dates

_AS_GIVEN = (
    "title", "rationale", "domain", "channel", "importance", "confidence", "external_id",
    "metadata", "temporal", "shelf_life", "by",
)  # fmt: skip


def read(path: Path, dates: Dates) -> Iterator[Item | Skipped]:
    for found in objects_of(path):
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


def _time(name: str, value: Any, where: str, dates: Dates) -> datetime:
    try:
        return dates.read(value, where)
    except InvalidInput as error:
        raise InvalidInput(f"{name}: {error}") from None


def item_of(fields: Mapping[str, Any], where: str, now: datetime) -> Item:
    """Checks the fields as `learn` does. Unlike there, a memory with no date stays undated."""
    given = LearnArguments.read(fields)
    entry = Entry(
        "",
        given.content,
        given.kind,
        tags=tuple(dict.fromkeys(given.tags)),
        entities=tuple(dict.fromkeys(given.entities)),
        due=moment("due", given.due, now),
        at=moment("at", given.at, now),
        sources=tuple(map(Source, given.sources)),
        **{name: value for name in _AS_GIVEN if (value := getattr(given, name))},
    )
    return Item(
        entry,
        where,
        project=given.project or None,
        scope=given.scope,
        topic=given.topic or None,
        session=given.session or None,
        dedup=given.dedup,
        supersedes=given.supersedes,
        related=given.related,
    )
