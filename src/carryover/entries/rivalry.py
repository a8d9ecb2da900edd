"""Entries that disagree, in pairs."""

from collections.abc import Iterable, Iterator

from carryover.entries.trust import Trust
from carryover.model.records import Entry


def rival_pairs(trust: Trust, entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Each pair once, with the newer of the two first."""
    seen = set()
    for entry in entries:
        for rival in trust.rivals(entry):
            if (pair := frozenset((entry.id, rival.id))) not in seen:
                seen.add(pair)
                is_older = entry.at is None or bool(rival.at and rival.at > entry.at)
                yield [rival, entry] if is_older else [entry, rival]
