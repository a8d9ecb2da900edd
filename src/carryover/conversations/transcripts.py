"""A transcript of either client as batches of events, each with the place where it ends."""

from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO, NamedTuple

from carryover.conversations import codex
from carryover.conversations.claude_code import ClaudeCode
from carryover.conversations.events import Event
from carryover.conversations.lines import Lines

# A batch is what is held in memory, and what one transaction stores while other writers wait.
_BATCH_EVENTS = 200
_BATCH_BYTES = 2 * 1024 * 1024
_BLOCK_BYTES = 64 * 1024


class Batch(NamedTuple):
    events: list[Event]
    end: int
    skipped: int


def batches(file: BinaryIO, start: int = 0, stop: int | None = None) -> Iterator[Batch]:
    """The two formats share no type of record, so each reader simply ignores the other's."""
    lines, claude_code = Lines(file, start), ClaudeCode()
    events: list[Event] = []
    for record in lines:
        events += [*claude_code.events(record), *codex.events(record)]
        if stop is not None and lines.offset >= stop:
            break
        if len(events) >= _BATCH_EVENTS or lines.offset - start >= _BATCH_BYTES:
            position, batch = file.tell(), Batch(events, lines.offset, lines.skipped)
            yield batch
            # The caller may have looked elsewhere in the file.
            file.seek(position)
            events, start, lines.skipped = [], lines.offset, 0
    if lines.offset > start:
        yield Batch(events, lines.offset, lines.skipped)


def is_subagents(file: BinaryIO) -> bool:
    return any(map(codex.is_subagent, islice(Lines(file), 1)))


def line_start(file: BinaryIO, offset: int) -> int:
    """The start of the line that an offset is in."""
    while offset > 0:
        start = file.seek(max(0, offset - _BLOCK_BYTES))
        if (newline := file.read(offset - start).rfind(b"\n")) >= 0:
            return start + newline + 1
        offset = start
    return 0
