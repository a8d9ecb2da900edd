"""Searching, or with no question listing the latest."""

from datetime import timedelta
from typing import NamedTuple

from carryover.arguments.base import Arguments
from carryover.arguments.types import Choice, Name, Query, When, moment
from carryover.browse.cards import Card, Page, cards, filed, here, page_of
from carryover.entries import retrieve
from carryover.entries.context import Work
from carryover.entries.references import matching_topics, unknown_topic
from carryover.model.filters import EntryFilter
from carryover.model.limits import PAGE_ROWS
from carryover.model.records import KNOWLEDGE, Kind, Status


class Filters(Arguments):
    query: Query | None = None
    kind: Choice[Kind] | None = None
    status: Choice[Status] = "active"
    topic: Name | None = None
    since: When | None = None
    as_of: When | None = None


class Listing(NamedTuple):
    page: Page[Card]
    by_meaning: bool = False


def listing(work: Work, filters: Filters, limit: int, offset: int) -> Listing:
    """A search gives its first `limit` rows, and the latest come a page at a time."""
    where = _where(work, filters)
    if filters.query:
        found = retrieve.search(work, [filters.query], where, limit)
        return Listing(Page(filed(work, found.rows), found.has_more), found.by_meaning)
    if where.as_of:
        saved = where._replace(before=min(where.as_of, work.now) + timedelta(microseconds=1))
        entries = work.tx.entries.find(saved, "newest", PAGE_ROWS + 1, offset)
    else:
        entries = work.tx.entries.latest(where, PAGE_ROWS + 1, offset)
    return Listing(page_of(cards(work, entries, where.as_of)))


def _where(work: Work, filters: Filters) -> EntryFilter:
    topics = matching_topics(work, filters.topic) if filters.topic else None
    if filters.topic and not topics:
        raise unknown_topic(work, filters.topic, "topic")
    return here(work)._replace(
        kinds=[filters.kind] if filters.kind else KNOWLEDGE,
        statuses=[filters.status],
        topics=[topic.id for topic in topics] if topics else None,
        since=moment("since", filters.since, work.now),
        as_of=moment("as_of", filters.as_of, work.now, end_of_day=True),
    )
