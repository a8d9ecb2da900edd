"""Erasing entries together with what would give them away, in the store or in a backup."""

from collections.abc import Sequence
from typing import NamedTuple

from carryover.consolidation.forgetting import mend
from carryover.entries.membership import shared_topics
from carryover.model.filters import EVERY_ENTRY, EntryFilter
from carryover.model.records import Entry
from carryover.store.records.access import EVERYWHERE
from carryover.store.records.columns import batches
from carryover.store.transaction import Transaction


class Erasure(NamedTuple):
    """What to erase, by id, so that the same can be done in a backup."""

    entries: Sequence[str] = ()
    topic: str | None = None
    session: str | None = None
    project: str | None = None

    def filter(self) -> EntryFilter | None:
        if not (self.topic or self.session or self.project):
            return None
        topics = [self.topic] if self.topic else None
        return EVERY_ENTRY._replace(topics=topics, session=self.session, project=self.project)


def with_derivatives(tx: Transaction, entries: Sequence[Entry]) -> list[Entry]:
    found = {entry.id: entry for entry in entries}
    pending = list(found)
    while pending:
        derived = [
            entry for entry in tx.entries.derived_from(pending.pop()) if entry.id not in found
        ]
        found |= {entry.id: entry for entry in derived}
        pending += [entry.id for entry in derived]
    return list(found.values())


def erase(tx: Transaction, erasure: Erasure) -> list[str]:
    """Returns the ids of the entries that went."""
    tx = tx.seen_from(EVERYWHERE)
    chosen = [
        entry
        for batch in batches(erasure.entries)
        for entry in tx.entries.find(EVERY_ENTRY._replace(ids=batch))
    ]
    # A backup may hold entries of a session or project that the store has since tidied away.
    if not erasure.topic and (where := erasure.filter()):
        chosen += tx.entries.find(where)
    entries = with_derivatives(tx, chosen)
    topics = {version.entry.topic for e in entries for version in tx.versions.history(e.id)}
    _drop_notes(tx, entries)
    erased = tx.erasure.erase([entry.id for entry in entries], tombstones=True)
    mend(tx, entries)
    if erasure.project:
        _remove_project(tx, erasure.project)
    if erasure.session:
        tx.sessions.delete(erasure.session)
    # A team knows a shared topic's name anyway, and it must stay shared.
    for topic in filter(None, (topics - shared_topics(tx)) | {erasure.topic}):
        _remove_if_empty(tx, topic)
    return erased


def _drop_notes(tx: Transaction, entries: Sequence[Entry]) -> None:
    """The note on why an entry replaced another is kept in that other's history."""
    for entry in entries:
        for old in entry.supersedes:
            for version in tx.versions.history(old):
                if version.note and version.entry.superseded_by == entry.id:
                    tx.erasure.drop_note(old, version.id)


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
