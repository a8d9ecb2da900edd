"""Capturing a conversation while it goes on. Hooks call this, so it imports nothing slow.

This is the half that reads, and so runs on the user's machine. `keep` is the half that stores.
"""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from carryover.conversations.cursors import Cursor, name_of, offsets_of, read_cursor
from carryover.conversations.events import Event, Muted, Prompted, Said, is_answer
from carryover.conversations.off_notes import note_off
from carryover.conversations.private_notes import private_seals, seal_of
from carryover.conversations.watch import Watched, unwatch, watch, watched
from carryover.entries.context import Context
from carryover.model.errors import CarryoverError, ProjectOff
from carryover.text.private import private_parts

if TYPE_CHECKING:
    from carryover.conversations.exchanges import Exchange

# A prompt may be waiting. What is left goes with the next hook.
_SENDING_SECONDS = 0.5
# Among a thread's private offsets, for a prompt that can't be read again.
_UNHEARD = 0


class Reported(NamedTuple):
    """What one hook is told of a conversation that has no transcript."""

    prompt: Said | None
    events: Sequence[Event]
    # Whether the prompt has had its last answer.
    ends_turn: bool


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
    """Store what is new in a transcript. One batch is always done.

    A client may report the agent's last answer before its transcript has it.
    """
    watch(context, path)
    return _capture(context, path, time.monotonic() + seconds, last_answer, None)


def capture_events(context: Context, reported: Reported) -> Captured:
    """For a client that reports its conversation to hooks, and may report a prompt twice."""
    if server := context.server:
        from carryover.conversations.outbox import own_cursor, post

        cursor, is_off = own_cursor(server, context.conversation), server.is_off(context.folder)
        post(context, server, *_exchanges(context, cursor, reported, is_off))
        return _send_outbox(context, time.monotonic() + _SENDING_SECONDS)

    from carryover.conversations.keep import keep

    with context.write(even_if_off=True) as work:
        name, is_off = name_of(context.conversation), work.place.mode == "off"
        cursor = read_cursor(work.tx, name) or Cursor()
        cursor, found = _exchanges(context, cursor, reported, is_off)
        kept = keep(work, name, cursor._replace(number=work.tx.log.cursor().number), found, None)
        return Captured(kept.turns, kept.entries)


def catch_up(context: Context, path: Path | None, *, seconds: float) -> Captured:
    """Watch a starting session's transcript, and capture what other sessions have left unread.

    A client that crashed, or that sits at its usage limit, fires no hook of its own. And a session
    may have ended while the server was away.
    """
    deadline, others, failure = time.monotonic() + seconds, watched(context), None
    if path:
        watch(context, path)
    total = Captured()
    for other in _behind(context, others):
        if time.monotonic() >= deadline:
            return total._replace(finished=False)
        try:
            with suppress(OSError):
                total = total.plus(_capture_left(other, deadline))
        except CarryoverError as error:
            # One that can never be stored must not hold up the others.
            failure = error
    total = total.plus(_send_outbox(context, deadline))
    if failure:
        raise failure
    return total


def _behind(context: Context, sessions: list[Watched]) -> list[Watched]:
    sessions = [one for one in sessions if os.path.isfile(one.transcript)]
    if server := context.server:
        sessions = [one for one in sessions if not server.is_off(one.context.folder)]
    names = [name_of(one.transcript) for one in sessions]
    # From no project, since this one may be off.
    offsets = offsets_of(context._replace(folder=None), names) if names else []
    behind = []
    for session, offset in zip(sessions, offsets, strict=True):
        if os.path.getsize(session.transcript) != offset:
            behind.append(session)
        elif session.is_old:
            unwatch(session.context)
    return behind


def _capture_left(session: Watched, deadline: float) -> Captured:
    context, captured = session.context, Captured()
    if context.folder and context.folder.is_dir():
        written = datetime.fromtimestamp(session.transcript.stat().st_mtime, UTC)
        captured = _capture(context, session.transcript, deadline, "", written)
    if session.is_old and captured.finished:
        unwatch(context)
    return captured


def _send_outbox(context: Context, deadline: float) -> Captured:
    if not (context.server and context.server.folder("outbox").is_dir()):
        return Captured()
    from carryover.conversations.outbox import send

    sent = list(send(context, context.server, deadline))
    return Captured(sum(kept.turns for kept in sent), sum(kept.entries for kept in sent))


def _exchanges(
    context: Context, cursor: Cursor, reported: Reported, is_off: bool
) -> tuple[Cursor, list["Exchange"]]:
    from carryover.conversations.exchanges import Exchanges

    prompt, events, ends_turn = reported
    if not (prompt or cursor.seal):
        # It may repeat the private words of a prompt that no hook has heard.
        events = [event for event in events if not is_answer(event)]
    seal = seal_of(prompt.text) if prompt else cursor.seal
    opening: list[Event] = [Prompted(), prompt] if prompt and seal != cursor.seal else []
    thread, in_hand = cursor.thread, {seal} if prompt else set()
    if not thread.private and private_seals(context.config.home, context.conversation) - in_hand:
        thread = thread._replace(private=(_UNHEARD,))
    # Private words can be known again only from a prompt that comes again.
    has_them = prompt and len(thread.private) == 1 and private_parts(prompt.text)
    known = [prompt] if prompt and has_them and not opening else None
    exchanges = Exchanges(context.config, thread, known)
    found = exchanges.of([*opening[:1], Muted()] if is_off else [*opening, *events])
    return cursor._replace(seal="" if ends_turn else seal, thread=exchanges.thread), found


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
    from carryover.conversations.keep import keep_batch, start_of
    from carryover.conversations.off import OffRecords
    from carryover.conversations.transcripts import batches, said_at

    name, size, total = name_of(path), path.stat().st_size, Captured()
    stored, first, off = start_of(context, name)
    cursor = stored if stored and stored.fits(path) else first
    was_off = OffRecords(context, path, off, may_have_copies=not cursor.was_whole)
    private = [said for offset in cursor.thread.private for said in said_at(path, offset)]
    exchanges = Exchanges(context.config, cursor.thread, private)
    for events, end, unreadable in batches(path, cursor.offset, was_off):
        reported = [Said("assistant", answer, is_new=False)] if answer and end >= size else []
        found = exchanges.of([*events, *reported])
        cursor = cursor.moved_to(path, end)._replace(thread=exchanges.thread)
        cursor = cursor._replace(was_whole=cursor.was_whole or (end >= size and bool(events)))
        if not (kept := keep_batch(context, name, stored, cursor, found, unreadable, written)):
            break
        stored = cursor = kept.cursor
        total = total.plus(Captured(kept.turns, kept.entries))
        if time.monotonic() >= deadline:
            return total._replace(finished=end >= size)
    return total
