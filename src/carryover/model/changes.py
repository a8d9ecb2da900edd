"""The changes that `Memory.records.write` makes, and what it reports."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Literal, NamedTuple, TypedDict

from carryover.model.records import NO_METADATA, Entry, Link, Metadata, Status, Temporal, Topic

Verdict = Literal["active", "superseded", "retracted", "done", "verified"]


class Details(TypedDict, total=False):
    """What can be set on an entry without changing what it says."""

    tags: tuple[str, ...]
    metadata: Metadata
    temporal: Temporal | None
    at: datetime
    verified: datetime | None
    pinned: bool
    # On every branch, unlike a verdict.
    status: Status


class TopicDetails(TypedDict, total=False):
    name: str
    summary: str | None
    domain: str | None
    tags: tuple[str, ...]
    metadata: Metadata


class Save(NamedTuple):
    """A new entry. It is given its id, time, project, branch and session, and its sources are read.

    Outside any project it is global, and in an isolated one it never is.
    """

    entry: Entry
    # The entry goes under the topic of this name in its own scope, made like this one if it is new.
    topic: Topic | None = None
    # Which entries that say the same it may be folded into. With None it is stored regardless.
    folds_into: Callable[[Entry], bool] | None = None
    # The ids of entries to link it to, each with the link's type.
    related: Mapping[str, str] = NO_METADATA
    # A name for the conversation that it belongs to, if that isn't the caller's.
    session: str | None = None


class Revise(NamedTuple):
    """An entry's next version."""

    entry_id: str
    details: Details | None = None
    # As in `Save`.
    topic: Topic | None = None
    # As the verb `revise` gives it. One that the entry has already changes nothing.
    verdict: Verdict | None = None
    note: str | None = None


class ReviseTopic(NamedTuple):
    topic_id: str
    details: TopicDetails


class ReviseSession(NamedTuple):
    """Adds to the metadata of the caller's session."""

    metadata: Metadata


class NameProject(NamedTuple):
    """Stores the caller's project, and gives it more names, paths or remotes."""

    references: Sequence[str] = ()


class Tie(NamedTuple):
    """Links two entries or two topics, or gives their link a type. A topic may go by its name."""

    source: str
    target: str
    type: str
    # Of a new link.
    strength: float = 0.5
    note: str | None = None


class Untie(NamedTuple):
    link: Link


Change = Save | Revise | ReviseTopic | ReviseSession | NameProject | Tie | Untie


class Stored(NamedTuple):
    """The outcome of a `Save`."""

    entry: Entry
    action: Literal["created", "duplicate", "updated"]
    superseded: list[str]
    # The entries that it may outdate or repeat, each with whether the two disagree.
    similar: list[tuple[Entry, bool]]


class Written(NamedTuple):
    stored: list[Stored]
    # The entries that a `Revise` changed, as they now are.
    revised: list[Entry]
    # The topics that a `ReviseTopic` changed, as they were.
    topics: list[Topic]
    # The kinds of credential that were taken out.
    redacted: list[str]
