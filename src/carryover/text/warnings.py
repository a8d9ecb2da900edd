"""What is known against an entry, in words that are safe beside it in a line for an agent."""

from collections.abc import Iterator

from carryover.model.ids import short_id
from carryover.model.retrieved import Retrieved
from carryover.text.quoting import quoted

_CONFLICTS_NAMED = 2


def warnings_on(row: Retrieved) -> Iterator[str]:
    if row.stale:
        aged = f"unchecked for {row.stale.age_days} days"
        yield f"possibly stale: {aged if row.stale.reason == 'age' else 'its source changed'}"
    if row.replaced_by:
        yield f"superseded by {short_id(row.replaced_by)}"
    if row.unmerged:
        yield f"from unmerged branch {quoted(row.entry.branch or '')}"
    for other in (*row.newer, *row.older)[:_CONFLICTS_NAMED]:
        yield f"conflicts with {'newer ' if other in row.newer else ''}{short_id(other)}"
