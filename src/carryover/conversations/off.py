"""Which records of a transcript were written while memory was off. Nothing may ever read those.

Hooks leave a note where they saw it off. A project can also be off while no hook fires, so each
change of its mode is recorded, and records are judged by their times.
"""

import os
from datetime import datetime
from functools import lru_cache
from math import inf
from pathlib import Path
from typing import Any

from carryover.conversations.cursors import watched
from carryover.conversations.events import Said
from carryover.conversations.lines import opening_of
from carryover.conversations.off_notes import OffNote, all_notes, note_of, note_off, seal_of
from carryover.conversations.transcripts import batches
from carryover.entries.context import Work
from carryover.entries.places import locate
from carryover.model.ids import new_id
from carryover.model.projects import folder_mode

_MODES = "capture-modes"


def record_modes(work: Work) -> None:
    """Call it before a mode is changed. It records what has been off since the last call."""
    projects = (project for project in work.tx.projects.all() if project.mode == "off")
    modes = {
        "until": work.now.timestamp(),
        "folders": work.tx.projects.folder_modes(),
        "aliases": [alias for project in projects for alias in project.aliases],
    }
    work.tx.state.put(_MODES, new_id(), modes)
    # For records that have no time, or that of a clock which is wrong.
    for session, transcript in watched(work):
        if locate(work.tx, session.folder, None).mode == "off":
            note_off(session.config.home, transcript, is_over=True)


class OffRecords:
    """For one transcript, in the project of `work`. It can be asked outside the transaction."""

    def __init__(self, work: Work, path: Path, *, may_have_copies: bool = True) -> None:
        """A forked session begins with a copy of another's records."""
        home = work.context.config.home
        self._spans = _times_off(work)
        self._end: float = 0
        if note := note_of(home, path):
            self._end = inf if note.end is None else note.end
            if note.end and note.seal != seal_of(path, note.end):
                # The file was rewritten, so only times can tell.
                self._end, self._spans = 0, [*self._spans, (-inf, note.written)]
        others = all_notes(home) if may_have_copies else ()
        self._others = [other for other in others if other != note]
        self._forked_from = opening_of(path).forked_from if self._others else ""

    def __call__(self, offset: int, at: datetime | None, said: list[Said]) -> bool:
        time = at.timestamp() if at else -inf
        if offset < self._end or (at and any(start < time <= end for start, end in self._spans)):
            return True
        return any(self._is_copy(one, time, note) for one in said for note in self._others)

    def _is_copy(self, said: Said, time: float, note: OffNote) -> bool:
        # Codex gives the records that it copies the time of the fork.
        is_parent = bool(self._forked_from) and self._forked_from in note.transcript
        if not (is_parent or note.end is None or time <= note.written):
            return False
        times = _said_while_off(note).get(hash(said.text), ())
        return bool(times) and (is_parent or said.at in times)


def _times_off(work: Work) -> list[tuple[float, float]]:
    spans, start = [], -inf
    for modes in sorted(work.tx.state.latest(_MODES).values(), key=lambda each: each["until"]):
        if _is_off(work, modes):
            spans.append((start, modes["until"]))
        start = modes["until"]
    return spans


def _is_off(work: Work, modes: dict[str, Any]) -> bool:
    place = work.place
    folders = (work.context.folder, place.checkout and place.checkout.repository)
    found = (folder_mode(os.path.realpath(f), modes["folders"]) for f in folders if f)
    return "off" in found or bool(place.project and {*place.project.aliases} & {*modes["aliases"]})


@lru_cache(maxsize=1_024)
def _said_while_off(note: OffNote) -> dict[int, set[datetime | None]]:
    """When each text was said, by its hash."""
    times: dict[int, set[datetime | None]] = {}
    for batch in batches(Path(note.transcript)) if os.path.isfile(note.transcript) else ():
        for event in batch.events:
            if isinstance(event, Said) and (note.end is None or event.offset < note.end):
                times.setdefault(hash(event.text), set()).add(event.at)
    return times
