"""What forgetting an atom means for the things that consolidation made.

The store erases derived entries by itself. This sees to what it can't know about: atoms that were
folded together, and the names and summaries of scenes.
"""

from collections.abc import Sequence

from carryover.domain.filters import EVERY_ENTRY
from carryover.domain.ids import short_id
from carryover.domain.records import Entry, Topic
from carryover.operations.consolidation.atoms import is_folded
from carryover.operations.consolidation.scenes import is_summary, refresh_summary
from carryover.operations.consolidation.tracing import is_telling, terms_in
from carryover.operations.context import Work


def erase(work: Work, entry_ids: Sequence[str]) -> list[str]:
    """Forget entries, and return the ids of all that went."""
    targets = _with_folded(work, entry_ids)
    doomed = _with_derivatives(work, targets)
    erased = work.tx.erasure.erase(list(targets), tombstones=True)
    for entry in doomed.values():
        for orphan in _folded_into(work, entry):
            restored = orphan._replace(status="active", superseded_by=None)
            work.tx.versions.revise(restored, "restored", "what it was merged into was erased")
    parts = [entry for entry in doomed.values() if entry.role in ("scene", "bullet")]
    for topic in work.tx.topics.by_id(part.topic for part in parts).values():
        _clean_scene(work, topic, [part for part in parts if part.topic == topic.id])
    return erased


def _with_folded(work: Work, entry_ids: Sequence[str]) -> dict[str, Entry]:
    """Atoms folded into an entry say what it says, out of the user's sight."""
    found: dict[str, Entry] = {}
    pending = list(filter(None, map(work.tx.entries.get, entry_ids)))
    while pending:
        entry = pending.pop()
        if entry.id not in found:
            found[entry.id] = entry
            pending += _folded_into(work, entry)
    return found


def _folded_into(work: Work, entry: Entry) -> list[Entry]:
    if not entry.supersedes:
        return []
    earlier = work.tx.entries.find(EVERY_ENTRY._replace(ids=entry.supersedes))
    return [atom for atom in earlier if is_folded(atom) and atom.superseded_by == entry.id]


def _with_derivatives(work: Work, entries: dict[str, Entry]) -> dict[str, Entry]:
    found, pending = dict(entries), list(entries)
    while pending:
        for derivative in work.tx.entries.derived_from(pending.pop()):
            if derivative.id not in found:
                found[derivative.id] = derivative
                pending.append(derivative.id)
    return found


def _clean_scene(work: Work, topic: Topic, erased: list[Entry]) -> None:
    left = work.tx.entries.find(EVERY_ENTRY._replace(topics=[topic.id]))
    facts = [entry for entry in left if not is_summary(entry)]
    lost = {term for entry in erased for term in terms_in(entry.content)}
    lost.difference_update(*(terms_in(entry.content) for entry in facts))
    # With nothing left for it to sum up, a summary can only be about what was forgotten.
    telling = set(filter(is_telling, lost))
    summaries = [e for e in filter(is_summary, left) if not facts or terms_in(e.content) & telling]
    work.tx.erasure.erase([entry.id for entry in summaries], tombstones=False)
    if len(summaries) == len(left):
        return work.tx.topics.delete(topic.id)
    if topic.summary in [entry.content for entry in (*erased, *summaries)]:
        topic = refresh_summary(work, topic)
    if terms_in(topic.name) & telling:
        work.tx.topics.save(topic._replace(name=f"scene {short_id(topic.id)}"))
        work.tx.texts.reindex(topic.id)
    return None
