"""The briefing as a hook gives it: without what the agent has anyway, and short for a subagent."""

from carryover.briefing.rules import standing_chars
from carryover.briefing.wake import briefing
from carryover.entries.context import Work
from carryover.injection.instructions import Instructions
from carryover.injection.requests import Answer, Reason, Request, mark_of
from carryover.model.limits import BRIEFING_CHARS
from carryover.model.records import Entry

_SUBAGENT_CHARS = 1_200
# Codex cuts the middle out of anything over 2,500 tokens, which it counts as four bytes each.
_MOST_BYTES = 9_000
# A subagent has a task of its own, and would take these for part of it.
_SESSIONS_OWN = ("episode", "goal")


def answer(work: Work, request: Request) -> Answer:
    instructions = Instructions(work, request.client_folder)
    is_subagent = request.kind == "subagent"

    def skip(entry: Entry) -> bool:
        is_beside_the_point = is_subagent and entry.kind in _SESSIONS_OWN and not entry.pinned
        return is_beside_the_point or _comes_as_a_note(entry) or instructions.say(entry)

    budget = _SUBAGENT_CHARS if is_subagent else _session_budget(work)
    made = briefing(work, budget, skip=skip)
    while len(made.text.encode()) > _MOST_BYTES:
        budget = budget * 3 // 4
        made = briefing(work, budget, skip=skip)
    if made.is_empty or (is_subagent and not made.shown):
        return Answer()
    return Answer(
        made.text, [Reason(entry.id, "briefing", mark_of(entry.content)) for entry in made.shown]
    )


def _comes_as_a_note(entry: Entry) -> bool:
    """An entry that only cites a file may well be about more than that file."""
    return bool(entry.paths) and not entry.pinned and entry.kind not in _SESSIONS_OWN


def _session_budget(work: Work) -> int:
    """The persona and the doctrine have budgets of their own, beyond the usual briefing's."""
    return min(BRIEFING_CHARS + standing_chars(work), _MOST_BYTES - 100)
