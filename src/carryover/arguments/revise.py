"""The arguments of `revise`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from carryover.arguments.base import Arguments
from carryover.arguments.learn import GuardArguments
from carryover.arguments.schema import rare, terse
from carryover.arguments.types import (
    NOT_PRIVATE,
    Choice,
    Globs,
    Name,
    Note,
    Rating,
    Reference,
    Several,
    When,
)
from carryover.model.limits import NAME_CHARS
from carryover.model.records import Kind, Scope, ShelfLife, Temporal

Action = Literal[
    "verify", "edit", "supersede", "retract", "restore", "done", "pin", "unpin", "move", "rename",
    "merge",
]  # fmt: skip

# The arguments that set the entry's field of the same name.
DETAILS = (
    "kind", "title", "rationale", "tags", "domain", "importance", "confidence", "due",
    "shelf_life", "temporal", "sources", "paths", "guard",
)  # fmt: skip
_CLEARABLE = ("content", "due", "tags", "sources", "paths", "guard")
# What an action on entries takes besides them. The others take nothing.
_TAKES: dict[Action, tuple[str, ...]] = {
    "verify": ("sources",),
    "edit": ("content", "topic", *DETAILS),
    "move": ("topic", "to", "scope"),
}


class ReviseArguments(Arguments):
    """Correct entries; history is kept. verify: you checked, and it still holds. edit: reword.
    supersede: things changed; content is what holds now. retract: it was never true. done: close a
    goal. pin: always brief it. move: to topic or scope. rename and merge take topic and to.
    """

    positional = "action"

    action: Choice[Action]
    entries: Several[Reference] = Field([], description="Ids.")
    topic: Name | None = terse("The topic to change, or to move entries to.")
    content: Annotated[Note, NOT_PRIVATE] | None = terse("The new text.")
    to: Name | None = Field(None, description="The new name, topic to merge into, or successor id.")
    note: Note | None = terse("Why, or how you checked. It is kept in the entries' history.")
    branch: Name | None = rare("Retract all learned on this git branch.")
    scope: Choice[Scope] | None = terse("For move: global shares a lesson.")

    project: Reference | None = rare("Id, name or path. Default: this one.")
    sources: Several[Reference] | None = rare("For edit, verify and supersede: what to cite.")
    paths: Globs | None = terse("For edit: the files that it is about, in place of the old ones.")
    guard: GuardArguments | None = terse("For edit: another guard, as in learn, or {} for none.")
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

    @property
    def is_about_topic(self) -> bool:
        return self.action in ("rename", "merge") or (self.action == "edit" and not self.entries)

    @model_validator(mode="after")
    def _fits_the_action(self) -> Self:
        """An argument that the action would ignore is more likely a mistake than noise."""
        # Some clients fill the arguments that they don't use with empty values.
        values = self.model_dump(exclude={"action", "note", "project"}, exclude_defaults=True)
        clearable = _CLEARABLE if self.action == "edit" else ()
        given = {name for name, value in values.items() if value or name in clearable}
        takes = self._for_topic(given) if self.is_about_topic else self._for_entries(given)
        if extra := sorted(given.difference(takes)):
            raise ValueError(f"{extra[0]} doesn't go with this use of {self.action}. Leave it out")
        return self

    def _for_topic(self, given: set[str]) -> tuple[str, ...]:
        if not self.topic:
            what = "entries or topic" if self.action == "edit" else "topic"
            raise ValueError(f"{what} is required to {self.action}")
        if self.action == "edit":
            if given == {"topic"}:
                raise ValueError("content is required to edit a topic: its summary")
            return ("topic", "content", "domain", "tags")
        if not 0 < len(self.to or self.content or "") <= NAME_CHARS:
            raise ValueError(f"to is required to {self.action}: a name of a topic")
        return ("topic", "to", "content")

    def _for_entries(self, given: set[str]) -> tuple[str, ...]:
        if self.action == "retract" and self.branch:
            return ("branch",)
        if not self.entries:
            raise ValueError(f"entries is required to {self.action}: ids from recall or inspect")
        if self.action == "supersede":
            if self.to and self.content:
                raise ValueError("Give content for a new successor or to for a saved one, not both")
            return ("entries", *_TAKES["edit"]) if self.content else ("entries", "to")
        takes = _TAKES.get(self.action, ())
        if self.action in ("edit", "move") and given == {"entries"}:
            raise ValueError(f"{takes[0]} is required to {self.action}")
        return ("entries", *takes)
