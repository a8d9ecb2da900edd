"""Entries with what a reader needs beside them: where they are filed, and what speaks against."""

from collections.abc import Sequence
from datetime import datetime
from typing import Generic, NamedTuple, TypeVar

from carryover.entries.context import Work
from carryover.entries.retrieve import described
from carryover.git.checkout import TRUNKS
from carryover.injection.guards import is_enforced
from carryover.model.filters import EntryFilter
from carryover.model.limits import MOST_COUNTED, PAGE_ROWS
from carryover.model.records import Entry, Project, Status, Topic
from carryover.model.retrieved import Retrieved

_Item = TypeVar("_Item")


class Card(NamedTuple):
    found: Retrieved
    topic: Topic | None
    # Only for an entry of another project than the one in view.
    project: Project | None
    # The side branch that it was learned on, or that has retired it here.
    branch: str | None
    # Whether it has a guard, and that stops agents. One from elsewhere waits for the user's pin.
    guards: bool

    @property
    def entry(self) -> Entry:
        return self.found.entry

    @property
    def status(self) -> Status:
        """Here. What a side branch has superseded is still active on the others."""
        return "superseded" if self.found.replaced_by else self.entry.status

    @property
    def is_paired(self) -> bool:
        """Whether it waits, with another entry, for a ruling."""
        return bool(self.found.newer or self.found.older)


class Page(NamedTuple, Generic[_Item]):
    items: list[_Item]
    has_more: bool


def page_of(items: Sequence[_Item]) -> Page[_Item]:
    """From one item more than a page holds."""
    return Page(list(items[:PAGE_ROWS]), len(items) > PAGE_ROWS)


def here(work: Work) -> EntryFilter:
    """Outside any project a person sees them all, and not only what is global."""
    return work.applying if work.project_id else EntryFilter()


def size_of(work: Work, where: EntryFilter) -> int:
    return work.tx.entries.count_up_to(where, MOST_COUNTED)


def other_project(work: Work, project: str | None) -> Project | None:
    return work.tx.projects.get(project) if project and project != work.project_id else None


def cards(work: Work, entries: Sequence[Entry], as_of: datetime | None = None) -> list[Card]:
    return filed(work, described(work, entries, EntryFilter(as_of=as_of)))


def filed(work: Work, rows: Sequence[Retrieved]) -> list[Card]:
    topics = work.tx.topics.by_id(row.entry.topic for row in rows)
    return [
        Card(
            row,
            topics.get(row.entry.topic or ""),
            other_project(work, row.entry.project if row.entry.scope == "project" else None),
            _side_branch(work, row),
            row.entry.guard is not None and is_enforced(work, row.entry),
        )
        for row in rows
    ]


def _side_branch(work: Work, row: Retrieved) -> str | None:
    entry = (row.replaced_by and work.tx.entries.get(row.replaced_by)) or row.entry
    is_retired = entry.retirements and entry.status != "active"
    branch = entry.retirements[-1].branch if is_retired else entry.branch
    return None if branch in TRUNKS or entry.scope == "global" else branch
