"""Erasing entries together with what would give them away, in the store or in a backup."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from carryover.entries.duplicates import is_folded
from carryover.entries.membership import shared_topics
from carryover.entries.traces import WORDED, Traces, find_traces
from carryover.entries.words import FORGOTTEN, Words
from carryover.model.filters import EVERY_ENTRY, EntryFilter
from carryover.model.ids import new_id, short_id
from carryover.model.records import EVENTS, Entry, Topic
from carryover.store.records.access import EVERYWHERE
from carryover.store.records.columns import batches
from carryover.store.transaction import Transaction

# The ids of the entries that have lost words, so that a backup's copies can lose them too.
CUT = "entries cut"


class Erasure(NamedTuple):
    """What to erase, by id, so that the same can be done in a backup."""

    entries: Sequence[str] = ()
    topic: str | None = None
    session: str | None = None
    project: str | None = None
    # Whether their words also go from conversations. A teammate's erasure leaves the user's alone.
    with_words: bool = False
    # Words to erase from every conversation, and from the memories of the project that asked.
    texts: Sequence[str] = ()
    asked_in: str | None = None
    # Who asked, so that a backup keeps what is other people's own, as the store does.
    person: str | None = None

    def filter(self) -> EntryFilter | None:
        if not (self.topic or self.session or self.project):
            return None
        topics = [self.topic] if self.topic else None
        return EVERY_ENTRY._replace(topics=topics, session=self.session, project=self.project)


class Plan(NamedTuple):
    """All that an erasure would do."""

    erasure: Erasure
    entries: list[Entry]
    traces: Traces


def plan(tx: Transaction, erasure: Erasure) -> Plan:
    tx = _reach(tx, erasure)
    chosen = [
        entry
        for batch in batches(erasure.entries)
        for entry in tx.entries.find(EVERY_ENTRY._replace(ids=batch))
    ]
    # A backup may hold entries of a session or project that the store has since tidied away.
    if not erasure.topic and (where := erasure.filter()):
        chosen += tx.entries.find(where)
    entries = with_derivatives(tx, with_folded(tx, chosen))
    traces = _traces(tx, erasure, entries)
    if traces.repeats:
        # These lead on to the turns that they were taken from, in whatever words.
        entries = with_derivatives(tx, with_folded(tx, [*entries, *traces.repeats]))
        traces = _traces(tx, erasure, entries)
    return Plan(erasure, with_derivatives(tx, [*entries, *traces.repeats]), traces)


def erase(tx: Transaction, erasure: Erasure) -> list[str]:
    """Returns the ids of the entries that went."""
    return carry_out(tx, plan(tx, erasure))


def carry_out(tx: Transaction, planned: Plan) -> list[str]:
    tx, (erasure, entries, traces) = _reach(tx, planned.erasure), planned
    topics = {version.entry.topic for e in entries for version in tx.versions.history(e.id)}
    _drop_notes(tx, entries)
    erased = tx.erasure.erase([entry.id for entry in entries], tombstones=True)
    _cut(tx, traces)
    for orphan in (one for entry in entries for one in _folded_into(tx, entry)):
        restored = orphan._replace(status="active", superseded_by=None)
        tx.versions.revise(restored, "restored", "what it was merged into was erased")
    for topic in tx.topics.all() if traces.words.statements else ():
        _clear_topic(tx, topic, traces.words, entries)
    if erasure.project:
        _remove_project(tx, erasure.project)
    if erasure.session:
        tx.sessions.delete(erasure.session)
    # A team knows a shared topic's name anyway, and it must stay shared.
    for topic_id in filter(None, (topics - shared_topics(tx)) | {erasure.topic}):
        _remove_if_empty(tx, topic_id)
    return erased


def discard(tx: Transaction, entry_ids: Sequence[str]) -> None:
    """Tidy entries away. Unlike what is forgotten, they may come back, and take nothing along."""
    tx.erasure.erase(entry_ids, tombstones=False)


def repeat_cuts(present: Transaction, backup: Transaction) -> None:
    """Give a backup's entries the words that are left of them in the store."""
    present, backup = (tx.seen_from(EVERYWHERE).for_person(None) for tx in (present, backup))
    for entry_ids in backup.state.adopt(present.state, CUT).values():
        for entry_id in entry_ids:
            if kept := present.entries.get(entry_id):
                backup.erasure.rewrite(entry_id, _worded_like(kept))
            else:
                discard(backup, [entry_id])


def with_derivatives(tx: Transaction, entries: Iterable[Entry]) -> list[Entry]:
    return _with_all(entries, lambda entry: tx.entries.derived_from(entry.id))


def with_folded(tx: Transaction, entries: Iterable[Entry]) -> list[Entry]:
    """Entries that were folded into another say what it says, out of the user's sight."""
    return _with_all(entries, lambda entry: _folded_into(tx, entry))


