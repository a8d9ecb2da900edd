"""The arguments of `learn`."""

from typing import Self

from pydantic import Field, model_validator

from carryover.arguments.base import Arguments
from carryover.arguments.schema import rare, terse
from carryover.arguments.types import (
    Choice,
    Globs,
    Many,
    Name,
    Note,
    Object,
    Rating,
    Reference,
    Several,
    Text,
    When,
    distinct,
)
from carryover.model.limits import LIST_ITEMS
from carryover.model.records import Guard, Kind, Scope, ShelfLife, Temporal


class GuardArguments(Arguments):
    commands: Many[Name] = Field([], max_length=LIST_ITEMS)
    paths: Globs = Field([])

    @model_validator(mode="after")
    def _is_narrow(self) -> Self:
        from carryover.text.broad_guards import too_broad

        if name := too_broad(Guard(distinct(self.commands), distinct(self.paths))):
            example = "npm install" if name == "commands" else "db/migrations/**"
            raise ValueError(
                f"its {name} would match nearly everything. Name what the rule forbids, "
                f"such as {example!r}"
            )
        return self

    def record(self) -> Guard | None:
        """One that forbids nothing is no guard."""
        guard = Guard(distinct(self.commands), distinct(self.paths))
        return guard if any(guard) else None


class LearnArguments(Arguments):
    """Save one thing that a later session should know, as soon as you learn it. Credentials are
    taken out. If the reply has may_replace, rule on it as its hint says.
    """

    positional = "content"

    content: Text = terse(
        "One statement that makes sense alone, with names and values.",
        ...,
        listed="One statement that makes sense alone.",
    )
    kind: Choice[Kind] = terse(
        "Default fact. A topic has one map: its overview.",
        "fact",
        listed="constraint: a rule. error: with its fix.",
    )
    topic: Name | None = terse("A short subject. Default: the closest one.")
    scope: Choice[Scope] | None = terse(
        "Default project. global: it holds in every project.", listed="global: in every project."
    )
    project: Reference | None = terse("Id, name or path. Default: this one.")
    tags: Several[Name] = Field([], description="Other words to find it by.")
    rationale: Note | None = terse("Why, for a decision.")
    importance: Rating | None = terse("Default 3.")
    supersedes: Several[Reference] = terse(
        "Ids of entries that this replaces.", [], listed="Ids that it corrects."
    )
    sources: Several[Reference] = terse(
        "URLs or project files (src/db.py#L10-20). It turns stale if they change.",
        [],
        listed="URLs or files (src/db.py#L10-20); stale if they change.",
    )
    paths: Globs = terse("Globs of the files that it is about.", [], listed="Globs of its files.")
    guard: GuardArguments | None = terse(
        "What a rule forbids: commands by their leading words, files by globs.",
        listed="What a rule forbids: commands' leading words, file globs.",
    )
    shelf_life: Choice[ShelfLife] | None = rare(
        "90 days, 1 year, 2 years or for ever. Default: inferred."
    )
    due: When | None = terse("The day that a goal is due.")

    dedup: bool = rare("False stores even a repeat.", True)
    title: Name | None = rare("A heading.")
    entities: Several[Name] = rare("The people, products and parts that it is about.", [])
    related: Several[Reference] = rare("Ids of entries to link it to.", [])
    domain: Name | None = rare("A field of work that spans topics.")
    channel: Name | None = rare("Where the conversation took place, such as telegram.")
    by: Name | None = rare("Who said or wrote it.")
    confidence: Rating | None = rare("How sure the author is. Default 3.")
    temporal: Choice[Temporal] | None = rare("historical marks a record of how things were.")
    metadata: Object | None = rare("Any JSON object, kept with the entry.")
    at: When | None = rare("When it was recorded. Default: now.")
    external_id: Name | None = rare("Your own key in the project. The same key again updates.")
    session: Name | None = rare("Your own name for the conversation that it belongs to.")
