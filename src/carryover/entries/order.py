"""Which of two entries is the newer. There is no other definition."""

from collections.abc import Iterable
from math import inf

from carryover.model.filters import EVERY_ENTRY
from carryover.model.records import Entry
from carryover.store.transaction import Transaction


def newest_first(tx: Transaction, entries: Iterable[Entry]) -> list[Entry]:
    """By when each was last said, and then by the order of writing. The undated come last."""
    times = {entry.id: (entry, _time(entry)) for entry in entries}
    written: dict[str, int] = {}
    if len({time for _, time in times.values()}) < len(times):
        in_order = tx.entries.find(EVERY_ENTRY._replace(ids=list(times)), "written")
        written = {entry.id: place for place, entry in enumerate(in_order)}
    ordered = sorted(times.values(), key=lambda each: (each[1], written.get(each[0].id, 0)))
    return [entry for entry, _ in reversed(ordered)]


def _time(entry: Entry) -> tuple[float, bool]:
    # Of two that were said at one time, as on one bare day, the repeat came after the other.
    said = entry.last_said
    return said.timestamp() if said else -inf, said is not None and said == entry.repeated
