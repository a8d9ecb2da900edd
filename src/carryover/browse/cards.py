"""Entries with what a reader needs beside them: where they are filed, and what speaks against."""

from collections.abc import Sequence
from datetime import datetime
from typing import Generic, NamedTuple, TypeVar

from carryover.entries.context import Work
from carryover.entries.trust import Trust
from carryover.model.records import Entry, Project, Topic
from carryover.model.retrieved import Staleness
from carryover.verbs.rows import Rows

PAGE = 20

_GIT_SECONDS = 0.5
_Item = TypeVar("_Item")


class Card(NamedTuple):
    entry: Entry
    topic: Topic | None
    # Only for an entry of another project than the one in view.
    project: Project | None
    stale: Staleness | None
    unmerged: bool
    rivals: list[Entry]


class Page(NamedTuple, Generic[_Item]):
    items: list[_Item]
    has_more: bool


def page_of(items: Sequence[_Item], size: int = PAGE) -> Page[_Item]:
    """From one item more than a page holds."""
    return Page(list(items[:size]), len(items) > size)


def trust_of(work: Work, as_of: datetime | None = None) -> Trust:
    return Trust(work, as_of, _GIT_SECONDS)


def cards(work: Work, entries: Sequence[Entry], trust: Trust | None = None) -> list[Card]:
    trust = trust or trust_of(work)
    rows = Rows(work, entries)

    def card(entry: Entry) -> Card:
        is_active = entry.status == "active"
        return Card(
            entry,
            rows.filed_under(entry),
            rows.other_project(entry),
            trust.staleness(entry) if is_active else None,
            trust.is_unmerged(entry),
            trust.conflicts(entry) if is_active else [],
        )

    return [card(entry) for entry in entries]


def card_page(work: Work, entries: Sequence[Entry], trust: Trust | None = None) -> Page[Card]:
    return Page(cards(work, entries[:PAGE], trust), len(entries) > PAGE)
