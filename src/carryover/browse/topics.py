"""Topics, with their heat, their size and their links."""

from collections.abc import Sequence
from typing import NamedTuple

from carryover.browse.cards import Card, Page, cards, page_of, size_of
from carryover.entries.context import Work
from carryover.entries.links import live_links, topic_heats
from carryover.entries.topic_edits import map_among
from carryover.model.filters import EntryFilter
from carryover.model.limits import PAGE_ROWS
from carryover.model.records import Entry, Topic


class Linked(NamedTuple):
    topic: Topic
    type: str


class TopicCard(NamedTuple):
    topic: Topic
    heat: float
    size: int
    latest: Entry | None
    # The strongest first.
    linked: list[Linked]


class TopicDetails(NamedTuple):
    card: TopicCard
    map: Entry | None
    entries: Page[Card]


def topics_page(work: Work, offset: int = 0) -> Page[TopicCard]:
    """The last touched, and among those the hottest first."""
    topics, limit, project = work.tx.topics, PAGE_ROWS + 1, work.project_id
    found = topics.within(project, limit, offset) if project else topics.all(limit, offset)
    shown, has_more = page_of(found)
    return Page(sorted(_topic_cards(work, shown), key=lambda card: -card.heat), has_more)


def topic_details(work: Work, topic: Topic, offset: int) -> TopicDetails:
    own = EntryFilter(topics=[topic.id])
    listed, has_more = page_of(work.tx.entries.find(own, "newest", PAGE_ROWS + 1, offset))
    entries = cards(work, [entry for entry in listed if entry.kind != "map"])
    return TopicDetails(
        _topic_cards(work, [topic])[0], map_among(work, own), Page(entries, has_more)
    )


def _topic_cards(work: Work, topics: Sequence[Topic]) -> list[TopicCard]:
    heat = topic_heats(work, topics)
    links = live_links(work, list(heat))
    ends = work.tx.topics.by_id(end for link in links for end in (link.source, link.target))

    def card(topic: Topic) -> TopicCard:
        linked = [
            Linked(ends[other], link.type)
            for link in links
            for own, other in ((link.source, link.target), (link.target, link.source))
            if own == topic.id and other in ends
        ]
        filed = EntryFilter(topics=[topic.id])
        latest = work.tx.entries.first(filed)
        return TopicCard(topic, heat[topic.id], size_of(work, filed), latest, linked[:PAGE_ROWS])

    return [card(topic) for topic in topics]
