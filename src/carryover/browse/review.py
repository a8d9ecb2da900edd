"""What waits for a person's judgement."""

from collections.abc import Iterator, Sequence
from itertools import chain, count, islice
from typing import NamedTuple

from carryover.browse.cards import (
    PAGE,
    Card,
    Page,
    card_page,
    cards,
    page_of,
    trust_of,
)
from carryover.browse.listing import here
from carryover.browse.topics import hot_topics
from carryover.entries.conflicts import conflicting_pairs
from carryover.entries.context import Work
from carryover.entries.promotion import promotion_candidates, suggested_topic
from carryover.entries.trust import Trust
from carryover.model.filters import EntryFilter, Order
from carryover.model.records import Entry
from carryover.verbs.checkpoint import reported_candidates

_DECLINED = "declined promotions"


class Queue(NamedTuple):
    stale: Page[Card]
    # The newer of each pair first.
    conflicts: Page[list[Card]]
    captures: Page[Card]


class Promotion(NamedTuple):
    # The best wording first.
    copies: list[Card]
    topic: str


def review_queue(work: Work) -> Queue:
    trust = trust_of(work)
    disputed = _paged(work, here(work)._replace(concern="disputed"), "changed")
    pairs = page_of(list(islice(conflicting_pairs(work, disputed), PAGE + 1)))
    captured = work.tx.entries.find(
        here(work)._replace(concern="captured", roles=[None]), "changed", PAGE + 1
    )
    return Queue(
        card_page(work, list(islice(_stale(work, trust), PAGE + 1)), trust),
        Page([cards(work, pair, trust) for pair in pairs.items], pairs.has_more),
        card_page(work, captured, trust),
    )


def promotions(work: Work) -> list[Promotion]:
    """What checkpoints have found, and any equal texts: a search for each lesson takes too long."""
    topics = [card.topic.id for card in hot_topics(work)]
    found = chain(_reported(work), promotion_candidates(work, topics, search=False))
    offered, seen = [], set[str]()
    for copies in found:
        ids = {entry.id for entry in copies}
        if seen.isdisjoint(ids) and not all(work.tx.state.get(_DECLINED, one) for one in ids):
            offered.append(Promotion(cards(work, copies), suggested_topic(work, copies)))
        seen |= ids
    return offered[:PAGE]


def decline_promotion(work: Work, copies: Sequence[Entry]) -> None:
    """It is offered again only if the lesson turns up in yet another entry."""
    for entry in copies:
        work.tx.state.put(_DECLINED, entry.id, True)


def _reported(work: Work) -> Iterator[list[Entry]]:
    for ids in dict.fromkeys(map(tuple, reported_candidates(work))):
        copies = work.tx.entries.find(EntryFilter(ids=ids, scope="project"))
        projects = {entry.project for entry in copies}
        if len(copies) == len(ids) and work.project_id in (None, *projects):
            yield sorted(copies, key=lambda entry: ids.index(entry.id))


def _stale(work: Work, trust: Trust) -> Iterator[Entry]:
    """Changed sources come first: those entries are likelier wrong than the merely old."""
    citing = _paged(work, here(work)._replace(concern="citing"), "changed")
    expired = _paged(work, here(work)._replace(expired_by=work.now), "expiring")
    seen = set()
    for entry in chain(citing if work.place.root else (), expired):
        if entry.id not in seen and trust.staleness(entry) and not trust.is_replaced(entry):
            seen.add(entry.id)
            yield entry


def _paged(work: Work, where: EntryFilter, order: Order) -> Iterator[Entry]:
    size = 2 * PAGE + 2
    for offset in count(0, size):
        entries = work.tx.entries.find(where, order, size, offset)
        yield from entries
        if len(entries) < size:
            return
