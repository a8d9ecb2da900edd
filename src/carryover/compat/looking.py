"""Finding entries by fields that only another system has, which the store can't filter on."""

from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import Any

from carryover.entries import retrieve
from carryover.entries.context import Work
from carryover.entries.trust import Trust
from carryover.model.filters import EntryFilter, Order
from carryover.model.records import Entry, Session, Topic
from carryover.model.retrieved import Results
from carryover.search.text import index_terms, query_terms

Keep = Callable[[Entry], bool]

_PAGE = 500


def own_fields(record: Entry | Session | Topic, system: str) -> dict[str, Any]:
    """What a system's tools or its importer kept in a record's metadata."""
    fields = record.metadata.get(system)
    return dict(fields) if isinstance(fields, Mapping) else {}


def best_matches(work: Work, query: str, where: EntryFilter, keep: Keep, limit: int) -> Results:
    return retrieve.search(work, [query], where, limit, keep=keep)


def listed(work: Work, where: EntryFilter, order: Order, keep: Keep, limit: int) -> list[Entry]:
    return [row.entry for row in retrieve.listed(work, where, order, limit, keep=keep)]


def shared_terms(query: str, entry: Entry, topic_name: str = "") -> int:
    """How many of a query's terms an entry holds."""
    held = " ".join([entry.content, entry.title or "", *entry.tags, *entry.entities, topic_name])
    return len(set(query_terms(query)).intersection(index_terms(held)))


def stale_note(work: Work, entry: Entry) -> str | None:
    """What to check before relying on an entry that may be out of date."""
    stale = Trust(work).staleness(entry) if entry.status == "active" else None
    return stale.next_step if stale else None


def in_order(work: Work, where: EntryFilter, order: Order) -> Iterator[Entry]:
    for offset in count(0, _PAGE):
        page = work.tx.entries.find(where, order, _PAGE, offset)
        yield from page
        if len(page) < _PAGE:
            return
