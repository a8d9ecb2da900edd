"""Pairs of entries for a run to rule on: has the newer replaced the older, or do both hold?"""

from collections.abc import Iterator, Sequence
from itertools import islice

from carryover.arguments.consolidate import RulingArguments
from carryover.consolidation.memories import why_irreplaceable
from carryover.entries import edit
from carryover.entries.context import Work
from carryover.entries.look_alikes import unjudged_pairs
from carryover.entries.references import may_change
from carryover.model.errors import InvalidInput
from carryover.model.filters import Concern, EntryFilter
from carryover.model.records import Entry
from carryover.store.records.state import Personal

# Pairs that a run was handed and left open. They wait for the user.
_LEFT_OPEN = Personal("pairs left open")
_CONCERNS: tuple[Concern, ...] = ("unjudged", "disputed")
_LOOKED_AT = 200
_PAIRS = 4


def open_pairs(work: Work) -> Iterator[list[Entry]]:
    """Those that nobody has ruled on, the latest first, each with its newer entry first."""
    filters = (work.applying._replace(concern=concern, roles=[None]) for concern in _CONCERNS)
    entries = (e for where in filters for e in work.tx.entries.find(where, "changed", _LOOKED_AT))
    return unjudged_pairs(work, entries)


def pairs_for_run(work: Work) -> list[list[Entry]]:
    wanted = (
        [newer, older]
        for newer, older in open_pairs(work)
        if may_change(work, older)
        and not why_irreplaceable(older, newer)
        and not work.tx.state.get(_LEFT_OPEN, f"{newer.id} {older.id}")
    )
    return list(islice(wanted, _PAIRS))


def apply_ruling(work: Work, ruling: RulingArguments, pairs: Sequence[Sequence[str]]) -> None:
    """A pair of which one entry has been retired meanwhile needs no ruling."""
    if ruling.pair > len(pairs):
        raise InvalidInput("pair is none of this run's. Give the number of one in pairs.")
    found = (work.tx.entries.first(EntryFilter(ids=[one])) for one in pairs[ruling.pair - 1])
    newer, older = found
    if newer and older and ruling.replaced:
        edit.replace(work, [older], newer, "consolidation")
    elif newer and older:
        edit.both_hold(work, [newer, older], "consolidation")


def leave_open(
    work: Work, pairs: Sequence[Sequence[str]], rulings: Sequence[RulingArguments]
) -> None:
    """No pair is put to a run twice."""
    for number, (newer, older) in enumerate(pairs, 1):
        if all(ruling.pair != number for ruling in rulings):
            work.tx.state.put(_LEFT_OPEN, f"{newer} {older}", True)
