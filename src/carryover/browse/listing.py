"""Searching, or with no question listing the latest."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

from carryover.arguments.base import Arguments
from carryover.arguments.recall import RecallArguments
from carryover.arguments.types import Choice, Name, When, moment
from carryover.browse.cards import PAGE, Card, Page, card_page, cards, trust_of
from carryover.entries.context import Work
from carryover.entries.references import matching_topics, unknown_topic
from carryover.model.filters import EntryFilter
from carryover.model.records import KNOWLEDGE, Entry, Kind, Status
from carryover.model.retrieved import Retrieved
from carryover.verbs.finding import find

_UNDATED = datetime.min.replace(tzinfo=UTC)


class Filters(Arguments):
    kind: Choice[Kind] | None = None
    status: Choice[Status] = "active"
    topic: Name | None = None
    since: When | None = None
    as_of: When | None = None


class Match(NamedTuple):
    card: Card
    strong: bool
    why: str


class Answer(NamedTuple):
    matches: list[Match]
    has_more: bool
    keyword_mode: bool


def here(work: Work) -> EntryFilter:
    """Outside any project a person sees them all, and not only what is global."""
    return work.applying if work.project_id else EntryFilter()


def search(work: Work, query: str, filters: Filters, limit: int = PAGE) -> Answer:
    """Active entries come in the order that an agent would get them."""
    scope: Literal["project", "all"] = "project" if work.project_id else "all"
    where = _where(work, filters)
    asked = filters.model_dump(include={"since", "as_of"}) | {"kind": where.kinds}
    topics = [filters.topic] if filters.topic else []
    given = RecallArguments.read(
        asked | {"query": query, "topics": topics, "scope": scope, "limit": limit}
    )
    if filters.status == "active":
        findings = find(work, given)
        hits: Sequence[Retrieved] = [group.best for group in findings.groups]
        has_more, keyword_mode = findings.has_more, findings.keyword_mode
    else:
        found = work.context.searcher.search(
            work.tx, [given.query], where, limit=limit, effort="fast", now=work.now
        )
        hits, has_more, keyword_mode = found.rows, found.has_more, not found.by_meaning
    shown = cards(work, [hit.entry for hit in hits], trust_of(work, where.as_of))
    matches = [Match(card, hit.strong, hit.why) for card, hit in zip(shown, hits, strict=True)]
    return Answer(matches, has_more, keyword_mode)


def latest(work: Work, filters: Filters, offset: int = 0) -> Page[Card]:
    where = _where(work, filters)
    if where.as_of and where.as_of < work.now:
        where = where._replace(before=where.as_of + timedelta(microseconds=1))
    entries = newest(work, where, offset + PAGE + 1)[offset:]
    return card_page(work, entries, trust_of(work, where.as_of))


def newest(work: Work, where: EntryFilter, limit: int) -> list[Entry]:
    """Asked in parts that are each in an index's order, so that nothing large is sorted."""
    found: dict[str, Entry] = {}
    for part in [where] if where.topics else _indexed_parts(where):
        if len(found) >= limit:
            # Only what is newer than the last place can still take one.
            last = _by_age(found)[limit - 1].at
            part = part._replace(since=max(filter(None, (last, part.since)), default=None))
        found |= {entry.id: entry for entry in work.tx.entries.find(part, "newest", limit)}
    return _by_age(found)[:limit]


def _indexed_parts(where: EntryFilter) -> list[EntryFilter]:
    places = [where]
    if where.with_global:
        own = where._replace(with_global=False)
        places = [own, own._replace(project=None, scope="global")]
    return [place._replace(kinds=[kind]) for place in places for kind in where.kinds or KNOWLEDGE]


def _by_age(entries: dict[str, Entry]) -> list[Entry]:
    return sorted(entries.values(), key=lambda entry: entry.at or _UNDATED, reverse=True)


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
