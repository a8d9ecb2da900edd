"""The searches behind `recall`: its filters, its scope and its groups."""

from datetime import datetime
from typing import NamedTuple

from carryover.arguments.recall import RecallArguments
from carryover.arguments.types import moment
from carryover.entries import retrieve
from carryover.entries.context import Work
from carryover.entries.references import matching_topics, unknown_topic
from carryover.model.filters import EntryFilter
from carryover.model.records import KNOWLEDGE
from carryover.model.replies import Reply
from carryover.model.retrieved import Retrieved
from carryover.text.freshness import is_historical
from carryover.verbs.said import said

_SESSIONS_SHOWN = 3
_ROWS_PER_GROUP = 6
# Rows beyond the limit, to take the places of those that `intent` sets apart.
_SPARE_FOR_INTENT = 50


class Group(NamedTuple):
    """A row, and with `group: topic` the other matches of its topic."""

    best: Retrieved
    others: list[Retrieved]


class Findings(NamedTuple):
    groups: list[Group]
    sessions: list[Retrieved]
    said: list[Reply]
    has_more: bool
    undated_skipped: int
    # How many strong matches other projects have.
    elsewhere: int
    keyword_mode: bool
    # The time that the rows were judged for.
    now: datetime
    # What `intent` took out: records of the past for `current`, and the rest for `history`.
    set_apart: list[Retrieved]
    commits: list[Retrieved]


def find(work: Work, given: RecallArguments) -> Findings:
    where, phrasings = _filter(work, given), [given.query, *given.queries]
    limit = given.limit * (_ROWS_PER_GROUP if given.group == "topic" else 1)
    spare = 0 if given.intent == "any" else _SPARE_FOR_INTENT
    found = retrieve.search(work, phrasings, where, limit + spare, effort=given.effort)
    rows, set_apart = _by_intent(given, found.rows, limit)
    groups = _by_topic(rows) if given.group == "topic" else [Group(row, []) for row in rows]
    return Findings(
        groups[: given.limit],
        _sessions(work, given, where),
        said(work, given, where, rows[: given.limit]),
        has_more=found.has_more or len(groups) > given.limit,
        undated_skipped=_undated(work, phrasings, where),
        elsewhere=_elsewhere(work, phrasings, where) if given.scope == "auto" else 0,
        keyword_mode=not found.by_meaning,
        now=min(where.as_of or work.now, work.now),
        set_apart=set_apart,
        commits=list(found.commits) if given.intent != "current" else [],
    )


def _filter(work: Work, given: RecallArguments) -> EntryFilter:
    topics = []
    for name in given.topics:
        if not (matches := matching_topics(work, name)):
            raise unknown_topic(work, name, "topics")
        topics += [topic.id for topic in matches]
    return (EntryFilter() if given.scope == "all" else work.applying)._replace(
        kinds=given.kind or KNOWLEDGE,
        topics=topics or None,
        domain=given.domain or None,
        since=moment("since", given.since, work.now),
        as_of=moment("as_of", given.as_of, work.now, end_of_day=True),
    )


def _by_intent(
    given: RecallArguments, rows: list[Retrieved], limit: int
) -> tuple[list[Retrieved], list[Retrieved]]:
    """The rows that fit the intent, and those that would otherwise have been among the best."""
    if given.intent == "any":
        return rows, []
    fits = [is_historical(row.entry) == (given.intent == "history") for row in rows]
    kept = [row for row, fit in zip(rows, fits, strict=True) if fit]
    return kept, [row for row, fit in zip(rows[:limit], fits, strict=False) if not fit]


def _by_topic(rows: list[Retrieved]) -> list[Group]:
    groups: dict[str, Group] = {}
    for row in rows:
        group = groups.setdefault(row.entry.topic or row.entry.id, Group(row, []))
        if group.best is not row:
            group.others.append(row)
    return list(groups.values())


def _sessions(work: Work, given: RecallArguments, where: EntryFilter) -> list[Retrieved]:
    """Summaries have no topic or domain. They are left out when kinds or topics are asked for."""
    episodes = where._replace(kinds=["episode"], domain=None)
    if given.kind or given.topics or not work.tx.entries.count_up_to(episodes, 1):
        return []
    phrasings = [given.query, *given.queries]
    return retrieve.search(work, phrasings, episodes, _SESSIONS_SHOWN, effort="fast").rows


def _undated(work: Work, phrasings: list[str], where: EntryFilter) -> int:
    """How many matches were left out only because they can't show when they were recorded."""
    undated = where._replace(since=None, as_of=None, undated=True)
    if not (where.since or where.as_of) or not work.tx.entries.first(undated):
        return 0
    return retrieve.count_strong(work, phrasings, undated)


def _elsewhere(work: Work, phrasings: list[str], where: EntryFilter) -> int:
    here = (*([work.place.stored.id] if work.place.stored else []), *work.place.parents)
    others = where._replace(project=None, with_global=False, outside=here, scope="project")
    if all(project.id in here for project in work.tx.projects.all()):
        return 0
    return retrieve.count_strong(work, phrasings, others)
