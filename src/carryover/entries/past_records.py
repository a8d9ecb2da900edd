"""Where records of the past stand in a search: commits, and what a decision weighed."""

from collections.abc import Sequence
from typing import get_args

from carryover.entries.context import Work
from carryover.model.filters import EVERY_ENTRY, EntryFilter
from carryover.model.records import DECISION_RECORD, Role
from carryover.model.retrieved import Results, Retrieved

_OTHER_ROLES = (None, *(role for role in get_args(Role) if role != "commit"))
# Below this confidence a memory only fills a row. Answers were seen from 0.05 up.
_NO_CHANCE = 0.03
_BESIDE_THE_ROWS = 2


def has_commits(work: Work, where: EntryFilter) -> bool:
    """Commits are facts. With no other condition, an index answers at once."""
    if where.kinds is not None and "fact" not in where.kinds:
        return False
    return bool(work.tx.entries.count_up_to(EVERY_ENTRY._replace(roles=["commit"]), 1))


def without_commits(where: EntryFilter) -> EntryFilter:
    return where._replace(roles=_OTHER_ROLES)


def with_commits(memories: Results, commits: Sequence[Retrieved], limit: int) -> Results:
    """Commits follow every memory that may answer, however well they match."""
    rows = memories.rows
    cut = max((n for n, row in enumerate(rows, 1) if row.bearing >= _NO_CHANCE), default=0)
    strong, weak = (
        [row for row in commits if row.strong],
        [row for row in commits if not row.strong],
    )
    rows = [*rows[:cut], *strong, *rows[cut:], *weak]
    beside = strong[:_BESIDE_THE_ROWS] if cut >= limit else []
    return Results(
        rows[:limit], memories.has_more or len(rows) > limit, memories.by_meaning, beside
    )


def outcomes_first(rows: Sequence[Retrieved]) -> list[Retrieved]:
    """What a decision record decided takes the place of the best of its other parts."""
    outcomes = {_record(row): row for row in reversed(rows) if row.entry.kind == "decision"}
    ordered: dict[str, Retrieved] = {}
    for row in rows:
        if _record(row) and (outcome := outcomes.get(_record(row))):
            ordered.setdefault(outcome.entry.id, outcome.as_sure_as(row))
        ordered.setdefault(row.entry.id, row)
    return list(ordered.values())


def _record(row: Retrieved) -> str:
    return str(row.entry.metadata.get(DECISION_RECORD, ""))
