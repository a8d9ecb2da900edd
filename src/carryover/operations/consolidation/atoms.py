"""Atoms: the entries that consolidation works from."""

from typing import get_args

from carryover.domain.filters import EntryFilter
from carryover.domain.records import Entry, Kind
from carryover.operations.context import Work

CONSOLIDATED = "consolidated"

_KINDS: list[Kind] = [kind for kind in get_args(Kind) if kind != "turn"]
_RAW_ORIGINS = ("own", "captured", "import", "team")


def pool(work: Work) -> EntryFilter:
    """Every atom that applies here, and what earlier runs merged atoms into."""
    return work.applying._replace(kinds=_KINDS, roles=[None])


def raw(work: Work) -> EntryFilter:
    """The atoms that a run has to read."""
    return pool(work)._replace(origins=_RAW_ORIGINS)


def is_atom(entry: Entry) -> bool:
    return entry.role is None and entry.kind != "turn"


def is_folded(entry: Entry) -> bool:
    """Whether a run retired this atom as redundant, which doesn't make it untrue."""
    return entry.status != "active" and bool(entry.metadata.get("folded"))


def may_change(work: Work, entry: Entry) -> bool:
    """An isolated project's run must leave no trace on what other projects see."""
    if entry.scope == "global":
        return work.place.mode != "isolated"
    return entry.project == work.project_id


def timestamps(entries: list[Entry]) -> list[str]:
    """Every time at which any of these was said, in order."""
    own = {entry.at.isoformat() for entry in entries if entry.at}
    lists = (entry.metadata.get("timestamps") for entry in entries)
    return sorted(own | {str(time) for times in lists if isinstance(times, list) for time in times})
