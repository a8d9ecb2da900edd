"""`crbro_learn`."""

from functools import partial
from typing import Literal

from pydantic import Field

from carryover.arguments import types
from carryover.arguments.base import Arguments, shown
from carryover.arguments.types import Choice, Name, Note, Several, Text
from carryover.compat.crbro import lines
from carryover.compat.crbro.neurons import Brain, Neuron, fields_of, with_fields
from carryover.compat.declare import Fraction
from carryover.memory import Memory
from carryover.model.changes import Details, Revise, Save
from carryover.model.dialects import rating_of
from carryover.model.errors import InvalidArgument, NotFound
from carryover.model.filters import EntryFilter
from carryover.model.ids import short_id
from carryover.model.records import Entry, ShelfLife, Source
from carryover.model.replies import Reply, compact
from carryover.text.freshness import shelf_of
from carryover.text.quoting import preview
from carryover.text.scrubber import Scrubber

_PREVIEW_CHARS = 300
_MERGED = ("tags", "rationale", "confidence", "shelf_life", "temporal", "metadata")


class Reference(Arguments):
    kind: Choice[Literal["file", "url", "person"]]
    value: types.Reference = Field(description="The path, address or name.")
    field: Name | None = Field(None, description="Where in it to look.")
    project: Name | None = Field(None, description="The project that a path is relative to.")


class LearnArguments(Arguments):
    """Save one thing that a later session should know, as soon as you learn it, in the neuron for
    its topic. It is stored at once, without any credentials. A repeat adds its keywords and
    nothing else. Returns neuron_id, entry_id and action; if near_duplicates shows an entry that
    this one outdates, retire that with crbro_revise. For the story of the session, use
    crbro_consolidate.
    """

    type: Choice[lines.EntryType] = Field(
        description="error: a mistake and its fix. debt: put off."
    )
    content: Text = Field(description="One statement that makes sense alone.")
    topic: Name | None = Field(None, description="The neuron's name. A new name makes one.")
    neuron_id: Name | None = Field(None, description="An existing neuron, in place of topic.")
    domain: Name | None = Field(None, description="A field of work, for a neuron that has none.")
    rationale: Note | None = Field(None, description="Why, for a decision.")
    supersedes: lines.Lines = Field(
        [], description="Ids or texts of the entries that this replaces."
    )
    confidence: Fraction | None = Field(None, description="How sure you are.")
    keywords: Several[Name] = Field([], description="Other words that a question might use.")
    keywords_replace: bool = Field(False, description="True drops a repeat's old keywords.")
    shelf_life: Choice[ShelfLife] | None = Field(
        None, description="90 days, 1 year, 2 years or for ever. Default: inferred."
    )
    reference: Reference | None = Field(None, description="Where it can be checked.")
    temporal: Choice[Literal["current", "historical"]] | None = Field(
        None, description="historical marks a record of how things were."
    )


def learn(memory: Memory, given: LearnArguments) -> Reply:
    brain = Brain(memory)
    neuron = _neuron(brain, given)
    replaced, unmatched = lines.named(brain, neuron, given.supersedes)
    is_original = partial(_is_original, neuron, Scrubber().text(given.rationale or ""))
    held = brain.caller.applying._replace(topics=neuron.topic_ids, kinds=[given.type])
    held = held._replace(statuses=["active", "superseded", "retracted"])
    same = list(filter(is_original, brain.records.with_text(given.content, held)))
    original = next((other for other in same if other.status == "active"), None)
    if same and not original:
        return _refusal(neuron, same[0])
    is_new = not neuron.topics or brain.is_forgotten(neuron)
    changes, topic = brain.opened(neuron, given.domain)
    entry = _entry(neuron, given, original)
    replaced = [old for old in replaced if old.status == "active" and old != original]
    entry = entry._replace(supersedes=tuple(old.id for old in replaced))
    changes += [_reset(original, entry, given)] if original else []
    written = brain.records.write([*changes, Save(entry, topic, is_original)])
    [stored], shelf = written.stored, shelf_of(written.stored[0].entry)
    is_repeat = stored.action == "duplicate"
    topics = list({*neuron.topic_ids, stored.entry.topic or ""})
    totals = lines.counts(brain.records.count_by("kind", EntryFilter(topics=topics)))
    return compact(
        neuron_id=neuron.id,
        action="skipped" if is_repeat else "created" if is_new else "updated",
        entry_id=short_id(stored.entry.id),
        **_repeat(brain, original, stored.entry) if is_repeat else {},
        near_duplicates=[
            {"id": short_id(other.id), "text": preview(other.content, _PREVIEW_CHARS)}
            | compact(conflict=disagrees)
            for other, disagrees in stored.similar
        ],
        keywords_missing=given.type == "fact" and not stored.entry.tags,
        superseded_facts=len(stored.superseded),
        supersedes_unmatched=unmatched,
        shelf_life=shelf.life,
        shelf_inferred=shelf.inferred,
        shelf_reason=shelf.reason,
        redacted=written.redacted,
        **{f"total_{name}": totals[name] for name in ("facts", "decisions", "patterns")},
        message=f"{'Already' if is_repeat else 'Saved'} in {neuron.name}.",
    )


