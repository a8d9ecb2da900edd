"""Topics of one name in several projects, for a caller that treats them as one."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from carryover.entries.context import Work
from carryover.entries.topic_edits import rename
from carryover.model.ids import new_id
from carryover.model.records import Entry, Topic


def edit_each(work: Work, topic_ids: Sequence[str], edit: Callable[[Topic], Topic]) -> list[Topic]:
    """Returns those that changed, as they were. An isolated project changes only its own."""
    changed = []
    for topic in work.tx.topics.by_id(topic_ids).values():
        is_barred = work.place.mode == "isolated" and topic.project != work.project_id
        if is_barred or (edited := edit(topic)) == topic:
            continue
        if edited.name == topic.name:
            work.tx.topics.save(edited)
        else:
            rename(work, edited, edited.name)
        changed.append(topic)
    return changed


def namesake_for(
    work: Work,
    entry: Entry,
    topics: Sequence[Topic],
    *,
    name: str,
    domain: str | None,
    metadata: Mapping[str, Any],
) -> Topic:
    """The one in the entry's own project, or the global one. If need be, it is made as given."""
    owner = entry.project if entry.scope == "project" else None
    name = next((topic.name for topic in topics if topic.project == owner), name)
    return work.tx.topics.named_in(owner, name) or work.tx.topics.save(
        Topic(new_id(), name, work.now, owner, domain, metadata=metadata)
    )
