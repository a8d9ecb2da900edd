"""Changing the details of a record, and never what it says."""

from collections.abc import Mapping, Sequence
from typing import Any

from carryover.entries.context import Work
from carryover.entries.save import change
from carryover.entries.topic_edits import keep_newest_map
from carryover.model.records import Entry, Session, Topic


def amend(work: Work, entry: Entry, amended: Entry) -> Entry:
    """No version is added if nothing differs."""
    return entry if amended == entry else change(work, amended, "amended")


def add_tags(work: Work, entry: Entry, tags: Sequence[str]) -> Entry:
    return amend(work, entry, entry._replace(tags=tuple(dict.fromkeys((*entry.tags, *tags)))))


def refile(work: Work, entry: Entry, topic: Topic, note: str | None = None) -> None:
    change(work, entry._replace(topic=topic.id), "moved", note)
    if entry.kind == "map":
        keep_newest_map(work, topic.id)


def annotate_session(work: Work, session: Session, metadata: Mapping[str, Any]) -> None:
    work.tx.sessions.save(session._replace(metadata=metadata))
