"""Judging entries in bulk. Unlike `revise`, it passes over those that a verdict doesn't fit."""

from collections.abc import Iterable
from typing import Literal

from carryover.entries.context import Work
from carryover.entries.edit import restore, verify
from carryover.entries.references import may_change
from carryover.entries.save import change
from carryover.entries.topic_edits import keep_newest_map
from carryover.model.records import Entry, Status

Verdict = Literal["superseded", "retracted", "active", "verified"]


def judge(work: Work, entries: Iterable[Entry], verdict: Verdict, note: str | None) -> list[Entry]:
    """Record a verdict, and return the entries that it changed."""
    own = [entry for entry in entries if may_change(work, entry)]
    if verdict == "verified":
        return [verify(work, entry, note) for entry in own if entry.status == "active"]
    differing = [entry for entry in own if entry.status != verdict]
    if verdict == "active":
        return [restore(work, entry, note) for entry in differing]
    return retire(work, differing, verdict, note)


def retire(
    work: Work,
    entries: Iterable[Entry],
    status: Literal["superseded", "retracted", "done"],
    note: str | None = None,
) -> list[Entry]:
    """Retire those that may be changed from here, and return them."""
    own = (entry for entry in entries if may_change(work, entry))
    return [change(work, entry._replace(status=status), status, note) for entry in own]


def reinstate(work: Work, entry: Entry, status: Status) -> None:
    """Give back the status that it had. A map doesn't displace one that was written since."""
    change(work, entry._replace(status=status), "restored")
    if entry.kind == "map" and entry.topic:
        keep_newest_map(work, entry.topic)
