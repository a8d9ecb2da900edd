"""Which topic an entry goes under."""

from collections.abc import Sequence

from carryover.entries.context import Work
from carryover.entries.membership import shared_topics
from carryover.model.ids import id_prefix, new_id
from carryover.model.records import EVENTS, Entry, Topic
from carryover.search.text import query_terms

GENERAL = "general"

_SHARED_TERMS = 2
_TOPICS_CONSIDERED = 200
_READ_CHARS = 2_000


def topic_for(
    work: Work, entry: Entry, name: str | None, near: Sequence[Entry] = ()
) -> Topic | None:
    """The named topic, made if new; else the closest, going by the entries `near` this one."""
    if not name and entry.kind in EVENTS:
        return None
    owner = entry.project if entry.scope == "project" else None
    topic = _existing(work, owner, name) if name else _closest(work, entry, owner, near)
    topic = topic or _existing(work, owner, name or GENERAL)
    if topic is None:
        topic = Topic(new_id(), name or GENERAL, work.now, owner)
    elif topic.domain or not (name and entry.domain):
        return topic
    return work.tx.topics.save(topic._replace(domain=entry.domain if name else None))


def _existing(work: Work, owner: str | None, reference: str) -> Topic | None:
    if named := work.tx.topics.named_in(owner, reference):
        return named
    prefix = id_prefix(reference)
    by_id = work.tx.topics.with_prefix(prefix) if prefix else []
    return next((topic for topic in by_id if topic.project in (owner, None)), None)


def _closest(work: Work, entry: Entry, owner: str | None, near: Sequence[Entry]) -> Topic | None:
    """A topic that the text names, or else that of a neighbour with words in common."""
    if not near:
        return None
    topics = work.tx.topics.within(owner, _TOPICS_CONSIDERED)
    # A guess must not send an entry to a team.
    shared = shared_topics(work.tx)
    topics = [topic for topic in topics if topic.id not in shared]
    own = {topic.id: topic for topic in topics if topic.project == owner and topic.name != GENERAL}
    terms = _terms(entry) if own else set()
    for topic in own.values():
        if (name_terms := query_terms(topic.name)) and terms.issuperset(name_terms):
            return topic
    for other in near:
        if other.topic in own and len(terms & _terms(other)) >= _SHARED_TERMS:
            return own[other.topic]
    return None


def _terms(entry: Entry) -> set[str]:
    return set(query_terms(entry.content[:_READ_CHARS]))
