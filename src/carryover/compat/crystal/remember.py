"""`crystal_remember`."""

from typing import Annotated

from pydantic import Field, StringConstraints

from carryover.arguments.types import NUMBER, Choice, Name, Several, Text
from carryover.compat.crystal.memories import (
    SYSTEM,
    Category,
    CrystalArguments,
    Store,
    place_of,
)
from carryover.compat.declaring import Fraction
from carryover.entries.amending import add_tags
from carryover.entries.context import Context, Work
from carryover.entries.save import Draft, new_entry, save
from carryover.model.dialects import CRYSTAL_KINDS, rating_of
from carryover.model.ids import short_id
from carryover.model.records import Entry
from carryover.model.replies import Reply, compact
from carryover.text.sameness import fingerprint
from carryover.text.scrubbing import Scrubber

_Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
_Valence = Annotated[float, Field(ge=-1, le=1), NUMBER]


class RememberArguments(CrystalArguments):
    """Save one memory for later sessions, at once and without any credentials. A goal stays in
    crystal_wake's briefing until it is closed, and a decision for 7 days. Returns memoryId; saving
    the same memory again gives the same id.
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


def remember(context: Context, given: RememberArguments) -> Reply:
    context.searcher.prepare([Scrubber().text(given.content)])
    with context.write() as work:
        scrubber = Scrubber()
        entry = scrubber.record(_entry(work, given))
        if twin := _twin(work, entry):
            stored = add_tags(work, twin, entry.tags)
        else:
            stored = save(work, Draft(entry, dedup=False)).entry
    context.catch_up()
    return {
        "ok": True,
        "id": short_id(stored.id),
        "memoryId": short_id(stored.id),
        "title": stored.title,
        "store": given.store,
        "category": given.category,
    } | compact(duplicate=twin is not None, redacted=scrubber.kinds)


def _entry(work: Work, given: RememberArguments) -> Entry:
    kept = {"store", "category", "confidence", "valence", "arousal"}
    return new_entry(work, given.content, CRYSTAL_KINDS[given.category])._replace(
        title=given.title,
        tags=tuple(dict.fromkeys(given.tags)),
        channel=given.channel or None,
        confidence=3 if given.confidence is None else rating_of(given.confidence),
        metadata={SYSTEM: given.model_dump(include=kept, exclude_none=True)},
        session=work.session().id,
    )


def _twin(work: Work, entry: Entry) -> Entry | None:
    """Another title, channel, store or category makes another memory of the same words."""
    same_words = work.applying._replace(kinds=[entry.kind], fingerprint=fingerprint(entry.content))
    labels = (entry.title, entry.channel, place_of(entry))
    others = work.tx.entries.find(same_words)
    return next((e for e in others if (e.title, e.channel, place_of(e)) == labels), None)
