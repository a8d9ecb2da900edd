"""`crystal_recall` and `crystal_what_do_i_know`."""

from collections.abc import Sequence
from typing import Annotated, Literal, get_args

from pydantic import Field

from carryover.arguments.base import Effects
from carryover.arguments.types import NUMBER, Choice, Name, Query, Several
from carryover.compat.crystal import memories
from carryover.compat.crystal.memories import DEFENCE_HEADER, Category, Store, line, place_of
from carryover.compat.crystal.scopes import InProject, channels_seen_from, in_project
from carryover.memory import Memory
from carryover.model.errors import InvalidArgument
from carryover.model.filters import EntryFilter
from carryover.model.records import Entry
from carryover.model.replies import Reply, compact, fitting
from carryover.model.retrieved import STRONG, Retrieved
from carryover.tools import Answer

_Mode = Literal["general", "decision", "project", "people", "workflow", "conversation"]
_Limit = Annotated[int, Field(ge=1, le=20), NUMBER]

# The categories that each favours, and its limit.
_MODES: dict[_Mode, tuple[Sequence[Category], int]] = {
    "general": ((), 8),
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


class _Search(InProject):
    effects = Effects(read_only=True)

    stores: Several[Choice[Store]] = Field([], description="Only these stores.")
    tags: Several[Name] = Field([], description="Only memories with all of these tags.")
    channel: Name | None = Field(None, description="Yours. Other channels' memories stay hidden.")
    agent_id: Name | None = Field(None, description="Yours. What you saved comes first.")
    session_key: Name | None = Field(None, description="This conversation's memories come first.")


class RecallArguments(_Search):
    """Search saved memories by meaning and by keyword, before you ask the user something they may
    have said or decide something again. Changes nothing. Returns memories, best first; don't guess
    from one whose score is under 0.5, and check one with possiblyStale or a warning before relying
    on it. With repoSlug or projectId, other projects' memories are left out.
    """

    query: Query = Field(description="A question or a few words.")
    mode: Choice[_Mode] = Field("general", description="Which categories come first.")
    categories: Several[Choice[Category]] = Field([], description="Only these categories.")
    limit: _Limit | None = Field(None, description="Default 8, or the mode's.")
    include_associations: bool = Field(True, description="Also linked memories. Default true.")
    include_archived: bool = Field(False, description="Also retired memories and closed goals.")
    scope_to_session: bool = Field(False, description="Nothing of another conversation.")


class SurveyArguments(_Search):
    """Survey what is saved about a subject, of any category and age. Changes nothing. Returns a
    summary, memoryCount and the top five memories. For a precise question, use crystal_recall.
    """

    topic: Query = Field(description="The subject, in a few words.")
    limit: _Limit = Field(8, description="How many memories to count at most. Default 8.")


def recall(memory: Memory, given: RecallArguments) -> Answer:
    found = _found(memory, given)
    rows = _rows(found)
    text = _formatted(rows) or "No memory matches. Try other words, or fewer filters."
    reply = {"memories": rows} | compact(leftOut=len(found) - len(rows) or None)
    return memories.two_blocks(f"{DEFENCE_HEADER}\n{text}", reply)


def survey(memory: Memory, given: SurveyArguments) -> Answer:
    shared = given.model_dump(by_alias=True, exclude={"topic"})
    asked = RecallArguments.read(shared | {"query": given.topic, "includeAssociations": False})
    matches = _found(memory, asked)
    found = [row for row in matches if row.strong or memory.records.terms(given.topic, row.entry)]
    rows = _rows(found[:_TOP_MEMORIES])
    summary = "; ".join(row["title"] for row in rows[:_TITLES_IN_SUMMARY]) or "Nothing is saved."
    text = f"{DEFENCE_HEADER}\nMemories found: {len(found)}. {line(summary)}\n\n{_formatted(rows)}"
    reply = {"summary": summary, "memoryCount": len(found), "topMemories": rows}
    return memories.two_blocks(text.rstrip(), reply)


def _found(memory: Memory, given: RecallArguments) -> list[Retrieved]:
    if given.scope_to_session and not given.session_key:
        raise InvalidArgument("scopeToSession needs a sessionKey.")
    records = in_project(memory, given)[0].records
    categories, (favoured, limit) = given.categories or get_args(Category), _MODES[given.mode]
    where = (records.caller().applying if given.project_names() else EntryFilter())._replace(
        kinds=memories.kinds_of(categories), statuses=None if given.include_archived else ["active"]
    )
    channels, tags = channels_seen_from(given.channel), set(map(str.casefold, given.tags))
    session = records.session(given.session_key) if given.session_key else None

    def keep(entry: Entry) -> bool:
        store, category = place_of(entry)
        is_wanted = category in categories and store in (given.stores or [store])
        is_tagged = tags.issubset(map(str.casefold, entry.tags))
        is_near = not given.scope_to_session or entry.session in (None, session and session.id)
        return is_wanted and is_tagged and is_near and entry.channel in channels

    def favour(entry: Entry) -> int:
        is_own = bool(given.agent_id) and entry.by == given.agent_id
        is_near = session is not None and entry.session == session.id
        return (place_of(entry)[1] in favoured) + is_own + is_near

    def rank(rows: list[Retrieved]) -> list[Retrieved]:
        """Favour decides among the strong matches, and among the weak that share a word."""
        ranked = sorted(
            rows,
            key=lambda row: (row.strong, _is_match(memory, given, row) and favour(row.entry)),
            reverse=True,
        )
        return records.with_linked(ranked, where, keep) if given.include_associations else ranked

    return records.search([given.query], where, given.limit or limit, keep=keep, rank=rank).rows


def _is_match(memory: Memory, given: RecallArguments, row: Retrieved) -> bool:
    return row.strong or bool(memory.records.terms(given.query, row.entry))


def _rows(found: list[Retrieved]) -> list[Reply]:
    room = min(_CONTENT_CHARS, _ROWS_CHARS // (len(found) or 1) - _ROW_OVERHEAD)
    rows = (
        memories.memory_of(row, room)
        | {"tags": list(row.entry.tags), "score": round(row.confidence, 3)}
        | compact(relation=row.link)
        for row in found
    )
    return fitting(rows, _ROWS_CHARS)


def _formatted(rows: list[Reply]) -> str:
    return "\n\n".join(map(_paragraph, rows))


def _paragraph(row: Reply) -> str:
    trust = "high" if row["score"] >= _HIGH_SCORE else "medium" if row["score"] >= STRONG else "low"
    lines = [
        f"### {row['store'].upper()}: {line(row['title'])} ({trust} confidence)",
        f"> {line(row['content'])}{'…' if 'contentChars' in row else ''}",
        f"Tags: {line(', '.join(row['tags'])) or 'none'} | Strength: {line(row['strength'])}"
        f" | Confidence: {line(row['confidence'])} | Saved: {row.get('createdAt', 'undated')}",
        f"Possibly out of date. {line(row['possiblyStale'])}" if "possiblyStale" in row else "",
        f"Warning: {row['warning']}" if "warning" in row else "",
    ]
    return "\n".join(filter(None, lines))
