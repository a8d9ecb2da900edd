"""Topics, with their heat, their size and their links."""

from collections.abc import Sequence
from typing import NamedTuple

from carryover.browse.cards import PAGE, Card, Page, card_page, page_of
from carryover.entries.context import Work
from carryover.entries.links import live_links
from carryover.entries.topic_edits import map_among
from carryover.model.filters import EntryFilter
from carryover.model.heat import current_strength, heats
from carryover.model.records import Entry, Link, Topic

# Sizes are counted no further.
MOST_COUNTED = 100
TOPICS_A_PAGE = 30


class TopicCard(NamedTuple):
    topic: Topic
    heat: float
    size: int


class Tie(NamedTuple):
    """A link as it is now, after fading."""

    link: Link
    strength: float


class TopicDetails(NamedTuple):
    card: TopicCard
    map: Entry | None
    linked: list[tuple[Topic, Tie]]
    entries: Page[Card]


def topics_page(work: Work, offset: int = 0) -> tuple[Page[TopicCard], list[Tie]]:
    """The last touched, and among those the hottest first, with the links between them."""
    topics, limit = work.tx.topics, TOPICS_A_PAGE + 1
    project = work.project_id
    found = topics.within(project, limit, offset) if project else topics.all(limit, offset)
    shown, has_more = page_of(found, TOPICS_A_PAGE)
    ids = {topic.id for topic in shown}
    ties = _ties(work, list(ids))
    by_heat = sorted(_topic_cards(work, shown, ties), key=lambda card: -card.heat)
    return Page(by_heat, has_more), [tie for tie in ties if ids.issuperset(tie.link[:2])]


def hot_topics(work: Work) -> list[TopicCard]:
    return [card for card in topics_page(work)[0].items if card.size]


def topic_details(work: Work, topic: Topic, offset: int = 0) -> TopicDetails:
    filed = EntryFilter(topics=[topic.id])
    every_tie = _ties(work, [topic.id])
    ties = {
        tie.link.target if tie.link.source == topic.id else tie.link.source: tie
        for tie in every_tie[:PAGE]
    }
    others = work.tx.topics.by_id(ties)
    listed, has_more = card_page(work, work.tx.entries.find(filed, "newest", PAGE + 1, offset))
    return TopicDetails(
        _topic_cards(work, [topic], every_tie)[0],
        map_among(work, filed),
        [(others[other], tie) for other, tie in ties.items() if other in others],
        Page([card for card in listed if card.entry.kind != "map"], has_more),
    )


def _ties(work: Work, ids: Sequence[str]) -> list[Tie]:
    return [Tie(link, current_strength(link, work.now)) for link in live_links(work, ids)]


def _topic_cards(work: Work, topics: Sequence[Topic], ties: Sequence[Tie]) -> list[TopicCard]:
    heat = heats(topics, (tie.link for tie in ties), work.now)
    return [
        TopicCard(
            topic,
            heat[topic.id],
            work.tx.entries.count_up_to(EntryFilter(topics=[topic.id]), MOST_COUNTED),
        )
        for topic in topics
    ]
