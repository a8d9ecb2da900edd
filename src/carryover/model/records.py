"""What Carryover stores.

These are named tuples because hooks import them, and `dataclasses` alone would spend a fifth of a
hook's time. Every time is in UTC, and every id is a full one (see `ids`).
"""

from collections.abc import Mapping
from datetime import datetime
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, get_args

Kind = Literal[
    "fact", "decision", "pattern", "preference", "error", "debt", "map", "goal", "constraint",
    "episode", "turn",
]  # fmt: skip
Status = Literal["active", "superseded", "retracted", "done"]
Scope = Literal["project", "global"]
Temporal = Literal["current", "historical"]
ShelfLife = Literal["volatile", "normal", "durable", "permanent"]
ProjectMode = Literal["on", "isolated", "off"]

# What happened, as against what is known. Saying the same thing twice is two events.
EVENTS: tuple[Kind, ...] = ("turn", "episode")
KNOWLEDGE: tuple[Kind, ...] = tuple(kind for kind in get_args(Kind) if kind not in EVENTS)

# The kinds that can be true or false, and so can disagree.
CLAIMS: tuple[Kind, ...] = ("fact", "decision", "pattern", "preference", "constraint")
# The origins of what was saved without anybody asking for it.
UNASKED = ("captured", "distilled")
# The client that the web page writes as.
WEB_PAGE = "ui"
# The part that an entry plays for Carryover itself: a session's running summary, a product of
# consolidation, or a record from a repository's history.
Role = Literal["handoff", "scene", "bullet", "persona", "doctrine", "commit"]

Metadata = Mapping[str, Any]
NO_METADATA: Metadata = MappingProxyType({})
# Under this, the entries that were imported from one decision record have the same value.
DECISION_RECORD = "decision_record"


class Source(NamedTuple):
    """A URL or project file that an entry cites."""

    reference: str
    # What recognises the cited text later without holding it. Empty for a source never opened.
    fingerprint: Metadata = NO_METADATA


class Guard(NamedTuple):
    """What a rule forbids: shell commands by their leading words, and files by globs."""

    commands: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()


class Retirement(NamedTuple):
    """An entry was retired on a side branch. It holds elsewhere until that branch is merged."""

    status: Status
    branch: str
    commit: str | None
    at: datetime


class Entry(NamedTuple):
    """One memory, as of one of its versions."""

    id: str
    content: str
    kind: Kind = "fact"
    status: Status = "active"
    # Where it was learned. A global entry keeps this too, so isolating the project hides it.
    project: str | None = None
    scope: Scope = "project"
    topic: str | None = None
    role: Role | None = None

    title: str | None = None
    rationale: str | None = None
    tags: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()
    domain: str | None = None
    channel: str | None = None
    importance: int = 3
    confidence: int = 3
    pinned: bool = False
    due: datetime | None = None
    external_id: str | None = None
    metadata: Metadata = NO_METADATA

    # When it was recorded; None for an import that had no date.
    at: datetime | None = None
    # None where the author didn't say, which leaves it to be inferred from the text.
    temporal: Temporal | None = None
    shelf_life: ShelfLife | None = None
    verified: datetime | None = None
    confirmations: int = 0
    sources: tuple[Source, ...] = ()
    supersedes: tuple[str, ...] = ()
    superseded_by: str | None = None
    conflicts_with: tuple[str, ...] = ()

    origin: str = "own"
    by: str | None = None
    session: str | None = None
    branch: str | None = None
    commit: str | None = None
    import_run: str | None = None
    derived_from: tuple[str, ...] = ()
    # The words of the message that it was taken from.
    quote: str | None = None
    # When it was last said again.
    repeated: datetime | None = None
    # Globs, from the project's root, of the files that it is about.
    paths: tuple[str, ...] = ()
    guard: Guard | None = None
    # Entries on its subject, where nobody has ruled whether the later replaces the earlier.
    look_alikes: tuple[str, ...] = ()
    # Entries of which somebody has ruled that both hold.
    holds_with: tuple[str, ...] = ()
    retirements: tuple[Retirement, ...] = ()

    # The store keeps these to itself (see `people`). An entry with no author is the workspace's.
    author: str | None = None
    # Whether its author alone sees it.
    private: bool = False
    # Who has pinned it for themselves, apart from its author.
    pinned_by: tuple[str, ...] = ()

    @property
    def last_said(self) -> datetime | None:
        """A value that was changed, and then changed back, is the newer one again."""
        return max(filter(None, (self.at, self.repeated)), default=None)


