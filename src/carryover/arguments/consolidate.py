"""The arguments of `consolidate`."""

from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, StringConstraints, WithJsonSchema, model_validator

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.learn import LearnArguments
from carryover.arguments.schema import rare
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
    summary: Annotated[_Line, Field(max_length=SUMMARY_CHARS)] = Field(
        description="At most 80 characters."
    )
    heat: Rating | None = Field(None, description="5 is current work, 1 history.")
    body: Note | None = Field(
        None,
        description="Markdown. Under ## Key Facts and ## Decisions, one standalone fact per "
        "bullet, ending in its atoms' ids: [id, id].",
    )


class VerdictArguments(Arguments):
    action: Choice[Literal["store", "skip", "update", "merge"]]
    entries: Several[Reference] = Field(min_length=1)
    content: Note | None = Field(None, description="The one text that replaces the entries.")
    into: Reference | None = Field(None, description="For skip: the atom that says it already.")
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
        **dict.fromkeys(("from", "supersedes", "paths"), _TEXTS),
        "kind": _TEXT | {"enum": list(get_args(_AtomKind))},
        "guard": {"type": "object", "properties": {"commands": _TEXTS, "paths": _TEXTS}},
        "scope": _TEXT | {"enum": ["project", "global"]},
    },
    "required": ["content", "kind", "from", "quote"],
}


class ConsolidateArguments(Arguments):
    """Distil conversations into memories, and saved notes (atoms) into scenes and rules. Use it
    when a run is due or the user asks. begin returns a lease and what to read; stop if it says
    busy. Work from that reply alone, then commit once, all or nothing, or abort. undo takes back
    the latest run.
    """

    effects = Effects()
    positional = "action"

    action: Choice[Literal["begin", "commit", "abort", "undo"]]
    lease: Name | None = Field(None, description="From begin.")
    memories: Many[Annotated[MemoryArguments, WithJsonSchema(_OUTLINE)]] | None = Field(
        None,
        max_length=LIST_ITEMS,
        description="Each with from (message ids) and an exact quote. May be empty.",
    )
    handoffs: Many[HandoffArguments] = Field(
        [], max_length=LIST_ITEMS, description="Corrected handoffs."
    )
    rulings: Many[RulingArguments] = Field(
        [], max_length=LIST_ITEMS, description="On begin's pairs. replaced false: both hold."
    )
    scenes: Many[SceneArguments] = Field(
        [], max_length=SCENES_PER_RUN, description="A reused name rewrites that scene."
    )
    persona: Note | None = Field(None, description="Whole merged Markdown about the user.")
    doctrine: Note | None = Field(None, description="Whole merged Markdown of project rules.")
    verdicts: Many[VerdictArguments] = Field(
        [], max_length=LIST_ITEMS, description="Atoms with no verdict are kept."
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
