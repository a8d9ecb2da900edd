"""What is known against an entry, in words that are safe beside it in a line for an agent."""

from collections.abc import Iterator

from carryover.model.ids import short_id
from carryover.model.replies import day
from carryover.model.retrieved import Retrieved
from carryover.text.freshness import days_named
from carryover.text.quoting import quoted

_NAMED = 2
_STALE = {"source_changed": "its source changed", "ended": "its time is over"}


def warnings_on(row: Retrieved) -> Iterator[str]:
    if days := [one for one in days_named(row.entry) if not one.words[-1].isdigit()]:
        yield ", ".join(dict.fromkeys(f'"{one.words}" meant {one.day}' for one in days[:_NAMED]))
    if row.stale:
        why = _STALE.get(row.stale.reason, f"unchecked for {row.stale.age_days} days")
        yield f"possibly stale: {why}"
    if row.replaced_by:
        yield f"superseded by {short_id(row.replaced_by)}"
    if row.unmerged:
        yield f"from unmerged branch {quoted(row.entry.branch or '')}"
    for other in row.narrower[:_NAMED]:
        yield f"{short_id(other)} wins where it applies"
    for other in [one for one in row.conflicts if one not in row.narrower][:_NAMED]:
        yield f"conflicts with {'newer ' if other in row.newer else ''}{short_id(other)}"
    for other in [one for one in row.newer if one not in (*row.conflicts, *row.narrower)][:_NAMED]:
        yield f"may be replaced by newer {short_id(other)}"
    if said := row.said_since:
        yield f'on {day(said.at)} the user said: "{quoted(said.content)}"'
