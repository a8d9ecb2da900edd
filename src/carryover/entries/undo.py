"""Taking back changes to entries, by their places in the log. History keeps both."""

from collections.abc import Mapping
from itertools import takewhile
from typing import NamedTuple

from carryover.entries.context import Work
from carryover.entries.save import change
from carryover.model.filters import EVERY_ENTRY
from carryover.model.records import Entry, Status
from carryover.store.records.columns import batches

# Logged without a new version. They follow from the status of an entry's sources.
_CONSEQUENCES = ("withheld", "released")
_UNDONE = "undone"


class Span(NamedTuple):
    """The changes after one log number, up to and with another."""

    after: int
    through: int


class Undone(NamedTuple):
    reverted: list[str]
    # Changed by something else since.
    left_alone: list[str]


def changed_in(work: Work, span: Span, actor: str | None) -> dict[str, Span]:
    """The entries that one actor changed, each with the span of its own changes."""
    spans: dict[str, Span] = {}
    for line in work.tx.log.after(span.after, span.through - span.after):
        if line.subject == "entry" and line.actor == actor and line.action not in _CONSEQUENCES:
            first = spans.get(line.subject_id)
            spans[line.subject_id] = Span(first.after if first else line.number - 1, line.number)
    return spans


def undo(
    work: Work, spans: Mapping[str, Span], note: str | None = None, made: Status = "retracted"
) -> Undone:
    """Put each entry back as it was before its span. One made in it gets the status `made`."""
    numbered = [
        each
        for ids in batches(list(spans))
        for each in work.tx.entries.numbered(EVERY_ENTRY._replace(ids=ids))
    ]
    left_alone = [entry.id for n, entry in numbered if _is_changed(work, entry, n, spans[entry.id])]
    # What was folded into an entry that has been edited since must stay folded.
    kept = set(left_alone)
    ours = [e for _, e in numbered if e.id not in kept and e.superseded_by not in kept]
    for entry in ours:
        earlier = work.tx.versions.at_change(entry.id, spans[entry.id].after)
        change(work, earlier.entry if earlier else entry._replace(status=made), _UNDONE, note)
    return Undone([entry.id for entry in ours], left_alone)


def is_taken_back(work: Work, entry: Entry) -> bool:
    """Whether an undo retired it, with nothing in its place."""
    if entry.status == "active" or entry.superseded_by:
        return False
    versions = reversed(work.tx.versions.history(entry.id))
    retired = takewhile(lambda version: version.entry.status == entry.status, versions)
    return any(version.action == _UNDONE for version in retired)


def _is_changed(work: Work, entry: Entry, number: int, span: Span) -> bool:
    """That a later entry has been paired with it is no change of anyone's making."""
    then = work.tx.versions.at_change(entry.id, span.through) if number > span.through else None
    if then is None:
        return False
    paired = then.entry._replace(conflicts_with=entry.conflicts_with, look_alikes=entry.look_alikes)
    return paired != entry
