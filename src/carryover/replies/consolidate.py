"""The reply of `consolidate`."""

from typing import Annotated, Any, Literal, Required, TypedDict

from carryover.model.records import Kind
from carryover.replies.rows import Excerpt, Hint, Redacted


class RunStatus(TypedDict, total=False):
    project: str
    waiting: int
    in_window: int
    remaining: int
    sessions_remaining: Annotated[int, "With turns that this run was not handed."]
    scenes: int
    last_run: str
    lease_minutes: int


class Atom(TypedDict, total=False):
    entry_id: Required[str]
    kind: Required[Kind]
    content: Required[str]
    content_chars: int
    added: str
    importance: int
    origin: str
    pinned: bool
    unvouched: Annotated[bool, "No rule may rest on it until the user pins it."]
    similar: list[Excerpt]


Atoms = TypedDict("Atoms", {"project": list[Atom], "global": list[Atom]})


class Message(TypedDict):
    entry_id: str
    role: Literal["user", "assistant"]
    content: str


class Conversation(TypedDict, total=False):
    session: Required[str]
    date: str
    handoff: Annotated[str, "What the next session will be told of this one."]
    before: Annotated[str, "The end of the agent's last message that an earlier run read."]
    messages: Required[list[Message]]
    continues: Annotated[bool, "The rest of it comes in the next window."]


class Known(TypedDict, total=False):
    entry_id: Required[str]
    kind: Required[Kind]
    content: Required[str]
    added: str
    unconfirmed: Annotated[bool, "A phrase rule captured it. It is no rule until it is confirmed."]


class Pair(TypedDict):
    pair: int
    older: Known
    newer: Known


class Distilled(TypedDict, total=False):
    entry_id: str
    action: Required[Literal["created", "confirmed", "duplicate", "updated", "outdated", "refused"]]
    superseded: list[str]
    redacted: Redacted


class ChangelogRow(TypedDict):
    at: str
    action: str
    what: str
    entry_id: str


class ConsolidateReply(TypedDict, total=False):
    lease: Annotated[str, "From begin: give it to commit or abort."]
    busy: Annotated[bool, "Another run holds the project, and `message` says until when."]
    message: str
    status: RunStatus
    conversations: Annotated[list[Conversation], "The turns that no run has read, newest first."]
    known: Annotated[list[Known], "Stored entries that the conversations may repeat or replace."]
    pairs: Annotated[list[Pair], "Entries of which the newer may have replaced the older."]
    atoms: Annotated[Atoms, "The entries that no run has read."]
    scenes: Annotated[list[dict[str, Any]], "From begin, as they are. From commit, what changed."]
    persona: Annotated[
        dict[str, Any], "From begin, `global` and `project` rules. From commit, what changed."
    ]
    changelog: list[ChangelogRow]
    changed: Annotated[bool, "From commit: whether it wrote anything."]
    credited: Annotated[int, "How many atoms now count as read."]
    remaining: Annotated[int, "How many still wait."]
    memories: Annotated[list[Distilled], "What became of each."]
    refused: Annotated[list[str], "In a background run: why some memories were left out."]
    sessions_remaining: Annotated[int, "How many sessions still have unread turns."]
    verdicts: Annotated[dict[str, Any], "How many atoms got each, and `merged_into`."]
    doctrine: Annotated[dict[str, int], "How many rules were added, kept or retired."]
    needs_approval: Annotated[list[dict[str, Any]], "Rules that wait for the user."]
    redacted: Redacted
    aborted: bool
    undone: bool
    reverted: Annotated[int, "From undo: how many entries went back."]
    left_alone: Annotated[list[str], "Ids of entries that had changed since the run."]
    hint: Hint
