"""What waits for a person's judgement."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, count, islice, takewhile
from typing import Generic, NamedTuple, TypeVar

from carryover.browse.cards import Card, cards, filed, here
from carryover.entries.context import Work
from carryover.entries.look_alikes import unjudged_pairs
from carryover.entries.promotion import promotion_candidates, reported_candidates, suggested_topic
from carryover.entries.retrieve import described
from carryover.model.filters import Concern, EntryFilter, Order
from carryover.model.limits import MOST_COUNTED, PAGE_ROWS
from carryover.model.records import Entry
from carryover.model.retrieved import Retrieved

_Found = TypeVar("_Found")
_Item = TypeVar("_Item")

_DECLINED = "declined promotions"
_PAIRED: tuple[Concern, ...] = ("disputed", "unjudged")


class Promotion(NamedTuple):
    # The best wording first.
    copies: list[Card]
    topic: str


class Waiting(NamedTuple, Generic[_Item]):
    # The first of them.
    items: list[_Item]
    # Counted no further than `MOST_COUNTED`.
    total: int


class Queue(NamedTuple):
    stale: Waiting[Card]
    # Pairs that disagree or of which one may replace the other, the newer first.
    conflicts: Waiting[list[Card]]
    captures: Waiting[Card]
    promotions: Waiting[Promotion]


def review_queue(work: Work, limit: int) -> Queue:
    def waiting(found: Iterable[_Found], item: Callable[[_Found], _Item]) -> Waiting[_Item]:
        counted = list(islice(found, MOST_COUNTED))
        return Waiting([item(one) for one in counted[:limit]], len(counted))

    def promotion(copies: list[Entry]) -> Promotion:
        return Promotion(cards(work, copies), suggested_topic(work, copies))

    paired = (_changed(work, here(work)._replace(concern=each)) for each in _PAIRED)
    captured = here(work)._replace(concern="captured", roles=[None], pinned=False)
    return Queue(
        waiting(_stale(work), lambda row: filed(work, [row])[0]),
        waiting(unjudged_pairs(work, chain(*paired)), partial(cards, work)),
        waiting(_changed(work, captured), lambda entry: cards(work, [entry])[0]),
        waiting(_promotions(work), promotion),
    )


def decline(work: Work, copies: Sequence[Entry], is_declined: bool) -> None:
    for entry in copies:
        work.tx.state.put(_DECLINED, entry.id, is_declined)


def _promotions(work: Work) -> Iterator[list[Entry]]:
    """What checkpoints have found, and any equal texts: a search for each lesson takes too long."""
    topics, project = work.tx.topics, work.project_id
    lately = topics.within(project, PAGE_ROWS) if project else topics.all(PAGE_ROWS)
    found = promotion_candidates(work, [topic.id for topic in lately], search=False, most=None)
    seen = set[str]()
    for copies in chain(_reported(work), found):
        ids = {entry.id for entry in copies}
        if seen.isdisjoint(ids) and not all(work.tx.state.get(_DECLINED, one) for one in ids):
            yield copies
        seen |= ids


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


def _changed(work: Work, where: EntryFilter) -> Iterator[Entry]:
    """The last changed first."""
    return chain.from_iterable(_pages(work, where, "changed"))


def _pages(work: Work, where: EntryFilter, order: Order) -> Iterator[list[Entry]]:
    size = MOST_COUNTED
    return takewhile(bool, (work.tx.entries.find(where, order, size, n) for n in count(0, size)))
