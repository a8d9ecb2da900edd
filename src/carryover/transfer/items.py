"""What a reader hands to the pipeline."""

from collections.abc import Sequence, Set
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from carryover.model.records import (
    Entry,
    Link,
    Project,
    ProjectMode,
    Scope,
    Session,
    Tombstone,
    Topic,
    Version,
)

# As an item's project: one from a system whose memories apply everywhere. It belongs to no project,
# unless the import names one or runs in an isolated one.
NO_PROJECT = ""


# In the metadata of a piece of a document: how much of its content is headings and lead-in.
CONTEXT_CHARS = "context_chars"


class Document(NamedTuple):
    """A file of notes. It follows its pieces, so that those which it no longer has are retired."""

    path: Path
    where: str
    # The `external_id` that it has as a single memory.
    key: str
    lines: Sequence[str] = ()
    project: str | None = None
    scope: Scope = "project"
    # Of a folder: the files below it. A server can't look for itself.
    files: Sequence[str] | None = None


class Item(NamedTuple):
    """One memory. The pipeline gives the entry its id, project, scope, topic and session."""

    entry: Entry
    # Its place in the source, for messages: "line 12".
    where: str = ""
    # An id, name or path. None is the import's own project.
    project: str | None = None
    scope: Scope | None = None
    topic: str | None = None
    # An alias of its session.
    session: str | None = None
    dedup: bool = True
    # Ids of stored entries.
    supersedes: Sequence[str] = ()
    related: Sequence[str] = ()
    # For an entry that is no longer active: since when, and the `external_id` of its successor.
    retired: datetime | None = None
    successor: str | None = None
    note: str | None = None
    # Whether the reader made its `external_id` up, so that an equal text is the same memory too.
    loose_key: bool = False
    # The short id of the entry that it was written from, in a Markdown export.
    rendering_of: str | None = None
    document: Document | None = None
    # How a piece of a document may have been stored before pieces had their headings.
    wordings: Sequence[str] = ()
    # The text that it is a part of, which an earlier import may have stored whole, as a fact.
    cut_from: str | None = None


class Bookmark(NamedTuple):
    """Where the next import of this source can go on from. It follows all the other items."""

    place: str
    where: str = ""


class TopicItem(NamedTuple):
    """What the source knows of a topic. The pipeline gives it its id and project."""

    topic: Topic
    project: str | None = None


class ProjectItem(NamedTuple):
    """Other names, paths and remotes that the source knows a project by."""

    project: str
    aliases: Sequence[str]
    where: str


class Distilled(NamedTuple):
    """A scene or a set of rules, in Markdown."""

    role: Literal["scene", "persona", "doctrine"]
    body: str
    where: str
    project: str | None
    name: str = ""
    summary: str = ""
    heat: int = 1
    created: datetime | None = None
    updated: datetime | None = None


class Credit(NamedTuple):
    """The atoms that another tool's runs had read in a project, by their `external_id`s."""

    project: str | None
    at: datetime
    atoms: Set[str]
    where: str


class End(NamedTuple):
    """A topic's name, or an entry's `external_id`."""

    name: str
    project: str | None = None


class LinkItem(NamedTuple):
    """A link, which comes after both its ends."""

    source: End
    target: End
    between: Literal["topics", "entries"]
    type: str
    where: str
    strength: float = 0.5
    touched: datetime | None = None
    note: str | None = None


class Skipped(NamedTuple):
    """Something in the source that can't be imported."""

    where: str
    reason: str


class Notice(NamedTuple):
    """Something to tell the user about an item that is imported all the same."""

    where: str
    reason: str


class FolderMode(NamedTuple):
    """The setting of `carryover project` on a folder."""

    folder: str
    mode: ProjectMode


class History(NamedTuple):
    """One entry's versions, the oldest first."""

    versions: Sequence[Version]


class Consolidated(NamedTuple):
    """A project's last run, by which it had read all the atoms of an export but those waiting."""

    at: datetime
    project: str | None = None
    waiting: tuple[str, ...] = ()
    # The sessions whose turns have all been read.
    distilled: tuple[str, ...] = ()


Record = Project | FolderMode | Topic | Session | History | Link | Consolidated | Tombstone


class Copy(NamedTuple):
    """A record of another Carryover store, to be kept as it is."""

    # None marks the end of an export.
    record: Record | None
    where: str


AnyItem = (
    Item | Document | Bookmark | TopicItem | LinkItem | ProjectItem | Distilled | Credit | Copy
    | Notice | Skipped
)  # fmt: skip
