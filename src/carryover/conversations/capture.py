"""Capturing a conversation while it goes on. Hooks call this, so it imports nothing slow."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from carryover.conversations.cursors import Cursor, read_cursor, write_cursor
from carryover.conversations.events import Event
from carryover.conversations.retention import expire_turns
from carryover.conversations.transcripts import Batch, batches, is_subagents, line_start
from carryover.entries.context import Context, Work
from carryover.model.errors import ProjectOff

if TYPE_CHECKING:
    from carryover.conversations.keeper import Keeper

_WATCHED = "capture-watched"
_WATCHED_FOR = timedelta(days=2)
_WATCHED_AT_ONCE = 20
# With more than this unread, the middle goes last, because time may run out.
_FAR_BEHIND_BYTES = 16 * 1024 * 1024
_END_BYTES = 2 * 1024 * 1024


class Captured(NamedTuple):
    turns: int = 0
    entries: int = 0
    # False when time ran out. The next capture goes on from there.
    finished: bool = True
    # Lines that were too long or not JSON.
    skipped: int = 0


def capture_transcript(
    context: Context, path: Path, *, seconds: float, last_answer: str | None = None
) -> Captured:
    """Store what is new in a Claude Code or Codex transcript. One batch is always done."""
    return _capture(context, path, time.monotonic() + seconds, last_answer, None)


def capture_events(context: Context, events: Sequence[Event]) -> Captured:
    """For a client that reports its conversation to hooks, a piece at a time."""
    with suppress(ProjectOff), context.write() as work:
        keeper = _keeper(work)
        keeper.keep(events, work.now, after=work.tx.log.cursor().number)
        expire_turns(work)
        return Captured(keeper.turns, keeper.entries)
    return Captured()


def catch_up(context: Context, path: Path | None, *, seconds: float) -> Captured:
    """Watch a starting session's transcript, and capture what other sessions have left unread.

    A client that crashed, or that sits at its usage limit, fires no hook of its own.
    """
    deadline, total = time.monotonic() + seconds, Captured()
    with context.read() as work:
        watched = work.tx.state.latest(_WATCHED, _WATCHED_AT_ONCE)
        behind = [(name, *rest) for name, rest in watched.items() if _is_behind(work, rest[0])]
        is_off = work.place.mode == "off"
    if path and not is_off:
        with context.write_everywhere() as work:
            place = [str(path), str(context.folder), context.client]
            work.tx.state.put(_WATCHED, context.conversation, place)
            work.tx.state.expire(_WATCHED, work.now - _WATCHED_FOR)
    for name, transcript, folder, client in behind:
        if time.monotonic() < deadline and os.path.isdir(folder):
            other = context._replace(conversation=name, folder=Path(folder), client=client)
            written = datetime.fromtimestamp(os.path.getmtime(transcript), UTC)
            total = _sum(total, _capture(other, Path(transcript), deadline, None, written))
    return total


def _capture(
    context: Context, path: Path, deadline: float, answer: str | None, at: datetime | None
) -> Captured:
    total = Captured()
    # Not a pipe or a device either, which could block for ever.
    if not path.is_file():
        return total
    with path.open("rb") as file:
        reading = _Reading(context, path, file, answer, at)
        try:
            for captured in () if is_subagents(file) else reading.steps():
                total = _sum(total, captured)
                if time.monotonic() >= deadline:
                    return total._replace(finished=reading.is_finished)
        except ProjectOff:
            reading.pass_over()
    return total


class _Reading:
    """One pass over a transcript. The file is read outside any transaction."""

    def __init__(
        self, context: Context, path: Path, file: BinaryIO, answer: str | None, at: datetime | None
    ) -> None:
        self._context, self._path, self._file = context, path, file
        self._answer, self._at = answer, at
        self._size = os.fstat(file.fileno()).st_size
        with context.read() as work:
            self._stored = read_cursor(work.tx, path)
            fits = self._stored is not None and self._stored.fits(file)
            self._cursor = self._stored if self._stored and fits else _first_cursor(work)

    @property
    def is_finished(self) -> bool:
        return self._cursor.offset >= self._size and not self._cursor.backlog

    def steps(self) -> Iterator[Captured]:
        """Ends early if another process is found to be capturing the same file."""
        with suppress(_Overtaken):
            if self._size - self._cursor.offset > _FAR_BEHIND_BYTES:
                # The request is at the start, and where things stand is at the end.
                yield from islice(self._onwards(), 1)
                self._skip_to(line_start(self._file, self._size - _END_BYTES))
            yield from self._onwards()
            yield from self._backlog()

    def pass_over(self) -> None:
        """What is said while memory is off must not be captured once it is on again."""
        with self._context.write_everywhere() as work:
            write_cursor(work.tx, self._path, Cursor().moved_to(self._file, self._size))

    def _onwards(self) -> Iterator[Captured]:
        for batch in batches(self._file, self._cursor.offset):
            yield self._commit(batch, self._cursor.moved_to(self._file, batch.end), is_latest=True)

    def _skip_to(self, offset: int) -> None:
        if offset > self._cursor.offset:
            backlog = (*self._cursor.backlog, (self._cursor.offset, offset))
            self._cursor = self._cursor.moved_to(self._file, offset)._replace(backlog=backlog)

    def _backlog(self) -> Iterator[Captured]:
        for start, end in self._cursor.backlog:
            later = self._cursor.backlog[1:]
            for batch in batches(self._file, start, end):
                left = ((batch.end, end), *later) if batch.end < end else later
                yield self._commit(batch, self._cursor._replace(backlog=left), is_latest=False)

    def _commit(self, batch: Batch, cursor: Cursor, *, is_latest: bool) -> Captured:
        with self._context.write() as work:
            if read_cursor(work.tx, self._path) != self._stored:
                raise _Overtaken
            captured = self._keep(work, batch, is_latest)
            number = work.tx.log.cursor().number if batch.events else cursor.number
            write_cursor(work.tx, self._path, cursor._replace(number=number))
            self._cursor, self._stored = (
                cursor._replace(number=number),
                read_cursor(work.tx, self._path),
            )
        return captured

    def _keep(self, work: Work, batch: Batch, is_latest: bool) -> Captured:
        if not batch.events:
            return Captured(skipped=batch.skipped)
        keeper = _keeper(work, self._cursor.seen_until)
        if is_latest:
            at = min(self._at or work.now, work.now)
            keeper.keep(batch.events, at, self._cursor.number, self._answer)
        else:
            keeper.keep_backlog(batch.events)
        expire_turns(work)
        return Captured(keeper.turns, keeper.entries, skipped=batch.skipped)


class _Overtaken(Exception):
    pass


def _keeper(work: Work, seen_until: datetime | None = None) -> "Keeper":
    """Compiling the rules would double the time of a hook that finds nothing new."""
    from carryover.conversations.keeper import Keeper

    return Keeper(work, seen_until)


def _first_cursor(work: Work) -> Cursor:
    newest = work.tx.entries.first(work.applying._replace(kinds=["turn"], with_global=False))
    return Cursor(seen_until=newest.at if newest else None)


def _is_behind(work: Work, transcript: str) -> bool:
    cursor = read_cursor(work.tx, Path(transcript)) or Cursor()
    is_there = os.path.isfile(transcript)
    return is_there and (bool(cursor.backlog) or os.path.getsize(transcript) != cursor.offset)


def _sum(one: Captured, other: Captured) -> Captured:
    turns, entries = one.turns + other.turns, one.entries + other.entries
    return Captured(turns, entries, one.finished and other.finished, one.skipped + other.skipped)
