"""What waits for a person's judgement."""

from collections.abc import Iterator, Sequence
from itertools import chain, count, islice, takewhile
from typing import NamedTuple

from carryover.browse.cards import Card, Page, cards, filed, here, page_of
from carryover.browse.topics import topics_page
from carryover.entries.context import Work
from carryover.entries.look_alikes import unjudged_pairs
from carryover.entries.promotion import promotion_candidates, reported_candidates, suggested_topic
from carryover.entries.retrieve import described
from carryover.model.filters import EntryFilter, Order
from carryover.model.limits import PAGE_ROWS
from carryover.model.records import Entry
from carryover.model.retrieved import Retrieved

_DECLINED = "declined promotions"


class Queue(NamedTuple):
    stale: Page[Card]
    # Pairs that disagree or of which one may replace the other, the newer first.
    conflicts: Page[list[Card]]
    captures: Page[Card]


class Promotion(NamedTuple):
    # The best wording first.
    copies: list[Card]
    topic: str


def review_queue(work: Work) -> Queue:
    unjudged = chain.from_iterable(_pages(work, here(work)._replace(concern="unjudged"), "changed"))
    pairs = islice(unjudged_pairs(work, unjudged), PAGE_ROWS + 1)
    captured = here(work)._replace(concern="captured", roles=[None])
    return Queue(
        page_of(filed(work, list(islice(_stale(work), PAGE_ROWS + 1)))),
        page_of([cards(work, pair) for pair in pairs]),
        page_of(cards(work, work.tx.entries.find(captured, "changed", PAGE_ROWS + 1))),
    )


def promotions(work: Work) -> list[Promotion]:
    """What checkpoints have found, and any equal texts: a search for each lesson takes too long."""
    topics = [card.topic.id for card in topics_page(work).items]
    found = chain(_reported(work), promotion_candidates(work, topics, search=False))
    suggested, seen = [], set[str]()
    for copies in found:
        ids = {entry.id for entry in copies}
        if seen.isdisjoint(ids) and not all(work.tx.state.get(_DECLINED, one) for one in ids):
            suggested.append(Promotion(cards(work, copies), suggested_topic(work, copies)))
        seen |= ids
    return suggested[:PAGE_ROWS]


def decline(work: Work, copies: Sequence[Entry]) -> None:
    for entry in copies:
        work.tx.state.put(_DECLINED, entry.id, True)


def _reported(work: Work) -> Iterator[list[Entry]]:
    for ids in dict.fromkeys(map(tuple, reported_candidates(work))):
        copies = work.tx.entries.find(EntryFilter(ids=ids, scope="project"))
        projects = {entry.project for entry in copies}
        if len(copies) == len(ids) and work.project_id in (None, *projects):
            yield sorted(copies, key=lambda entry: ids.index(entry.id))


def _stale(work: Work) -> Iterator[Retrieved]:
    """Changed sources come first: those entries are likelier wrong than the merely old."""
    citing = _pages(work, here(work)._replace(concern="citing"), "changed")
    expired = _pages(work, here(work)._replace(expired_by=work.now), "expiring")
    seen = set()
    for entries in chain(citing if work.place.root else (), expired):
        for row in described(work, entries):
            if row.stale and not row.replaced_by and row.entry.id not in seen:
                seen.add(row.entry.id)
                yield row


def _pages(work: Work, where: EntryFilter, order: Order) -> Iterator[list[Entry]]:
    size = 2 * PAGE_ROWS + 2
    return takewhile(bool, (work.tx.entries.find(where, order, size, n) for n in count(0, size)))
