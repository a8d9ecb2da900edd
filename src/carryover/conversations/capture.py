"""Capturing a conversation while it goes on. Hooks call this, so it imports nothing slow."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from carryover.conversations.cursors import (
    Cursor,
    count_unreadable,
    read_cursor,
    watch,
    watched,
    write_cursor,
)
from carryover.conversations.events import Event, Muted, Prompted, Said
from carryover.conversations.off_notes import note_off
from carryover.entries.context import Context, Work
from carryover.model.errors import ProjectOff
from carryover.text.private import private_parts

if TYPE_CHECKING:
    from carryover.conversations.exchanges import Exchange


class Captured(NamedTuple):
    turns: int = 0
    entries: int = 0
    # False when time ran out. The next capture goes on from there.
    finished: bool = True

    def plus(self, more: "Captured") -> "Captured":
        finished = self.finished and more.finished
        return Captured(self.turns + more.turns, self.entries + more.entries, finished)


def capture_transcript(
    context: Context, path: Path, *, seconds: float, last_answer: str = ""
) -> Captured:
    """Store what is new in a Claude Code or Codex transcript. One batch is always done.

    A client may report the agent's last answer before its transcript has it.
    """
    return _capture(context, path, time.monotonic() + seconds, last_answer, None)


def capture_events(context: Context, prompt: Said | None, events: Sequence[Event]) -> Captured:
    """For a client that reports its conversation to hooks, and may report a prompt twice."""
    from carryover.conversations.exchanges import Exchanges

    with context.write(even_if_off=True) as work:
        cursor = read_cursor(work.tx, context.conversation) or Cursor()
        seal = f"{crc32(prompt.text.encode()) & 0xFFFF:04x}" if prompt else cursor.seal
        opening: list[Event] = [Prompted(), prompt] if prompt and seal != cursor.seal else []
        # Private words can be known again only from a prompt that comes again.
        has_them = prompt and len(cursor.thread.private) == 1 and private_parts(prompt.text)
        known = [prompt] if prompt and has_them and not opening else None
        exchanges = Exchanges(context.config, cursor.thread, known)
        is_off = work.place.mode == "off"
        found = exchanges.of([*opening[:1], Muted()] if is_off else [*opening, *events])
        is_answered = any(isinstance(event, Said) for event in events)
        cursor = cursor._replace(seal="" if is_answered else seal, thread=exchanges.thread)
        cursor = cursor._replace(number=work.tx.log.cursor().number)
        return _keep(work, context.conversation, cursor, found, None)[1]


def catch_up(context: Context, path: Path | None, *, seconds: float) -> Captured:
    """Watch a starting session's transcript, and capture what other sessions have left unread.

    A client that crashed, or that sits at its usage limit, fires no hook of its own.
    """
    deadline, total = time.monotonic() + seconds, Captured()
    with context.read() as work:
        behind = [other for other in watched(work) if _is_behind(work, other[1])]
    if path:
        with context.write_everywhere() as work:
            watch(work, path)
    for other, transcript in behind:
        if time.monotonic() < deadline and other.folder and other.folder.is_dir():
            written = datetime.fromtimestamp(transcript.stat().st_mtime, UTC)
            with suppress(OSError):
                total = total.plus(_capture(other, transcript, deadline, "", written))
    return total


def _capture(
    context: Context, path: Path, deadline: float, answer: str, written: datetime | None
) -> Captured:
    # Not a pipe or a device either, which could block for ever.
    if not path.is_file():
        return Captured()
    try:
        return _read_on(context, path, deadline, answer, written)
    except ProjectOff:
        note_off(context.config.home, path, is_over=True)
        return Captured()


def _read_on(
    context: Context, path: Path, deadline: float, answer: str, written: datetime | None
) -> Captured:
    """The file is read outside any transaction."""
    # These would double the time of a hook that finds nothing new.
    from carryover.conversations.exchanges import Exchanges
    from carryover.conversations.off import OffRecords
    from carryover.conversations.transcripts import batches, said_at

    size, total = path.stat().st_size, Captured()
    with context.read() as work:
        if work.place.mode == "off":
            raise ProjectOff
        stored = read_cursor(work.tx, path)
        cursor = stored if stored and stored.fits(path) else _first_cursor(work)
        was_off = OffRecords(work, path, may_have_copies=not cursor.was_whole)
    private = [said for offset in cursor.thread.private for said in said_at(path, offset)]
    exchanges = Exchanges(context.config, cursor.thread, private)
    for events, end, unreadable in batches(path, cursor.offset, was_off):
        reported = [Said("assistant", answer, is_new=False)] if answer and end >= size else []
        found = exchanges.of([*events, *reported])
        cursor = cursor.moved_to(path, end)._replace(thread=exchanges.thread)
        cursor = cursor._replace(was_whole=cursor.was_whole or (end >= size and bool(events)))
        with context.write() as work:
            # Another process may be capturing the same file.
            if read_cursor(work.tx, path) != stored:
                break
            count_unreadable(work.tx, unreadable)
            if not written:
                watch(work, path)
            cursor, captured = _keep(work, path, cursor, found, written)
        stored, total = cursor, total.plus(captured)
        if time.monotonic() >= deadline:
            return total._replace(finished=end >= size)
    return total


def _keep(
    work: Work,
    source: Path | str,
    cursor: Cursor,
    exchanges: list["Exchange"],
    written: datetime | None,
) -> tuple[Cursor, Captured]:
    from carryover.conversations.keeper import Keeper
    from carryover.conversations.retention import expire_turns

    keeper, numbers = Keeper(work, cursor.number, cursor.seen_until, written), list(cursor.numbers)
    for exchange in exchanges:
        if exchange.rewinds and (undone := numbers[-exchange.rewinds :]):
            keeper.rewind(undone[0])
            del numbers[-exchange.rewinds :]
        if exchange.opens:
            numbers.append(work.tx.log.cursor().number)
        if exchange.events:
            keeper.keep(exchange)
    if any(exchange.events for exchange in exchanges):
        expire_turns(work)
        cursor = cursor._replace(number=work.tx.log.cursor().number)
    cursor = cursor._replace(numbers=tuple(numbers[-len(cursor.thread.parents) :]))
    write_cursor(work.tx, source, cursor)
    return cursor, Captured(keeper.turns, keeper.entries)


def _first_cursor(work: Work) -> Cursor:
    newest = work.tx.entries.first(work.applying._replace(kinds=["turn"], with_global=False))
    return Cursor(seen_until=newest.at if newest else None)


def _is_behind(work: Work, transcript: Path) -> bool:
    cursor = read_cursor(work.tx, transcript) or Cursor()
    return os.path.isfile(transcript) and os.path.getsize(transcript) != cursor.offset
