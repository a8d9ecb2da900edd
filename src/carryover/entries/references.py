"""Finding the entry or topic that an argument names."""

from difflib import get_close_matches

from carryover.entries.context import Work
from carryover.model.errors import InvalidInput, NotFound
from carryover.model.ids import id_prefix, short_id
from carryover.model.records import Entry, Topic
from carryover.text.quoting import preview


def find_entry(work: Work, reference: str, argument: str) -> Entry:
    prefix = id_prefix(reference)
    matches = work.tx.entries.with_prefix(prefix) if prefix else []
    if not matches:
        raise NotFound(
            f"{argument}: no entry has the id {preview(reference, 40)!r}. "
            "Use an entry_id from recall or inspect."
        )
    if len(matches) > 1:
        ids = ", ".join(entry.id for entry in matches[:5])
        raise InvalidInput(f"{argument}: several ids start with {prefix}. Use a whole one: {ids}.")
    return matches[0]


def entry_with_id(work: Work, reference: str | None) -> Entry | None:
    """For a caller to whom an unknown or ambiguous id is no error."""
    prefix = id_prefix(reference or "")
    matches = work.tx.entries.with_prefix(prefix) if prefix else []
    return matches[0] if len(matches) == 1 else None


def find_own(work: Work, reference: str, argument: str) -> Entry:
    """An entry that is about to be changed."""
    entry = find_entry(work, reference, argument)
    if not may_change(work, entry):
        raise InvalidInput(f"{argument}: this project is isolated, and can change only its own.")
    return entry


def may_change(work: Work, entry: Entry) -> bool:
    """An isolated project leaves no trace on an entry that other projects see."""
    return work.place.mode != "isolated" or entry.project == work.project_id


def matching_topics(work: Work, reference: str) -> list[Topic]:
    """The topics with this name or id: the project's own first, then the global, then others'."""
    prefix = id_prefix(reference)
    topics = work.tx.topics.named(reference) or (
        work.tx.topics.with_prefix(prefix) if prefix else []
    )
    return sorted(topics, key=lambda t: (t.project != work.project_id, t.project is not None))


def find_topic(work: Work, reference: str, argument: str) -> Topic:
    topics = matching_topics(work, reference)
    if not topics:
        raise unknown_topic(work, reference, argument)
    if len(topics) > 1 and topics[0].project not in (work.project_id, None):
        ids = ", ".join(short_id(topic.id) for topic in topics[:10])
        raise InvalidInput(f"{argument}: several projects have this topic. Use an id: {ids}.")
    return topics[0]


def find_topic_here(work: Work, reference: str, argument: str) -> Topic:
    """For reading or changing it. From within a project, only an id reaches into another."""
    topic = find_topic(work, reference, argument)
    is_by_id = topic.id.startswith(id_prefix(reference) or "-")
    if work.project_id and topic.project not in (work.project_id, None) and not is_by_id:
        raise InvalidInput(
            f"{argument}: only another project has this topic. Use its id: {short_id(topic.id)}."
        )
    return topic


def unknown_topic(work: Work, reference: str, argument: str) -> NotFound:
    names = [topic.name for topic in work.tx.topics.within(work.project_id, limit=1000)]
    nearest = get_close_matches(reference, names, n=1)
    advice = f"Did you mean {nearest[0]!r}?" if nearest else "List them with inspect, view topics."
    return NotFound(f"{argument}: there is no topic {preview(reference, 80)!r}. {advice}")
