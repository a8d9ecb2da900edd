"""Which records of a transcript were written while memory was off. Nothing may ever read those.

Hooks leave a note where they saw it off. A project can also be off while no hook fires, so each
change of its mode is recorded, and records are judged by their times.
"""

import os
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import lru_cache
from math import inf
from pathlib import Path
from typing import Any

from carryover.conversations.events import Said
from carryover.conversations.lines import opening_of
from carryover.conversations.off_notes import OffNote, all_notes, note_of, note_off, seal_of
from carryover.conversations.transcripts import batches
from carryover.conversations.watch import watched
from carryover.entries.context import Context, Work
from carryover.entries.places import locate
from carryover.git.sites import Site
from carryover.model.ids import new_id
from carryover.model.projects import folder_mode
from carryover.remote.modes import PAST_MODES, aliases_of, read_modes

# From when until when, in seconds since 1970.
Span = tuple[float, float]
# How many seconds after its stated time a client may have written a message.
_ROUNDED_BY = {"cursor": 60}
# How many seconds a file system may round a time down by.
_COARSE = 2


def record_modes(work: Work) -> None:
    """Call it before a mode is changed. It records what has been off since the last call."""
    projects = (project for project in work.tx.projects.all() if project.mode == "off")
    modes = {
        "until": work.now.timestamp(),
        "folders": work.tx.projects.folder_modes(),
        "aliases": [alias for project in projects for alias in project.aliases],
    }
    work.tx.state.put(PAST_MODES, new_id(), modes)
    close_sessions(work.context, lambda folder: locate(work.tx, folder, None).mode == "off")


def close_sessions(context: Context, is_off: Callable[[Path | None], bool]) -> None:
    """For records that have no time, or that of a clock which is wrong."""
    for session in watched(context) if context.folder else ():
        if is_off(session.context.folder):
            note_off(context.config.home, session.transcript, is_over=True)


def times_off(work: Work) -> list[Span]:
    """Of the project of `work`, as the store knows them."""
    aliases = work.place.project.aliases if work.place.project else ()
    return _spans(work.tx.state.latest(PAST_MODES).values(), work.context.site, aliases)


class OffRecords:
    """For one transcript, in the caller's folder."""

    def __init__(
        self, context: Context, path: Path, spans: list[Span], *, may_have_copies: bool = True
    ) -> None:
        """`spans` are the store's. A forked session begins with a copy of another's records."""
        home, site = context.config.home, context.site
        if context.server and site:
            spans = [*spans, *_spans(read_modes(context.config).past, site, aliases_of(site))]
        self._spans = spans
        self._end: float = 0
        if note := note_of(home, path):
            self._end = inf if note.end is None else note.end
            if note.end and note.seal != seal_of(path, note.end):
                # The file was rewritten, so only times can tell.
                self._end, self._spans = 0, [*self._spans, (-inf, note.written)]
        others = all_notes(home) if may_have_copies else ()
        self._others = [_up_to_date(other) for other in others if other != note]
        self._forked_from = opening_of(path).forked_from if self._others else ""

    def __call__(self, offset: int, at: datetime | None, said: list[Said]) -> bool:
        time = at.timestamp() if at else -inf
        latest = time + max((_ROUNDED_BY.get(one.reported_by, 0) for one in said), default=0)
        if offset < self._end or any(start < latest and time <= end for start, end in self._spans):
            return True
        return any(self._is_copy(one, time, note) for one in said for note in self._others)

    def _is_copy(self, said: Said, time: float, note: OffNote) -> bool:
        # Codex gives the records that it copies the time of the fork.
        is_parent = bool(self._forked_from) and self._forked_from in note.transcript
        if not (is_parent or time <= note.written):
            return False
        times = _said_while_off(note).get(hash(said.text), ())
        return bool(times) and (is_parent or said.at in times)


def _up_to_date(note: OffNote) -> OffNote:
    """One that is open covers all that its transcript has gained since."""
    if note.end is not None:
        return note
    try:
        return note._replace(written=max(note.written, os.path.getmtime(note.transcript) + _COARSE))
    except OSError:
        return note


def _spans(past: Iterable[dict[str, Any]], site: Site | None, aliases: Iterable[str]) -> list[Span]:
    spans, start = [], 0.0
    folders = [one for one in (site.folder, site.repository) if one] if site else []
    for modes in sorted(past, key=lambda each: each["until"]):
        was_here = "off" in (folder_mode(folder, modes["folders"]) for folder in folders)
        if was_here or not set(aliases).isdisjoint(modes["aliases"]):
            spans.append((start, modes["until"]))
        start = modes["until"]
    return spans


@lru_cache(maxsize=1_024)
def _said_while_off(note: OffNote) -> dict[int, set[datetime | None]]:
    """When each text was said, by its hash."""
    times: dict[int, set[datetime | None]] = {}
    for batch in batches(Path(note.transcript)) if os.path.isfile(note.transcript) else ():
        for event in batch.events:
            if isinstance(event, Said) and (note.end is None or event.offset < note.end):
                times.setdefault(hash(event.text), set()).add(event.at)
    return times
