"""The arguments of `revise`."""

from typing import Literal

from pydantic import Field

from carryover.arguments.base import Arguments
from carryover.arguments.learn import GuardArguments
from carryover.arguments.schema import rare
from carryover.arguments.types import Choice, Globs, Name, Note, Rating, Reference, Several, When
from carryover.model.records import Kind, Scope, ShelfLife, Temporal

Action = Literal[
    "verify", "edit", "supersede", "retract", "restore", "done", "pin", "unpin", "move", "rename",
    "merge",
]  # fmt: skip


class ReviseArguments(Arguments):
    """Correct the memory; history is kept. verify: you checked, and it still holds. edit: reword.
    supersede: things changed; content is what holds now. retract: it was never true. restore: undo
    a retiring. done: close a goal. pin: always brief it. move: entries to topic. On a topic alone:
    edit (its summary), rename, merge. Returns what changed. To erase for good, use forget.
    """

    positional = "action"

    action: Choice[Action]
    entries: Several[Reference] = Field([], description="Ids.")
    topic: Name | None = Field(None, description="The topic to change, or to move entries to.")
    content: Note | None = Field(None, description="The new text.")
    to: Name | None = Field(None, description="The new name, topic to merge into, or successor id.")
    note: Note | None = Field(None, description="Why, or how you checked.")
    branch: Name | None = Field(None, description="Retract all learned on this git branch.")
    scope: Choice[Scope] | None = Field(None, description="For move: global shares a lesson.")

    project: Reference | None = rare("Id, name or path. Default: this one.")
    sources: Several[Reference] | None = rare("For edit, verify and supersede: what to cite.")
    paths: Globs | None = rare("For edit: the files that it is about, in place of the old ones.")
    guard: GuardArguments | None = rare("For edit: another guard, as in learn, or {} for none.")
    kind: Choice[Kind] | None = rare("For edit: another kind.")
    title: Name | None = rare("For edit: another heading.")
    rationale: Note | None = rare("For edit: another reason.")
    tags: Several[Name] | None = rare("For edit: the tags, in place of the old ones.")
    domain: Name | None = rare("For edit: another domain.")
    importance: Rating | None = rare("For edit: another importance.")
    confidence: Rating | None = rare("For edit: another confidence.")
    due: When | None = rare("For edit: another due day, or an empty string for none.")
    shelf_life: Choice[ShelfLife] | None = rare("For edit: another shelf life.")
    temporal: Choice[Temporal] | None = rare("For edit: current or historical.")
