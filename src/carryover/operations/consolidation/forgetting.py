"""What forgetting an atom means for the things that consolidation made.

The store erases derived entries by itself. This sees to what it can't know about: atoms that were
folded together, and the names and summaries of scenes.
"""

from collections.abc import Sequence

from carryover.domain.filters import EVERY_ENTRY
from carryover.domain.ids import short_id
from carryover.domain.records import Entry, Topic
from carryover.operations.consolidation.atoms import is_folded
from carryover.operations.consolidation.scenes import SCENE_ROLES, is_summary, refresh_summary
from carryover.operations.consolidation.tracing import is_code, is_telling, terms_in
from carryover.store.transaction import Transaction


def with_folded(tx: Transaction, entries: Sequence[Entry]) -> list[Entry]:
    """Atoms that were folded into an entry say what it says, out of the user's sight."""
    found: dict[str, Entry] = {}
    pending = list(reversed(entries))
    while pending:
        entry = pending.pop()
        if entry.id not in found:
            found[entry.id] = entry
            pending += _folded_into(tx, entry)
    return list(found.values())


def mend(tx: Transaction, erased: Sequence[Entry]) -> None:
    """After an erasure: bring back the other atoms of a merge, and clear scenes of its traces."""
    for entry in erased:
        for orphan in _folded_into(tx, entry):
            restored = orphan._replace(status="active", superseded_by=None)
            tx.versions.revise(restored, "restored", "what it was merged into was erased")
    scenes = tx.topics.by_id(entry.topic for entry in erased if entry.role in SCENE_ROLES)
    for topic in scenes.values():
        _clear_scene(tx, topic, [entry for entry in erased if entry.topic == topic.id])


def _folded_into(tx: Transaction, entry: Entry) -> list[Entry]:
    if not entry.supersedes:
        return []
    earlier = tx.entries.find(EVERY_ENTRY._replace(ids=entry.supersedes))
    return [atom for atom in earlier if is_folded(atom) and atom.superseded_by == entry.id]


def _clear_scene(tx: Transaction, topic: Topic, erased: list[Entry]) -> None:
    left = tx.entries.find(EVERY_ENTRY._replace(topics=[topic.id]))
    facts = [entry for entry in left if not is_summary(entry)]
    lost = {term for entry in erased for term in terms_in(entry.content)}
    lost.difference_update(*(terms_in(entry.content) for entry in facts))
    telling = set(filter(is_telling, lost))
    # With nothing left for it to sum up, a summary can only be about what was forgotten.
    summaries = [e for e in filter(is_summary, left) if not facts or terms_in(e.content) & telling]
    tx.erasure.erase([entry.id for entry in summaries], tombstones=False)
    if topic.summary in [entry.content for entry in (*erased, *summaries)]:
        topic = refresh_summary(tx, topic)
    if any(map(is_code, terms_in(topic.name) & lost)):
        tx.topics.save(topic._replace(name=f"scene {short_id(topic.id)}"))
        tx.texts.reindex(topic.id)
