"""A transcript of any client as batches of events, each with the place where it ends."""

from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from carryover.conversations.claude_code import ClaudeCode
from carryover.conversations.codex import Codex
from carryover.conversations.copilot import Copilot
from carryover.conversations.cursor import Cursor
from carryover.conversations.events import Event, Muted, Prompted, Rewound, Said
from carryover.conversations.gemini import Gemini
from carryover.conversations.lines import (
    Lines,
    Opening,
    Record,
    opening_of,
    table,
    text_of,
    time_of,
)

# Takes a record's offset and time, and what was said in it.
WasOff = Callable[[int, datetime | None, list[Said]], bool]

# A batch is what is held in memory, and what one transaction stores while other writers wait.
_BATCH_EVENTS = 200
_BATCH_BYTES = 2 * 1024 * 1024
_OPENING_LINES = 30


class Batch(NamedTuple):
    events: list[Event]
    end: int
    # Lines that were too long, or not JSON.
    unreadable: int


def batches(path: Path, start: int = 0, was_off: WasOff | None = None) -> Iterator[Batch]:
    """A session that is kept in a database is named as if that were its folder."""
    if path.parent.is_file():
        yield _from_database(path, was_off)
        return
    opening = opening_of(path)
    if opening.is_subagent or _is_own_run(path):
        return
    read = _reader(opening)
    with path.open("rb") as file:
        lines, offset, events = Lines(file, start), start, list[Event]()
        for record in lines:
            found = _unless_off(read(record), offset, time_of(record), was_off)
            events += (e._replace(offset=offset) if isinstance(e, Said) else e for e in found)
            offset = lines.offset
            if len(events) >= _BATCH_EVENTS or offset - start >= _BATCH_BYTES:
                yield Batch(events, offset, lines.skipped)
                events, start, lines.skipped = [], offset, 0
        if offset > start:
            yield Batch(events, offset, lines.skipped)


def said_at(path: Path, offset: int) -> list[Said]:
    """What one line says."""
    with path.open("rb") as file:
        record = next(iter(Lines(file, offset)), {})
    return [event for event in _reader(Opening())(record) if isinstance(event, Said)]


def _reader(opening: Opening) -> Callable[[Record], list[Event]]:
    """The formats share no type of record, so each reader simply ignores the others'."""
    readers = (
        ClaudeCode().events,
        Codex(opening.is_script).events,
        Copilot(opening.is_script).events,
        Cursor(opening.started).events,
        Gemini().events,
    )
    return lambda record: [event for events in readers for event in events(record)]


def _from_database(path: Path, was_off: WasOff | None) -> Batch:
    from carryover.conversations.opencode import events_in

    parts = events_in(path.parent, path.name)
    return Batch([e for at, found in parts for e in _unless_off(found, 0, at, was_off)], 0, 0)


def _unless_off(
    found: list[Event], offset: int, at: datetime | None, was_off: WasOff | None
) -> list[Event]:
    said = [event for event in found if isinstance(event, Said)]
    if found and was_off and was_off(offset, at or (said[0].at if said else None), said):
        return [*(event for event in found if isinstance(event, Prompted | Rewound)), Muted()]
    return found


def _is_own_run(path: Path) -> bool:
    """A run that distils has a prompt that opens with a tag of Carryover's."""
    with path.open("rb") as file:
        for record in islice(Lines(file), _OPENING_LINES):
            item = table(table(record.get("payload")).get("item"))
            if record.get("type") == "user" or item.get("type") == "UserMessage":
                message = item or table(record.get("message"))
                return text_of(message.get("content")).lstrip().startswith("<carryover-distil")
    return False
