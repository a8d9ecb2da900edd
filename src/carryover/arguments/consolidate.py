"""The arguments of `consolidate`."""

from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, StringConstraints, WithJsonSchema, model_validator

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.learn import LearnArguments
from carryover.arguments.schema import rare, terse
from carryover.arguments.types import Choice, Many, Name, Note, Rating, Reference, Several, Text
from carryover.model.limits import LIST_ITEMS
from carryover.model.records import EVENTS
from carryover.text.scene_parts import SCENES_PER_RUN, SUMMARY_CHARS

_Line = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1),
    AfterValidator(lambda text: " ".join(text.split())),
]
_AtomKind = Literal["fact", "decision", "pattern", "preference", "error", "debt", "constraint"]
_WRITTEN = ("memories", "handoffs", "rulings", "scenes", "persona", "doctrine", "verdicts")


class SceneArguments(Arguments):
    name: Annotated[Name, Field(min_length=1)]
    summary: Annotated[_Line, Field(max_length=SUMMARY_CHARS)] = terse(
        "At most 80 characters.", ...
    )
    heat: Rating | None = terse("5 is current work, 1 history.")
    body: Note | None = terse(
        "Markdown. Under ## Key Facts and ## Decisions, one standalone fact per "
        "bullet, ending in its atoms' ids: [id, id]."
    )


class VerdictArguments(Arguments):
    action: Choice[Literal["store", "skip", "update", "merge"]]
    entries: Several[Reference] = Field(min_length=1)
    content: Note | None = terse("For update and merge: the one text that replaces the entries.")
    into: Reference | None = terse("For skip: the atom that says it already.")
    kind: Choice[_AtomKind] | None = rare("The kind of the entry that content becomes.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.action == "merge" and not self.content:
            raise ValueError("merge needs content, the one text that replaces the entries")
        if self.action == "update" and not self.content and len(set(self.entries)) < 2:
            raise ValueError("update needs content, or both the old entry and the new")
        return self


class MemoryArguments(LearnArguments):
    from_: Several[Reference] = Field(alias="from", min_length=1)
    quote: Text
    confirms: Reference | None = None

    @model_validator(mode="after")
    def _is_a_memory(self) -> Self:
        if self.kind in (*EVENTS, "map"):
            raise ValueError(f"kind {self.kind} is not distilled. Use fact, decision or constraint")
        if self.project:
            raise ValueError("a memory stays in its conversation's project. Leave project out")
        return self


class HandoffArguments(Arguments):
    session: Reference
    content: Text


class RulingArguments(Arguments):
    pair: int = Field(ge=1)
    replaced: bool


# The agent has read learn's schema, or else the run's instructions, so this is only an outline.
_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_OUTLINE = {
    "type": "object",
    "properties": {
        **dict.fromkeys(("content", "quote", "confirms"), _TEXT),
        **dict.fromkeys(("from", "supersedes", "tags", "paths"), _TEXTS),
        "kind": _TEXT | {"enum": list(get_args(_AtomKind))},
        "guard": {"type": "object", "properties": {"commands": _TEXTS, "paths": _TEXTS}},
        "scope": _TEXT | {"enum": ["project", "global"]},
    },
    "required": ["content", "kind", "from", "quote"],
}


class ConsolidateArguments(Arguments):
    """Distil conversations and notes into memories, scenes and rules, when a run is due or the user
    asks. begin returns a lease, what to read and a hint; stop if busy. Then commit once, or abort.
    """

    effects = Effects()
    positional = "action"

    action: Choice[Literal["begin", "commit", "abort", "undo"]]
    lease: Name | None = terse("From begin.")
    memories: Many[Annotated[MemoryArguments, WithJsonSchema(_OUTLINE)]] | None = terse(
        "Each as for learn, with from (message ids) and an exact quote. Its message gives its by, "
        "at and session. May be empty.",
        listed="from: message ids. quote: exact.",
        max_length=LIST_ITEMS,
    )
    handoffs: Many[HandoffArguments] = terse("Corrected handoffs.", [], max_length=LIST_ITEMS)
    rulings: Many[RulingArguments] = terse(
        "On begin's pairs. replaced false: both hold.", [], max_length=LIST_ITEMS
    )
    scenes: Many[SceneArguments] = terse(
        "A reused name rewrites that scene.", [], max_length=SCENES_PER_RUN
    )
    persona: Note | None = terse("Whole merged Markdown about the user.")
    doctrine: Note | None = terse("Whole merged Markdown of project rules.")
    verdicts: Many[VerdictArguments] = terse(
        "Atoms with no verdict are kept.", [], max_length=LIST_ITEMS
    )

    project: Reference | None = rare("Id, name or path. Default: this one.")

    @model_validator(mode="after")
    def _fits_the_action(self) -> Self:
        if self.action in ("commit", "abort") and not self.lease:
            raise ValueError(f"lease is required to {self.action}. Call begin to get one")
        written = [name for name in _WRITTEN if getattr(self, name)]
        if written and self.action != "commit":
            raise ValueError(f"Only action commit takes {' and '.join(written)}")
        return self
