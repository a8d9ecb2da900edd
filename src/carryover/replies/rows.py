"""The rows that several replies have."""

from typing import Annotated, Any, Literal, Required, TypedDict

from carryover.model.records import Kind, Scope, ShelfLife, Status, Temporal

Redacted = Annotated[list[str], "The kinds of credential that were taken out."]
Hint = Annotated[str, "What to do next."]
Unchecked = Annotated[list[str], "Cited files that can't be read, so that a change goes unnoticed."]
Warnings = Annotated[str, "What is known against the entry, in words."]
StaleReason = Literal["age", "ended", "source_changed"]


class ShortRow(TypedDict, total=False):
    entry_id: Required[str]
    content: str
    added: str


class Excerpt(TypedDict):
    entry_id: str
    content: str


class EntryRow(TypedDict, total=False):
    """What every list says of an entry, besides its text."""

    entry_id: Required[str]
    kind: Required[Kind]
    topic: str
    title: str
    content_chars: Annotated[int, "The length of the whole text, when the row has only a part."]
    added: Annotated[str, "The day that it was recorded."]
    due: str
    status: Annotated[Status, "Lists leave it out for an active entry."]
    project: Annotated[str, "Only for an entry of another project."]
    origin: Annotated[str, "Where it came from, unless it was saved here."]
    by: str
    external_id: str


class Cautions(TypedDict, total=False):
    """How far to trust an entry."""

    conflicts_with: Annotated[list[str], "Ids of entries that disagree with it."]
    newer: Annotated[str, "The id of a later entry that may have replaced it."]
    narrower: Annotated[str, "The id of an entry that wins in this project, or for some files."]
    caution: str
    said_since: Annotated[ShortRow, "What the user said later that may change it."]
    days: Annotated[dict[str, str], "The days that its words such as `tomorrow` meant."]
    branch: Annotated[str, "The git branch that it was learned on."]
    unmerged: Annotated[bool, "That branch isn't merged here."]
    temporal: Temporal
    sources: list[str]
    sources_moved_to: list[str]
    sources_unchecked: Unchecked
    next_step: Annotated[str, "How to check an entry that may be stale."]
    last_verified: str
    shelf_life: ShelfLife
    shelf_inferred: Annotated[bool, "Whether the shelf life was worked out from the text."]


class LinkRow(TypedDict, total=False):
    source: Annotated[str, "A topic's name, or an entry's id."]
    target: str
    between: Literal["topics", "entries"]
    type: str
    strength: Annotated[float, "From 0 to 1, after fading."]
    note: str


class GuardRow(TypedDict, total=False):
    commands: list[str]
    paths: list[str]


class WholeEntry(EntryRow, Cautions, total=False):
    """An entry that is asked for by id has all of these that apply."""

    content: Required[str]
    next_char_offset: Annotated[int, "Give it as `char_offset` to read on."]
    left_out: Annotated[str, "Fields that were too long for a reply."]
    warning: Warnings
    possibly_stale: StaleReason
    shelf_reason: str
    scope: Scope
    at: Annotated[str, "When it was recorded, in UTC."]
    role: Annotated[str, "For a handoff, or a product of consolidation."]
    quote: Annotated[str, "The words of the message that it was taken from."]
    rationale: str
    tags: list[str]
    entities: list[str]
    paths: list[str]
    guard: GuardRow
    domain: str
    channel: str
    importance: int
    confidence: int
    pinned: bool
    confirmations: Annotated[int, "How many sessions have said it again."]
    supersedes: list[str]
    superseded_by: str
    derived_from: list[str]
    session_id: str
    commit: str
    metadata: dict[str, Any]
    links: list[LinkRow]
