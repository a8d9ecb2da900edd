"""What forgetting an atom means for the things that consolidation made.

The store erases derived entries by itself. This sees to what it can't know about: atoms that were
folded together, and the names, summaries and headings of scenes.
"""

from collections.abc import Sequence
from functools import cache, cached_property

from carryover.briefing.atoms import ATOM_KINDS, is_folded
from carryover.briefing.scenes import SCENE_ROLES, is_summary, refresh_summary
from carryover.consolidation.tracing import is_telling, terms_in
from carryover.model.filters import EVERY_ENTRY
from carryover.model.ids import short_id
from carryover.model.records import Entry, Topic
from carryover.store.transaction import Transaction
from carryover.text.outlines import layout_of, part_of, position_of
from carryover.text.tiers import CHARTERS

_USES_CHECKED = 200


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
    lost, projects = _LostWords(tx, erased), {entry.project for entry in erased}
    parts = [entry for entry in erased if entry.role in SCENE_ROLES]
    touched = {part.topic for part in parts}
    for topic in tx.topics.all():
        if topic.id in touched or (topic.scene_heat and topic.project in projects):
            _clear_scene(tx, topic, lost, [part for part in parts if part.topic == topic.id])
    if any(entry.role in CHARTERS for entry in erased):
        _clear_headings(tx, tx.entries.find(EVERY_ENTRY._replace(roles=CHARTERS)), lost)


class _LostWords:
    """The telling words that erased entries had, and that no remaining one has."""

    def __init__(self, tx: Transaction, erased: Sequence[Entry]) -> None:
        self._tx, self._erased = tx, erased
        self._is_unused = cache(self._look_up)

    @cached_property
    def _terms(self) -> set[str]:
        return {term for e in self._erased for term in terms_in(e.content) if is_telling(term)}

    def occur_in(self, text: str) -> bool:
        telling = filter(is_telling, terms_in(text))
        return any(term in self._terms and self._is_unused(term) for term in telling)

    def removed_from(self, text: str) -> str:
        return " ".join(word for word in text.split(" ") if not self.occur_in(word))

    def _look_up(self, term: str) -> bool:
        # Turns don't count: a word that is left only in a transcript must not stay in a briefing.
        where = EVERY_ENTRY._replace(kinds=ATOM_KINDS, roles=[None, "bullet", *CHARTERS])
        matches = self._tx.keywords.search([term], where, _USES_CHECKED)
        users = self._tx.entries.by_text([match.text for match in matches], where).values()
        return not any(term in terms_in(entry.content) for entry in users)


def _folded_into(tx: Transaction, entry: Entry) -> list[Entry]:
    if not entry.supersedes:
        return []
    earlier = tx.entries.find(EVERY_ENTRY._replace(ids=entry.supersedes))
    return [atom for atom in earlier if is_folded(atom) and atom.superseded_by == entry.id]


def _clear_scene(tx: Transaction, topic: Topic, lost: _LostWords, erased: list[Entry]) -> None:
    parts = tx.entries.find(EVERY_ENTRY._replace(topics=[topic.id], roles=SCENE_ROLES))
    # With nothing left for it to sum up, a summary can only be about what was forgotten.
    is_empty = bool(erased) and all(map(is_summary, parts))
    summaries = [e for e in filter(is_summary, parts) if is_empty or lost.occur_in(e.content)]
    tx.erasure.erase([entry.id for entry in summaries], tombstones=False)
    _clear_headings(tx, parts, lost)
    if topic.summary in [entry.content for entry in (*erased, *summaries)]:
        topic = refresh_summary(tx, topic)
    if topic.scene_heat and lost.occur_in(topic.name):
        name = lost.removed_from(topic.name)
        if not name or tx.topics.named_in(topic.project, name):
            name = f"scene {short_id(topic.id)}"
        tx.topics.save(topic._replace(name=name))
        tx.texts.reindex(topic.id)


def _clear_headings(tx: Transaction, parts: Sequence[Entry], lost: _LostWords) -> None:
    """Every version of a part holds its headings, so the part is stored afresh without them."""
    for entry in parts:
        part = part_of(entry)
        earlier = (part_of(version.entry) for version in tx.versions.history(entry.id))
        if any(lost.occur_in(line) for each in earlier for line in each.headings):
            headings = tuple(line for line in part.headings if not lost.occur_in(line))
            layout = layout_of(part._replace(headings=headings), position_of(entry))
            tx.erasure.erase([entry.id], tombstones=False)
            tx.versions.create(entry._replace(metadata={**entry.metadata, **layout}))