def with_superseded(tx: Transaction, entries: Iterable[Entry]) -> list[Entry]:
    return _with_all(entries, lambda entry: _superseded_by(tx, entry))


def _reach(tx: Transaction, erasure: Erasure) -> Transaction:
    return tx.seen_from(EVERYWHERE).for_person(erasure.person or tx.person)


def _with_all(entries: Iterable[Entry], more: Callable[[Entry], list[Entry]]) -> list[Entry]:
    found = {entry.id: entry for entry in entries}
    pending = list(found.values())
    while pending:
        new = [entry for entry in more(pending.pop()) if entry.id not in found]
        found |= {entry.id: entry for entry in new}
        pending += new
    return list(found.values())


def _superseded_by(tx: Transaction, entry: Entry) -> list[Entry]:
    return tx.entries.find(EVERY_ENTRY._replace(ids=entry.supersedes)) if entry.supersedes else []


def _folded_into(tx: Transaction, entry: Entry) -> list[Entry]:
    return [e for e in _superseded_by(tx, entry) if is_folded(e) and e.superseded_by == entry.id]


def _speaks_beyond(erasure: Erasure, entry: Entry) -> bool:
    """Whether its words are to be sought in the entries that stay."""
    # What was made from several entries also says what the others do.
    made_from_several = entry.role or entry.origin == "consolidated"
    if made_from_several and entry.id not in erasure.entries:
        return False
    if erasure.project:
        return entry.scope == "global" and entry.kind not in EVENTS
    return not (erasure.session and entry.kind in EVENTS)


def _cut(tx: Transaction, traces: Traces) -> None:
    cut = []
    for entry_id, edit in traces.cuts.items():
        before = tx.entries.get(entry_id)
        if before and tx.erasure.rewrite(entry_id, edit, traces.words.cut):
            cut.append(entry_id)
            if before.kind == "turn":
                # Its transcript still has it whole, and may be read again.
                tx.erasure.add_text_tombstone(new_id(), before.content)
    if cut:
        tx.state.put(CUT, new_id(), cut)


def _worded_like(kept: Entry) -> Callable[[Entry], Entry]:
    return lambda version: version._replace(**{name: getattr(kept, name) for name in WORDED})


def _drop_notes(tx: Transaction, entries: Sequence[Entry]) -> None:
    """The note on why an entry replaced another is kept in that other's history."""
    for entry in entries:
        for old in entry.supersedes:
            for version in tx.versions.history(old):
                if version.note and version.entry.superseded_by == entry.id:
                    tx.erasure.drop_note(old, version.id)


def _clear_topic(tx: Transaction, topic: Topic, words: Words, erased: Sequence[Entry]) -> None:
    """A topic's summary, and a scene's name, may have been made from the words that go."""
    own = [entry for entry in erased if entry.topic == topic.id]
    if not (own or topic.scene_heat or words.cut(topic.summary or "") != (topic.summary or "")):
        return
    cleared = topic
    if topic.scene_heat and any(entry.role for entry in own):
        # With nothing left for it to sum up, a summary can only be about what was forgotten.
        parts = tx.entries.find(EVERY_ENTRY._replace(topics=[topic.id], roles=["scene", "bullet"]))
        if all(part.content == topic.summary for part in parts):
            discard(tx, [part.id for part in parts])
            cleared = cleared._replace(summary=None)
    if topic.summary and words.may_be_in(topic.summary):
        cleared = cleared._replace(summary=None)
    if topic.scene_heat and words.has_lost(topic.name):
        name = " ".join(words.without_lost(topic.name).replace(FORGOTTEN, " ").split())
        is_free = name and not tx.topics.named_in(topic.project, name)
        cleared = cleared._replace(name=name if is_free else f"topic {short_id(topic.id)}")
    if cleared != topic:
        tx.topics.save(cleared)
    if cleared.name != topic.name:
        tx.texts.reindex(topic.id)


def _remove_if_empty(tx: Transaction, topic: str) -> None:
    """An empty topic's name would still say what it held."""
    if not tx.entries.first(EVERY_ENTRY._replace(topics=[topic]), "written"):
        tx.topics.delete(topic)
        tx.texts.reindex(topic)


def _remove_project(tx: Transaction, project_id: str) -> None:
    for session in tx.sessions.latest(project_id):
        tx.sessions.delete(session.id)
    for topic in tx.topics.within(project_id):
        if topic.project == project_id:
            _remove_if_empty(tx, topic.id)
    # One that is isolated or off must stay so.
    if (project := tx.projects.get(project_id)) and project.mode == "on":
        tx.projects.delete(project_id)


def _traces(tx: Transaction, erasure: Erasure, entries: Sequence[Entry]) -> Traces:
    return find_traces(
        tx,
        [entry for entry in entries if _speaks_beyond(erasure, entry)],
        [entry.id for entry in entries],
        erasure.texts,
        erasure.asked_in,
        in_conversations=erasure.with_words,
    )
