"""`crystal_remember`."""

from typing import Annotated

from pydantic import Field, StringConstraints

from carryover.arguments.types import NUMBER, Choice, Name, Several, Text
from carryover.compat.crystal.memories import SYSTEM, Category, Store, place_of
from carryover.compat.crystal.scopes import InProject, in_project
from carryover.compat.declare import Fraction
from carryover.memory import Memory
from carryover.model.changes import NameProject, Save
from carryover.model.dialects import CRYSTAL_KINDS, rating_of
from carryover.model.ids import short_id
from carryover.model.records import Entry
from carryover.model.replies import Reply, compact
from carryover.text.scrubber import Scrubber

_Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
_Valence = Annotated[float, Field(ge=-1, le=1), NUMBER]


class RememberArguments(InProject):
    """Save one memory for later sessions, at once and without any credentials. A goal, or
    anything in the prospective store, stays in crystal_wake's briefing until it is closed, and a
    decision for 7 days. Returns memoryId; saving the same memory again gives the same id.
    """

    store: Choice[Store] = Field(
        description="episodic: what happened. semantic: what is so. procedural: how to. "
        "prospective: what is planned. sensory: raw input."
    )
    category: Choice[Category] = Field(description="What sort of memory it is.")
    title: _Title = Field(description="A heading that makes sense alone, best under 80 characters.")
    content: Text = Field(description="The memory, with names and values.")
    tags: Several[Name] = Field([], description="Other words to find it by.")
    confidence: Fraction | None = Field(None, description="How sure you are.")
    valence: _Valence | None = Field(None, description="How bad or good it felt.")
    arousal: Fraction | None = Field(None, description="How intense it felt.")
    channel: Name | None = Field(None, description="Where the conversation took place.")
    agent_id: Name | None = Field(None, description="Which agent you are.")


def remember(memory: Memory, given: RememberArguments) -> Reply:
    labels = (Scrubber().text(given.title), (given.store, given.category))
    # Another title, store or category makes another memory of the same words.
    save = Save(_entry(given), folds_into=lambda other: (other.title, place_of(other)) == labels)
    there, new_names = in_project(memory, given)
    written = there.records.write([NameProject(new_names), save] if new_names else [save])
    [stored] = written.stored
    return compact(
        ok=True,
        id=short_id(stored.entry.id),
        memoryId=short_id(stored.entry.id),
        title=stored.entry.title,
        store=given.store,
        category=given.category,
        duplicate=stored.action == "duplicate",
        similarMemoryIds=[short_id(other.id) for other, _ in stored.similar],
        redacted=written.redacted,
    )


def _entry(given: RememberArguments) -> Entry:
    kept = {"store", "category", "confidence", "valence", "arousal"}
    return Entry(
        "",
        given.content,
        # What is only planned is an open goal, whatever it will be once it has happened.
        "goal" if given.store == "prospective" else CRYSTAL_KINDS[given.category],
        title=given.title,
        tags=tuple(dict.fromkeys(given.tags)),
        channel=given.channel or None,
        confidence=3 if given.confidence is None else rating_of(given.confidence),
        by=given.agent_id or None,
        metadata={SYSTEM: given.model_dump(include=kept, exclude_none=True)},
    )