class Version(NamedTuple):
    """An immutable state of an entry, and the change that led to it."""

    id: str
    entry: Entry
    action: str
    recorded: datetime
    # From when `as_of` counts it: the entry's `at` for a first version, so None if undated.
    since: datetime | None
    parent: str | None = None
    actor: str | None = None
    session: str | None = None
    note: str | None = None


class Topic(NamedTuple):
    """A named group of entries. With no project it is global."""

    id: str
    name: str
    created: datetime
    project: str | None = None
    domain: str | None = None
    summary: str | None = None
    tags: tuple[str, ...] = ()
    # How often and how lately sessions have worked on it, from which its heat follows.
    touches: int = 0
    touched: datetime | None = None
    # From 1 to 5, on a topic that consolidation has written as a scene.
    scene_heat: int | None = None
    metadata: Metadata = NO_METADATA
    # The store keeps these to itself: who began it, and the heat of each key holder's scene on it.
    author: str | None = None
    scene_heats: Mapping[str, int] = MappingProxyType({})


class Link(NamedTuple):
    """A tie between two topics or two entries."""

    source: str
    target: str
    between: Literal["topics", "entries"]
    type: str
    # As it was when last touched; it decays from then.
    strength: float
    touched: datetime
    note: str | None = None


class Session(NamedTuple):
    """One conversation. The ids that clients give it are its aliases."""

    id: str
    started: datetime | None
    project: str | None = None
    aliases: tuple[str, ...] = ()
    ended: datetime | None = None
    client: str | None = None
    channel: str | None = None
    branch: str | None = None
    topics: tuple[str, ...] = ()
    import_run: str | None = None
    metadata: Metadata = NO_METADATA
    # Set by the store: the person who alone sees it.
    owner: str | None = None

    @property
    def is_clients(self) -> bool:
        """Whether a client held it or named it. A command and the web page write in one too."""
        is_named = any(not alias.startswith("local:") for alias in self.aliases)
        return is_named or self.client not in (None, WEB_PAGE)


class Project(NamedTuple):
    """A body of work. Its aliases read `remote:host/path`, `path:/folder` or `name:anything`."""

    id: str
    name: str
    aliases: tuple[str, ...] = ()
    mode: ProjectMode = "on"
    # What its repository is known by, wherever it lies: commits of its history, and the marks of
    # its clones (see `Checkout.mark`).
    commits: tuple[str, ...] = ()
    clones: tuple[str, ...] = ()
    # The people who have isolated it. With none, its mode was set by whoever holds the store.
    isolated_by: tuple[str, ...] = ()


class Tombstone(NamedTuple):
    """What is left of a forgotten entry: enough to recognise it, and nothing to read."""

    entry: str
    salt: str
    digest: str


class Key(NamedTuple):
    """What a bearer key of the HTTP server allows."""

    name: str
    workspace: str
    created: datetime
    read_only: bool = False
    # Whose it is. A key from before there were people is read with its own name here.
    person: str = ""


class Change(NamedTuple):
    """One line of a workspace's log. It never holds memory text."""

    number: int
    at: datetime
    subject: Literal["entry", "topic", "link", "session", "project"]
    subject_id: str
    action: str
    actor: str | None = None
    session: str | None = None


class Cursor(NamedTuple):
    """A place in the log. Numbers of different epochs can't be compared."""

    epoch: str
    number: int
