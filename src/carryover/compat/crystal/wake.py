"""`crystal_wake`."""

from datetime import timedelta

from pydantic import Field

from carryover.arguments.base import Effects
from carryover.arguments.schema import rare
from carryover.arguments.types import Name
from carryover.compat.crystal import memories
from carryover.compat.crystal.memories import DEFENCE_HEADER, CrystalArguments, line
from carryover.compat.declare import INTEGER, STRING, array_of, object_of
from carryover.memory import Memory
from carryover.model.filters import EntryFilter, Order
from carryover.model.records import Entry
from carryover.model.replies import Reply, compact, fitting, size_of
from carryover.tools import Answer

_RECENT = timedelta(days=7)
# The briefing and each title are sent twice, once in each block.
_BRIEFING_CHARS = 3_000
_LIST_CHARS = 4_000
_CONTENT_CHARS = 200
_MOST_LISTED = 60

_MEMORIES = array_of(object_of({"title": STRING, "memoryId": STRING}))
OUTPUT_SCHEMA = object_of(
    {"briefing": STRING, "openGoals": _MEMORIES, "recentDecisions": _MEMORIES},
    openGoalsLeftOut=INTEGER,
    recentDecisionsLeftOut=INTEGER,
)


class WakeArguments(CrystalArguments):
    """Get the briefing for a new session: call it before any real work. Returns briefing,
    openGoals and recentDecisions (the last 7 days), each with title and memoryId; the lists are
    empty when nothing is saved. Changes nothing. For a particular subject, use crystal_recall.
    """

    effects = Effects(read_only=True)

    channel: Name | None = Field(
        None, description="Only this channel, such as claude-code or telegram. Default: all."
    )
    agent_id: Name | None = rare("Which agent you are. Your own goals come first.")


def wake(memory: Memory, given: WakeArguments) -> Answer:
    records = memory.records
    here = records.caller().applying._replace(channel=given.channel or None)
    goals, more_goals = _listed(memory, here._replace(kinds=["goal"]), "due", given.agent_id)
    recent = here._replace(kinds=["decision"], since=memory.now() - _RECENT)
    decisions, more_decisions = _listed(memory, recent, "newest")
    briefing = "\n".join(
        [
            DEFENCE_HEADER,
            "## Memory Wake Briefing",
            f"Channel: {line(here.channel or 'all')}",
            f"Total memories: {records.count(here)}\n",
            memories.defused(records.briefing(_BRIEFING_CHARS, "crystal_recall", here.channel)),
            f"\n{len(goals + decisions)} memories surfaced | crystal_recall searches the rest.",
        ]
    )
    reply = {"briefing": briefing, "openGoals": goals, "recentDecisions": decisions} | compact(
        openGoalsLeftOut=more_goals or None, recentDecisionsLeftOut=more_decisions or None
    )
    parts = [
        f"Briefing: {briefing}",
        _bullets("Open goals", goals, more_goals),
        _bullets("Recent decisions", decisions, more_decisions),
    ]
    return memories.two_blocks("\n\n".join(parts), reply)._replace(structured=reply)


def _listed(
    memory: Memory, where: EntryFilter, order: Order, agent: str | None = None
) -> tuple[list[Reply], int]:
    """The rows, and how many more there are. Details give way before any row does."""

    def keep(entry: Entry) -> bool:
        is_planned = entry.kind == "decision" and memories.place_of(entry)[0] == "prospective"
        return entry.kind in (where.kinds or ()) and not is_planned

    found = memory.records.listed(where, order, _MOST_LISTED, keep)
    more = memory.records.count(where) - len(found) if len(found) == _MOST_LISTED else 0
    found.sort(key=lambda row: bool(agent) and row.entry.by != agent and not row.older)
    rows = [memories.memory_of(row, _CONTENT_CHARS) for row in found]
    if size_of(rows) > _LIST_CHARS:
        rows = fitting(map(memories.headline, found), _LIST_CHARS)
    return rows, more + len(found) - len(rows)


def _bullets(heading: str, rows: list[Reply], left_out: int) -> str:
    lines = [
        f"- {line(row['title'])}" + (f" ({row['warning']})" if "warning" in row else "")
        for row in rows
    ]
    more = [f"({left_out} more: search them with crystal_recall.)"] if left_out else []
    return "\n".join([heading, *(lines or ["- none"]), *more])
