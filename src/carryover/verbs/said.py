"""What was said in conversations, as `recall` gives it beside the memories."""

from collections.abc import Sequence

from carryover.arguments.recall import RecallArguments
from carryover.entries import retrieve
from carryover.entries.context import Work
from carryover.model.filters import EntryFilter
from carryover.model.ids import short_id
from carryover.model.replies import Reply, compact, day
from carryover.model.retrieved import Retrieved
from carryover.verbs.excerpts import excerpt

# For the user, and as many for the others. Beside a memory that answers, a few strong ones will do.
_MOST, _BESIDE_AN_ANSWER = 5, 2
_BEST_CHARS, _OTHER_CHARS = 500, 300
_SURE_MEMORY = 0.75
# A turn is too long for the signs of a near miss, and is judged by how it bears on the question.
# Turns are many, and share words with any question, so the bar is high.
_SURE_TURN = 0.97
# In log odds, below the speaker's best.
_FAR_BEHIND = 4
# A question in other words may seem not to bear, so only what is low on both is left out.
_LEAST_BEARING, _LEAST_SIMILARITY = 0.1, 0.2


def said(
    work: Work, given: RecallArguments, where: EntryFilter, memories: Sequence[Retrieved]
) -> list[Reply]:
    """The user's words first. Agents say far more, and in one search would drown them."""
    # A conversation that was held outside any project is stored as global.
    turns = where._replace(kinds=["turn"], with_global=False)
    if "turn" in given.kind or not work.tx.entries.count_up_to(turns, 1):
        return []
    answers = [memory.entry for memory in memories if memory.confidence >= _SURE_MEMORY]
    quoted = {source for entry in answers for source in entry.derived_from}
    most = min(given.limit, _BESIDE_AN_ANSWER if answers else _MOST)
    users = _search(work, given, turns._replace(by="user"), most)
    others = [hit for hit in _search(work, given, turns, 3 * most) if hit.entry.by != "user"]
    return [
        _row(hit, given.query, _OTHER_CHARS if place else _BEST_CHARS)
        for hits in (users, others[:most])
        for place, hit in enumerate(hits)
        if hit.score >= hits[0].score - _FAR_BEHIND
        and (hit.bearing >= _SURE_TURN if answers else _is_related(hit))
        and hit.entry.id not in quoted
    ]


def _search(work: Work, given: RecallArguments, where: EntryFilter, limit: int) -> list[Retrieved]:
    """The reranker would double a recall's time, and finds no more among turns."""
    phrasings = [given.query, *given.queries]
    return retrieve.search(work, phrasings, where, limit, effort="fast", git_seconds=0).rows


def _is_related(hit: Retrieved) -> bool:
    return hit.bearing >= _LEAST_BEARING or (hit.similarity or 0) >= _LEAST_SIMILARITY


def _row(hit: Retrieved, query: str, room: int) -> Reply:
    entry, content = hit.entry, excerpt(hit, query, room)
    return compact(
        entry_id=short_id(entry.id),
        content=content,
        content_chars=len(entry.content) if content != entry.content else None,
        by=entry.by,
        added=day(entry.at),
        match="strong" if hit.bearing >= _SURE_TURN else "weak",
    )
