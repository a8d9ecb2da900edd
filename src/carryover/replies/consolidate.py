"""The reply of `consolidate`."""

from typing import Annotated, Any, Required, TypedDict

from carryover.model.records import Kind
from carryover.replies.rows import Excerpt, Hint, Redacted


class RunStatus(TypedDict, total=False):
    project: str
    waiting: int
    in_window: int
    remaining: int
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
    atoms: Annotated[Atoms, "The entries that no run has read."]
    scenes: Annotated[list[dict[str, Any]], "From begin, as they are. From commit, what changed."]
    persona: Annotated[
        dict[str, Any], "From begin, `global` and `project` rules. From commit, what changed."
    ]
    changelog: list[ChangelogRow]
    changed: Annotated[bool, "From commit: whether it wrote anything."]
    credited: Annotated[int, "How many atoms now count as read."]
    remaining: Annotated[int, "How many still wait."]
    verdicts: Annotated[dict[str, Any], "How many atoms got each, and `merged_into`."]
    doctrine: Annotated[dict[str, int], "How many rules were added, kept or retired."]
    needs_approval: Annotated[list[dict[str, Any]], "Rules that wait for the user."]
    redacted: Redacted
    aborted: bool
    undone: bool
    reverted: Annotated[int, "From undo: how many entries went back."]
    left_alone: Annotated[list[str], "Ids of entries that had changed since the run."]
    hint: Hint
