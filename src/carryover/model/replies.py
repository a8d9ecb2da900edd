"""The shape of replies: plain JSON values, with nothing empty, and never too long for a client."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from carryover.model.limits import REPLY_CHARS
from carryover.model.zone import to_local

Reply = dict[str, Any]

# What a reply's rows may take, leaving room for the fields around them.
ROWS_CHARS = REPLY_CHARS - 2_000


def compact(**fields: Any) -> Reply:
    """Leave out what is None, false or empty. A zero stays."""
    return {
        name: value
        for name, value in fields.items()
        if value or (value == 0 and value is not False)
    }


def local_day(time: datetime) -> date:
    """The user's day. Midnight in UTC is a bare day that was stored without a zone."""
    if time.time() != datetime.min.time():
        with suppress(OverflowError, OSError, ValueError):
            time = to_local(time)
    return time.date()


def day(time: datetime | None) -> str | None:
    return local_day(time).isoformat() if time else None


def instant(time: datetime | None) -> str | None:
    return time.isoformat(timespec="seconds").replace("+00:00", "Z") if time else None


def size_of(value: Any) -> int:
    """Characters as JSON, at the most that any client's way of writing it takes."""
    return len(json.dumps(value))


def fitting(rows: Iterable[Reply], room: int = ROWS_CHARS) -> list[Reply]:
    """As many of the leading rows as there is room for, and always the first."""
    kept: list[Reply] = []
    for row in rows:
        room -= size_of(row) + 2
        if room < 0 and kept:
            break
        kept.append(row)
    return kept


def trim(reply: Reply, room: int) -> int:
    """Drop rows from the end of whichever list is largest until the reply fits, and count them."""
    lists = [(rows, list(map(size_of, rows))) for rows in _lists(reply)]
    excess, dropped = size_of(reply) - room, 0
    while excess > 0 and any(rows for rows, _ in lists):
        rows, sizes = max(lists, key=lambda each: sum(each[1]))
        rows.pop()
        excess -= sizes.pop()
        dropped += 1
    return dropped


def clipped(text: str, room: int) -> str:
    """The longest start of a text that takes no more than this as JSON."""
    text = text[:room]
    while (size := size_of(text) - 2) > room:
        text = text[: len(text) * room // size]
    return text


def shed(reply: Reply, optional: Sequence[str], advice: str) -> Reply:
    """Take out optional fields, the bulkiest first, until the reply fits, and name them in it.

    `rows.name` stands for that field of every row.
    """
    remaining, gone = list(optional), []
    while remaining and size_of(reply) > REPLY_CHARS:
        path = max(remaining, key=lambda path: size_of(_values(reply, path)))
        remaining.remove(path)
        gone.append(path)
        reply = _without(reply, path) | {"left_out": f"{', '.join(gone)}: too long; {advice}"}
    return reply


def _values(row: Reply, path: str) -> list[object]:
    name, _, rest = path.partition(".")
    if name not in row:
        return []
    if not rest:
        return [row[name]]
    rows = row[name] if isinstance(row[name], list) else [row[name]]
    return [value for each in rows for value in _values(each, rest)]


def _without(row: Reply, path: str) -> Reply:
    name, _, rest = path.partition(".")
    if rest and isinstance(row.get(name), dict):
        return row | {name: _without(row[name], rest)}
    if rest and name in row:
        return row | {name: [_without(each, rest) for each in row[name]]}
    return {field: value for field, value in row.items() if field != name}


def _lists(reply: Reply) -> Iterator[list[Any]]:
    for value in reply.values():
        if isinstance(value, list):
            yield value
        elif isinstance(value, dict):
            yield from _lists(value)
