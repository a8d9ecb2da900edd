"""Where records of the past stand in a search: commits, and what a decision weighed."""

from collections.abc import Sequence
from typing import get_args

from carryover.model.filters import EntryFilter
from carryover.model.records import DECISION_RECORD, Role
from carryover.model.retrieved import Retrieved

_OTHER_ROLES = (None, *(role for role in get_args(Role) if role != "commit"))
# So few that the best of the memories that only may answer are still shown.
_AHEAD_OF_WEAK = 2


def is_commit(row: Retrieved) -> bool:
    return row.entry.role == "commit"


def without_commits(where: EntryFilter) -> EntryFilter:
    return where._replace(roles=_OTHER_ROLES)


def with_commits(memories: Sequence[Retrieved], commits: Sequence[Retrieved]) -> list[Retrieved]:
    """Commits follow every memory that answers, however well they match."""
    cut = max((place for place, row in enumerate(memories, 1) if row.strong), default=0)
    ahead = [row for row in commits if row.strong][:_AHEAD_OF_WEAK]
    rest = (row for row in commits if row not in ahead)
    return [*memories[:cut], *ahead, *memories[cut:], *rest]


def outcomes_first(rows: Sequence[Retrieved]) -> list[Retrieved]:
    """What a decision record decided takes the place of the best of its other parts."""
    outcomes = {_record(row): row for row in reversed(rows) if row.entry.kind == "decision"}
    ordered: dict[str, Retrieved] = {}
    for row in rows:
        if _record(row) and (outcome := outcomes.get(_record(row))):
            confidence = max(outcome.confidence, row.confidence)
            ordered.setdefault(outcome.entry.id, outcome._replace(confidence=confidence))
        ordered.setdefault(row.entry.id, row)
    return list(ordered.values())


def _record(row: Retrieved) -> str:
    return str(row.entry.metadata.get(DECISION_RECORD, ""))
