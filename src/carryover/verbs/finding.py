"""The search behind `recall`: its filters, its scopes and its groups."""

from collections.abc import Mapping
from typing import NamedTuple

from carryover.arguments.recall import RecallArguments
from carryover.arguments.types import moment
from carryover.entries.context import Work
from carryover.entries.ranking import (
    Rivals,
    applicable_first,
    corrections_first,
    without_echoes,
)
from carryover.entries.references import matching_topics, unknown_topic
from carryover.entries.trust import Trust
from carryover.model.filters import EntryFilter
from carryover.model.records import KNOWLEDGE
from carryover.search.searcher import Found, Hit
from carryover.text.freshness import is_historical

_SESSIONS_SHOWN = 3
_HITS_PER_GROUP = 6
_UNDATED_COUNTED = 50
# Hits beyond the limit, to take the places of those that rank lower here or are set apart.
_SPARE_HITS = 3
_SPARE_FOR_INTENT = 50


class Group(NamedTuple):
    """A row's hit, and with `group: topic` the other hits of its topic."""

    best: Hit
    others: list[Hit]


class Findings(NamedTuple):
    groups: list[Group]
    sessions: list[Hit]
    has_more: bool
    undated_skipped: int
    keyword_mode: bool
    trust: Trust
    rivals: Mapping[str, Rivals]
    # What `intent` took out: records of the past for `current`, and the rest for `history`.
    set_apart: list[Hit]


def find(work: Work, given: RecallArguments) -> Findings:
    where = _filter(work, given)
    limit = given.limit * (_HITS_PER_GROUP if given.group == "topic" else 1)
    spare = _SPARE_HITS if given.intent == "any" else _SPARE_FOR_INTENT
    found, trust = _in_scope(work, given, where, limit + spare), Trust(work, where.as_of)
    hits, set_apart = _by_intent(given, applicable_first(trust, without_echoes(found.hits)), limit)
    hits, rivals = corrections_first(work, trust, hits, where)
    groups = _by_topic(hits) if given.group == "topic" else [Group(hit, []) for hit in hits]
    return Findings(
        groups[: given.limit],
        _sessions(work, given, where),
        has_more=found.has_more or len(groups) > given.limit,
        undated_skipped=_undated(work, given, where),
        keyword_mode=found.mode == "keyword",
        trust=trust,
        rivals=rivals,
        set_apart=set_apart,
    )


def _filter(work: Work, given: RecallArguments) -> EntryFilter:
    topics = []
    for name in given.topics:
        if not (matches := matching_topics(work, name)):
            raise unknown_topic(work, name, "topics")
        topics += [topic.id for topic in matches]
    return (work.applying if given.scope == "project" else EntryFilter())._replace(
        kinds=given.kind or KNOWLEDGE,
        topics=topics or None,
        domain=given.domain or None,
        since=moment("since", given.since, work.now),
        as_of=moment("as_of", given.as_of, work.now, end_of_day=True),
    )


def _search(work: Work, given: RecallArguments, where: EntryFilter, limit: int) -> Found:
    phrasings = list(dict.fromkeys([given.query, *given.queries]))
    return work.context.searcher.search(
        work.tx, phrasings, where, limit=limit, effort=given.effort, now=where.as_of or work.now
    )


def _in_scope(work: Work, given: RecallArguments, where: EntryFilter, limit: int) -> Found:
    """With `auto`, another project's strong match follows this one's, and beats its weak ones."""
    has_others = any(project.id != work.project_id for project in work.tx.projects.all())
    if given.scope != "auto" or not work.project_id or not has_others:
        return _search(work, given, where, limit)
    own = _search(work, given, where._replace(project=work.project_id, with_global=True), limit)
    cut = max((place for place, hit in enumerate(own.hits, 1) if hit.strong), default=0)
    if cut >= limit:
        return own
    everywhere = _search(work, _fast(given), where, limit)
    foreign = [
        hit
        for hit in everywhere.hits
        if hit.entry.scope == "project" and hit.entry.project != work.project_id
    ]
    strong, weak = [h for h in foreign if h.strong], [h for h in foreign if not h.strong]
    hits = [*own.hits[:cut], *strong, *own.hits[cut:], *weak]
    return own._replace(hits=hits[:limit], has_more=everywhere.has_more or len(hits) > limit)


def _by_intent(given: RecallArguments, hits: list[Hit], limit: int) -> tuple[list[Hit], list[Hit]]:
    """The hits that fit the intent, and those that would otherwise have been among the best."""
    if given.intent == "any":
        return hits, []
    fits = [is_historical(hit.entry) == (given.intent == "history") for hit in hits]
    kept = [hit for hit, fit in zip(hits, fits, strict=True) if fit]
    return kept, [hit for hit, fit in zip(hits[:limit], fits, strict=False) if not fit]


def _by_topic(hits: list[Hit]) -> list[Group]:
    groups: dict[str, Group] = {}
    for hit in hits:
        group = groups.setdefault(hit.entry.topic or hit.entry.id, Group(hit, []))
        if group.best is not hit:
            group.others.append(hit)
    return list(groups.values())


def _sessions(work: Work, given: RecallArguments, where: EntryFilter) -> list[Hit]:
    """Summaries have no topic or domain. They are left out when kinds or topics are asked for."""
    episodes = where._replace(kinds=["episode"], domain=None)
    if given.kind or given.topics or not work.tx.entries.first(episodes):
        return []
    return _in_scope(work, _fast(given), episodes, _SESSIONS_SHOWN).hits


def _undated(work: Work, given: RecallArguments, where: EntryFilter) -> int:
    """How many matches were left out only because they can't show when they were recorded."""
    undated = where._replace(since=None, as_of=None, undated=True)
    if not (where.since or where.as_of) or not work.tx.entries.first(undated):
        return 0
    return sum(hit.strong for hit in _search(work, _fast(given), undated, _UNDATED_COUNTED).hits)


def _fast(given: RecallArguments) -> RecallArguments:
    return given.model_copy(update={"effort": "fast"})
