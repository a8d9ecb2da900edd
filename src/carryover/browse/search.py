"""What `recall` found, made ready for a reader, and the lists that `recall` doesn't give."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from pydantic import Field

from carryover.arguments.base import Arguments
from carryover.arguments.types import Choice, Name, Query, Several, When, moment
from carryover.browse.cards import Card, Page, cards, filed, here, page_of
from carryover.entries import retrieve
from carryover.entries.context import Work
from carryover.entries.references import entry_with_id, matching_topics, unknown_topic
from carryover.model.filters import EVERY_ENTRY, EntryFilter
from carryover.model.limits import PAGE_ROWS
from carryover.model.records import KNOWLEDGE, Kind, Status
from carryover.search.text import index_terms, query_terms

_READ_CHARS = 1_500


class Filters(Arguments):
    """`recall`'s, and the status, since it finds only what is active."""

    query: Query | None = None
    kind: Several[Choice[Kind]] = Field([])
    status: Choice[Status] = "active"
    topics: Several[Name] = Field([])
    since: When | None = None
    as_of: When | None = None


class Match(NamedTuple):
    card: Card
    # The entry's text, or the part of it that matched.
    text: str
    strong: bool
    # The words of the title and the text that the question has too, as they are written there.
    words: list[str]


def matches(
    work: Work, rows: Sequence[Mapping[str, Any]], query: str, as_of: datetime | None
) -> list[Match]:
    """For rows of a reply, in their order."""
    named = {e.id: row for row in rows if (e := entry_with_id(work, row["entry_id"]))}
    entries = work.tx.entries.find(EVERY_ENTRY._replace(ids=list(named), as_of=as_of))
    found = {card.entry.id: card for card in cards(work, entries, as_of)}
    return [
        _match(found[one], row.get("content") or row["last_known"], row["match"] == "strong", query)
        for one, row in named.items()
        if one in found
    ]


def search(work: Work, filters: Filters, limit: int) -> Page[Match]:
    query = filters.query or ""
    found = retrieve.search(work, [query], _where(work, filters), limit)
    rows = [
        _match(card, card.entry.content[:_READ_CHARS], card.found.strong, query)
        for card in filed(work, found.rows)
    ]
    return Page(rows, found.has_more)


def latest(work: Work, filters: Filters, offset: int) -> Page[Card]:
    where = _where(work, filters)
    if where.as_of:
        where = where._replace(before=min(where.as_of, work.now) + timedelta(microseconds=1))
    entries = work.tx.entries.latest(where, PAGE_ROWS + 1, offset)
    return page_of(cards(work, entries, where.as_of))


def _match(card: Card, text: str, strong: bool, query: str) -> Match:
    asked = set(query_terms(query))
    written = dict.fromkeys(re.findall(r"\w+", f"{card.entry.title or ''} {text}"))
    return Match(card, text, strong, [w for w in written if asked.intersection(index_terms(w))])


def _where(work: Work, filters: Filters) -> EntryFilter:
    topics = []
    for name in filters.topics:
        if not (named := matching_topics(work, name)):
            raise unknown_topic(work, name, "topics")
        topics += [topic.id for topic in named]
    return here(work)._replace(
        kinds=filters.kind or KNOWLEDGE,
        statuses=[filters.status],
        topics=topics or None,
        since=moment("since", filters.since, work.now),
        as_of=moment("as_of", filters.as_of, work.now, end_of_day=True),
    )
