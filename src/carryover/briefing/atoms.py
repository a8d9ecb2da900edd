"""Atoms: the entries that consolidation works from."""

from datetime import datetime, timedelta
from typing import get_args

from carryover.entries.context import Work
from carryover.model.filters import EntryFilter
from carryover.model.records import Entry, Kind
from carryover.store.records.columns import NO_LIMIT, batches

CONSOLIDATED = "consolidated"

ATOM_KINDS: list[Kind] = [kind for kind in get_args(Kind) if kind != "turn"]
_RAW_ORIGINS = ("own", "captured", "import", "team")


def pool(work: Work) -> EntryFilter:
    """Every atom that applies here, and what earlier runs merged atoms into."""
    return work.applying._replace(kinds=ATOM_KINDS, roles=[None])


def raw(work: Work) -> EntryFilter:
    """The atoms that a run has to read."""
    return pool(work)._replace(origins=_RAW_ORIGINS)


def updated_since(work: Work, time: datetime | None, limit: int = NO_LIMIT) -> list[Entry]:
    """The atoms recorded or changed after a time, or all of them, in the order of the log."""
    # Times are shown to the millisecond, and an atom is not later than its own time as shown.
    if time and time.microsecond % 1_000 == 0:
        time += timedelta(microseconds=999)
    rows = work.tx.entries.numbered(pool(work)._replace(since=time), limit)
    for ids in batches(work.tx.log.revised_after(time) if time else []):
        rows += work.tx.entries.numbered(pool(work)._replace(ids=ids))
    return [atom for _, atom in sorted(dict(rows).items())][:limit]


def is_atom(entry: Entry) -> bool:
    return entry.role is None and entry.kind != "turn"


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
