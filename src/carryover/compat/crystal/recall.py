"""`crystal_recall` and `crystal_what_do_i_know`."""

from collections.abc import Sequence
from typing import Annotated, Literal, get_args

from pydantic import Field

from carryover.arguments.base import Effects
from carryover.arguments.types import NUMBER, Choice, Name, Query, Several
from carryover.compat.crystal.memories import (
    DEFENCE_HEADER,
    Category,
    CrystalArguments,
    Store,
    kinds_of,
    line,
    memory_of,
    place_of,
    two_blocks,
)
from carryover.compat.looking import Keep, best_matches, shared_terms, stale_note
from carryover.entries.context import Context, Work
from carryover.model.filters import EntryFilter
from carryover.model.heat import current_strength
from carryover.model.records import Entry
from carryover.model.replies import Reply, compact, fitting, instant
from carryover.model.retrieved import STRONG, Retrieved
from carryover.tools import Answer

_Mode = Literal["general", "decision", "project", "people", "workflow", "conversation"]
_Limit = Annotated[int, Field(ge=1, le=20), NUMBER]

_MODES: dict[_Mode, tuple[Sequence[Category], int]] = {
    "general": (get_args(Category), 8),
    "decision": (("decision", "lesson", "rule"), 12),
    "project": (("goal", "workflow", "skill", "decision", "fact"), 12),
    "people": (("person", "decision", "event"), 8),
    "workflow": (("workflow", "skill", "rule", "lesson"), 10),
    "conversation": (("conversation", "event"), 6),
}
# Each memory is sent twice, once in each block.
_ROWS_CHARS = 10_500
_ROW_OVERHEAD = 350
_CONTENT_CHARS = 2_000
_TOP_MEMORIES = 5
_TITLES_IN_SUMMARY = 3
_HIGH_SCORE = 0.8


class _Search(CrystalArguments):
    effects = Effects(read_only=True)

    stores: Several[Choice[Store]] = Field([], description="Only these stores.")
    tags: Several[Name] = Field([], description="Only memories with all of these tags.")


class RecallArguments(_Search):
    """Search saved memories by meaning and by keyword, before you ask the user something they may
    have said or decide something again. Changes nothing. Returns memories, best first; don't guess
    from one whose score is under 0.5, and check one marked possiblyStale before relying on it.
    """

    query: Query = Field(description="A question or a few words.")
    mode: Choice[_Mode] = Field("general", description="A preset of categories and limit.")
    categories: Several[Choice[Category]] = Field([], description="Only these; overrides mode's.")
    limit: _Limit | None = Field(None, description="Default 8, or the mode's.")
    include_associations: bool = Field(True, description="Also linked memories. Default true.")
    include_archived: bool = Field(False, description="Also retired memories and closed goals.")
    channel: Name | None = Field(None, description="Only this channel.")


class SurveyArguments(_Search):
    """Survey what is saved about a subject, of any category and age. Changes nothing. Returns a
    summary, memoryCount and the top five memories. For a precise question, use crystal_recall.
    """

    topic: Query = Field(description="The subject, in a few words.")
    limit: _Limit = Field(8, description="How many memories to count at most. Default 8.")


def recall(context: Context, given: RecallArguments) -> Answer:
    categories, limit = _MODES[given.mode]
    categories, limit = given.categories or categories, given.limit or limit
    where = EntryFilter(kinds=kinds_of(categories), channel=given.channel or None)
    if given.include_archived:
        where = where._replace(statuses=None)
    keep = _keeper(given, categories)
    context.catch_up()
    with context.read() as work:
        hits = best_matches(work, given.query, where, keep, limit).rows
        found: list[tuple[Entry, float, str | None]] = [
            (hit.entry, hit.confidence, None) for hit in hits
        ]
        if given.include_associations:
            found += _associated(work, hits, where, keep)[: limit - len(hits)]
        rows = fitting((_row(work, *each, len(found)) for each in found), _ROWS_CHARS)
    text = _formatted(rows) or "No memory matches. Try other words, or fewer filters."
    reply = {"memories": rows} | compact(leftOut=len(found) - len(rows) or None)
    return two_blocks(f"{DEFENCE_HEADER}\n{text}", reply)


def survey(context: Context, given: SurveyArguments) -> Answer:
    categories = get_args(Category)
    where = EntryFilter(kinds=kinds_of(categories))
    context.catch_up()
    with context.read() as work:
        found = best_matches(work, given.topic, where, _keeper(given, categories), given.limit)
        hits = [hit for hit in found.rows if hit.strong or shared_terms(given.topic, hit.entry)]
        top = hits[:_TOP_MEMORIES]
        rows = fitting(
            (_row(work, h.entry, h.confidence, None, len(top)) for h in top), _ROWS_CHARS
        )
    summary = "; ".join(row["title"] for row in rows[:_TITLES_IN_SUMMARY]) or "Nothing is saved."
    text = f"{DEFENCE_HEADER}\nMemories found: {len(hits)}. {line(summary)}\n\n{_formatted(rows)}"
    reply = {"summary": summary, "memoryCount": len(hits), "topMemories": rows}
    return two_blocks(text.rstrip(), reply)


def _keeper(given: _Search, categories: Sequence[Category]) -> Keep:
    tags = {tag.casefold() for tag in given.tags}

    def keep(entry: Entry) -> bool:
        store, category = place_of(entry)
        in_store = not given.stores or store in given.stores
        return in_store and category in categories and tags <= set(map(str.casefold, entry.tags))

    return keep


def _associated(
    work: Work, hits: list[Retrieved], where: EntryFilter, keep: Keep
) -> list[tuple[Entry, float, str]]:
    """What the strong hits are linked to, scored by the hit and by the link."""
    scores = {hit.entry.id: hit.confidence for hit in hits if hit.strong}
    shown = {hit.entry.id for hit in hits}
    reached = {
        far: (scores[near] * current_strength(link, work.now), link.type)
        for link in work.tx.links.touching(list(scores))
        for near, far in ((link.source, link.target), (link.target, link.source))
        if near in scores and far not in shown
    }
    entries = filter(keep, work.tx.entries.find(where._replace(ids=list(reached))))
    return sorted(((entry, *reached[entry.id]) for entry in entries), key=lambda each: -each[1])


def _row(work: Work, entry: Entry, score: float, relation: str | None, rows: int) -> Reply:
    return (
        memory_of(entry, min(_CONTENT_CHARS, _ROWS_CHARS // rows - _ROW_OVERHEAD))
        | {"tags": list(entry.tags), "score": round(score, 3)}
        | compact(
            relation=relation,
            createdAt=instant(entry.at),
            archived=entry.status != "active",
            possiblyStale=stale_note(work, entry),
        )
    )


def _formatted(rows: list[Reply]) -> str:
    return "\n\n".join(map(_paragraph, rows))


def _paragraph(row: Reply) -> str:
    score = row["score"]
    trust = "high" if score >= _HIGH_SCORE else "medium" if score >= STRONG else "low"
    lines = [
        f"### {row['store'].upper()}: {line(row['title'])} ({trust} confidence)",
        f"> {line(row['content'])}{'…' if 'contentChars' in row else ''}",
        f"Tags: {line(', '.join(row['tags'])) or 'none'} | Strength: {line(row['strength'])}"
        f" | Confidence: {line(row['confidence'])}",
    ]
    if "possiblyStale" in row:
        lines.append(f"Possibly out of date. {line(row['possiblyStale'])}")
    return "\n".join(lines)
