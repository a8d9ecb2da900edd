"""Taking back what a session was given, once it has been retracted, changed or forgotten."""

from collections.abc import Sequence

from carryover.entries import retrieve
from carryover.entries.context import Work
from carryover.entries.undo import is_taken_back
from carryover.injection.lines import GIT_SECONDS, block, stated
from carryover.injection.requests import Answer, Reason, mark_of
from carryover.model.filters import EVERY_ENTRY, EntryFilter
from carryover.model.ids import short_id
from carryover.model.records import Entry
from carryover.model.retrieved import Retrieved
from carryover.store.records.access import EVERYWHERE
from carryover.text.quoting import preview, quoted

_HEADING = "Correction: these saved notes were shown to you earlier, and no longer hold."
_EDITED = "was edited"
_CHECKED = 500
_SPELLED_OUT = 3
_OLD_CHARS, _NEW_CHARS = 60, 300
_LONGEST_CHAIN = 20


def correction(work: Work, standing: Sequence[tuple[str, int]]) -> Answer:
    marks = dict(standing[-_CHECKED:])
    entries = {e.id: e for e in work.tx.entries.find(EVERY_ENTRY._replace(ids=list(marks)))}
    held = {e.id for e in work.tx.entries.find(EntryFilter(ids=list(marks), statuses=None))}
    lines, others, reasons = list[str](), list[str](), list[Reason]()
    for entry_id, mark in marks.items():
        entry = entries.get(entry_id)
        fate = _fate(work, entry, mark, entry_id in held) if entry else _absence(work, entry_id)
        if not fate:
            continue
        reasons.append(Reason(entry_id, "correction"))
        if len(lines) == _SPELLED_OUT:
            others.append(short_id(entry_id))
            continue
        given = entry.content if entry and mark_of(entry.content) == mark else None
        old = f'"{quoted(preview(given, _OLD_CHARS))}" ' if given else ""
        lines.append(f"- {old}[{short_id(entry_id)}] {fate}.")
        if new := entry if fate == _EDITED else _successor(work, entry):
            lines[-1] += f" Now: {stated(_described(work, new), preview(new.content, _NEW_CHARS))}"
            reasons.append(Reason(new.id, "replacement", mark_of(new.content)))
    if others:
        lines.append(f"- Nor do these: {', '.join(others)}.")
    return Answer(block("correction", _HEADING, lines), reasons) if lines else Answer()


def _fate(work: Work, entry: Entry, mark: int, is_held: bool) -> str | None:
    if entry.status == "retracted":
        return "was retracted"
    # A session's summary gives way to a newer one without having been wrong.
    if entry.kind == "episode":
        return None
    if is_taken_back(work, entry):
        return "was taken back"
    if entry.status == "superseded" or (
        entry.superseded_by and _described(work, entry).replaced_by
    ):
        return "was superseded"
    if not is_held:
        return "rested on a note that was withdrawn"
    return _EDITED if mark_of(entry.content) != mark else None


def _described(work: Work, entry: Entry) -> Retrieved:
    return retrieve.described(work, [entry], git_seconds=GIT_SECONDS)[0]


def _absence(work: Work, entry_id: str) -> str | None:
    """An entry may also be missing because the session has moved out of its isolated project."""
    return None if work.tx.seen_from(EVERYWHERE).entries.get(entry_id) else "was erased"


def _successor(work: Work, entry: Entry | None) -> Entry | None:
    for _ in range(_LONGEST_CHAIN):
        newer = work.tx.entries.get(entry.superseded_by) if entry and entry.superseded_by else None
        if newer is None or newer.status == "active":
            return newer
        entry = newer
    return None
