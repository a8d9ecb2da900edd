"""`crystal_wake`."""

from pydantic import Field

from carryover.arguments.base import Effects
from carryover.arguments.types import Name
from carryover.briefing.wake import RECENT, briefing
from carryover.compat.crystal.memories import (
    DEFENCE_HEADER,
    CrystalArguments,
    defused,
    headline,
    line,
    memory_of,
    two_blocks,
)
from carryover.compat.declaring import INTEGER, STRING, array_of, object_of
from carryover.entries.context import Context, Work
from carryover.model.filters import EntryFilter, Order
from carryover.model.replies import Reply, compact, fitting, instant, size_of
from carryover.tools import Answer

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


def wake(context: Context, given: WakeArguments) -> Answer:
    with context.read() as work:
        here = work.applying._replace(channel=given.channel or None)
        goals, more_goals = _listed(work, here._replace(kinds=["goal"]), "due")
        recent = here._replace(kinds=["decision"], since=work.now - RECENT)
        decisions, more_decisions = _listed(work, recent, "newest")
        overview = _overview(work, here, len(goals) + len(decisions))
    reply = {"briefing": overview, "openGoals": goals, "recentDecisions": decisions}
    reply |= compact(
        openGoalsLeftOut=more_goals or None, recentDecisionsLeftOut=more_decisions or None
    )
    parts = [
        f"Briefing: {overview}",
        _bullets("Open goals", goals, more_goals),
        _bullets("Recent decisions", decisions, more_decisions),
    ]
    return two_blocks("\n\n".join(parts), reply)._replace(structured=reply)


def _listed(work: Work, where: EntryFilter, order: Order) -> tuple[list[Reply], int]:
    """The rows, and how many more there are. Details give way before any row does."""
    entries = work.tx.entries.find(where, order, _MOST_LISTED)
    rows = [
        memory_of(entry, _CONTENT_CHARS) | compact(createdAt=instant(entry.at)) for entry in entries
    ]
    if size_of(rows) > _LIST_CHARS:
        rows = fitting(map(headline, entries), _LIST_CHARS)
    return rows, work.tx.entries.count(where) - len(rows)


def _overview(work: Work, here: EntryFilter, surfaced: int) -> str:
    return "\n".join(
        [
            DEFENCE_HEADER,
            "## Memory Wake Briefing",
            f"Channel: {line(here.channel or 'all')}",
            f"Total memories: {work.tx.entries.count(here)}",
            "",
            defused(
                briefing(work, _BRIEFING_CHARS, here.channel, search_with="crystal_recall").text
            ),
            "",
            f"{surfaced} memories surfaced | crystal_recall searches the rest.",
        ]
    )


def _bullets(heading: str, rows: list[Reply], left_out: int) -> str:
    lines = [f"- {line(row['title'])}" for row in rows] or ["- none"]
    more = [f"({left_out} more: search them with crystal_recall.)"] if left_out else []
    return "\n".join([heading, *lines, *more])