def _neuron(brain: Brain, given: LearnArguments) -> Neuron:
    if given.neuron_id and (neuron := brain.get(given.neuron_id)):
        return neuron
    if given.topic:
        return brain.get_or_new(given.topic, fuzzy=True)
    if given.neuron_id:
        raise NotFound(f"neuron_id: there is no {shown(given.neuron_id)}. Give topic to make it.")
    raise InvalidArgument("topic is required, unless you give a neuron_id.")


def _is_original(neuron: Neuron, rationale: str, other: Entry) -> bool:
    """The same decision for another reason is a second decision."""
    has_same_reason = not rationale or other.rationale in (None, rationale)
    return other.topic in neuron.topic_ids and has_same_reason and not lines.is_forgotten(other)


def _entry(neuron: Neuron, given: LearnArguments, original: Entry | None) -> Entry:
    everywhere = given.type == "preference" or (given.type in lines.LESSONS and neuron.is_common)
    cited = given.reference
    kept = compact(
        confidence=given.confidence, reference=cited and cited.model_dump(exclude_none=True)
    )
    # A file of this project is watched for changes. Any other is only named.
    watched = [cited.value] if cited and cited.kind != "person" and not cited.project else []
    entry = Entry("", given.content, given.type)
    return entry._replace(
        scope="global" if everywhere else "project",
        rationale=given.rationale or None,
        tags=tuple(dict.fromkeys(given.keywords)),
        confidence=3 if given.confidence is None else rating_of(given.confidence),
        shelf_life=given.shelf_life,
        temporal=given.temporal or (original.temporal if original else None),
        sources=tuple(map(Source, watched)),
        pinned=lines.is_rule(entry, neuron),
        metadata=with_fields(original, **kept),
    )


def _reset(original: Entry, repeat: Entry, given: LearnArguments) -> Revise:
    """What a repeat takes away. A check was of the claim and the source that the entry had then."""
    details = Details(temporal=repeat.temporal, pinned=original.pinned or repeat.pinned)
    if given.keywords_replace:
        details["tags"] = repeat.tags
    if len({(e.temporal, repr(fields_of(e).get("reference"))) for e in (original, repeat)}) > 1:
        details["verified"] = None
    return Revise(original.id, details)


def _repeat(brain: Brain, before: Entry | None, entry: Entry) -> Reply:
    """crbro counts the sessions that have said it, the first included."""
    versions = brain.records.history([entry])[entry.id]
    first_counted = any(v.action == "confirmed" and v.session == entry.session for v in versions)
    return compact(
        duplicate=True,
        confirmations=entry.confirmations + (not first_counted),
        updated_in_place=before and any(getattr(before, n) != getattr(entry, n) for n in _MERGED),
    )


def _refusal(neuron: Neuron, retired: Entry) -> Reply:
    return {
        "neuron_id": neuron.id,
        "action": "skipped_retired",
        "skipped_retired": {"id": short_id(retired.id), "status": retired.status},
        "message": f"Not saved: the same words were {retired.status}. If they hold again, "
        "give that id to crbro_revise with status active.",
    }
