"""`crbro_learn`."""

from contextlib import suppress
from typing import Literal

from pydantic import Field

from carryover.arguments import types
from carryover.arguments.base import Arguments, shown
from carryover.arguments.types import Choice, Name, Note, Several, Text
from carryover.compat.crbro.binding import is_common
from carryover.compat.crbro.entries import (
    LESSONS,
    EntryType,
    Lines,
    counts,
    is_forgotten,
    to_change,
)
from carryover.compat.crbro.neurons import (
    NO_DOMAIN,
    SYSTEM,
    Brain,
    Neuron,
    topic_for,
    with_fields,
)
from carryover.compat.declaring import Fraction
from carryover.compat.looking import own_fields
from carryover.entries.amending import amend
from carryover.entries.context import Context, Work
from carryover.entries.namesakes import edit_each
from carryover.entries.references import may_change
from carryover.entries.save import Draft, fold, new_entry, save, supersede
from carryover.entries.sources import cite_all
from carryover.model.dialects import rating_of
from carryover.model.errors import InvalidArgument, InvalidInput, NotFound
from carryover.model.ids import short_id
from carryover.model.records import Entry, ShelfLife, Source
from carryover.model.replies import Reply, compact
from carryover.text.freshness import shelf_of
from carryover.text.quoting import preview
from carryover.text.sameness import fingerprint
from carryover.text.scrubbing import Scrubber

_PREVIEW_CHARS = 300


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

    type: Choice[EntryType] = Field(description="error: a mistake and its fix. debt: put off.")
    content: Text = Field(description="One statement that makes sense alone.")
    topic: Name | None = Field(None, description="The neuron's name. A new name makes one.")
    neuron_id: Name | None = Field(None, description="An existing neuron, in place of topic.")
    domain: Name | None = Field(None, description="A field of work, for a neuron that has none.")
    rationale: Note | None = Field(None, description="Why, for a decision.")
    supersedes: Lines = Field([], description="Ids or texts of the entries that this replaces.")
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


def learn(context: Context, given: LearnArguments) -> Reply:
    context.searcher.prepare([Scrubber().text(given.content)])
    with context.write() as work:
        brain, scrubber = Brain(work), Scrubber()
        neuron = _neuron(brain, given, scrubber)
        entry = scrubber.record(_entry(work, neuron, given))
        twins = _twins(work, neuron, entry)
        if twins and twins[0].status != "active":
            return _refusal(neuron, twins[0])
        is_new = not neuron.topics or brain.is_forgotten(neuron)
        neuron = filed(work, neuron, entry, given.domain)
        outcome = _store(work, neuron, entry, twins[0] if twins else None, given)
        totals = counts(work.tx.entries.count_by("kind", neuron.entries))
    context.catch_up()
    action = "skipped" if twins else "created" if is_new else "updated"
    return {
        "neuron_id": neuron.id,
        "action": action,
        **outcome,
        **compact(redacted=scrubber.kinds),
        **{f"total_{name}": totals[name] for name in ("facts", "decisions", "patterns")},
        "message": f"{'Already' if twins else 'Saved'} in {neuron.name}.",
    }


def filed(work: Work, neuron: Neuron, entry: Entry, domain: str | None) -> Neuron:
    """The neuron, with the topic that an entry belongs in first. A domain only fills a gap."""
    topic = topic_for(work, neuron, entry)
    neuron = neuron._replace(topics=(topic, *(t for t in neuron.topics if t.id != topic.id)))
    if domain and domain != NO_DOMAIN == neuron.domain:
        edit_each(work, neuron.topic_ids, lambda each: each._replace(domain=domain))
    return neuron


def _neuron(brain: Brain, given: LearnArguments, scrubber: Scrubber) -> Neuron:
    if given.neuron_id and (neuron := brain.get(given.neuron_id)):
        return neuron
    if given.topic:
        name = scrubber.text(given.topic)
        return brain.get(name, fuzzy=True) or Neuron.called(name)
    if given.neuron_id:
        raise NotFound(f"neuron_id: there is no {shown(given.neuron_id)}. Give topic to make it.")
    raise InvalidArgument("topic is required, unless you give a neuron_id.")


def _entry(work: Work, neuron: Neuron, given: LearnArguments) -> Entry:
    everywhere = given.type in LESSONS and is_common(neuron)
    entry = new_entry(work, given.content, given.type, "global" if everywhere else None)._replace(
        rationale=given.rationale or None,
        tags=tuple(dict.fromkeys(given.keywords)),
        confidence=3 if given.confidence is None else rating_of(given.confidence),
        shelf_life=given.shelf_life,
        temporal=given.temporal,
        sources=_sources(work, given.reference),
        session=work.session().id,
    )
    reference = given.reference and given.reference.model_dump(exclude_none=True)
    return with_fields(entry, confidence=given.confidence, reference=reference)


def _sources(work: Work, reference: Reference | None) -> tuple[Source, ...]:
    """A file of this project is watched for changes. Any other is only named."""
    if reference and reference.kind != "person" and not reference.project:
        with suppress(InvalidInput):
            return cite_all(work, [reference.value])
    return ()


def _twins(work: Work, neuron: Neuron, entry: Entry) -> list[Entry]:
    """The neuron's entries of the same words, the active ones first."""
    same = work.applying._replace(
        topics=neuron.topic_ids,
        kinds=[entry.kind],
        statuses=["active", "superseded", "retracted"],
        fingerprint=fingerprint(entry.content),
    )
    twins = (e for e in work.tx.entries.find(same) if may_change(work, e) and not is_forgotten(e))
    # The same decision for another reason is a second decision.
    kept = (e for e in twins if not entry.rationale or e.rationale in (None, entry.rationale))
    return sorted(kept, key=lambda twin: twin.status != "active")


def _refusal(neuron: Neuron, retired: Entry) -> Reply:
    return {
        "neuron_id": neuron.id,
        "action": "skipped_retired",
        "skipped_retired": {"id": short_id(retired.id), "status": retired.status},
        "message": f"Not saved: the same words were {retired.status}. If they hold again, "
        "give that id to crbro_revise with status active.",
    }


def _store(
    work: Work, neuron: Neuron, entry: Entry, twin: Entry | None, given: LearnArguments
) -> Reply:
    named, unmatched = to_change(work, neuron, given.supersedes)
    replaced = [old for old in named if old.status == "active" and old != twin]
    entry = entry._replace(supersedes=tuple(old.id for old in replaced))
    if twin:
        stored, details = _repeat(work, twin, entry, given)
        for old in replaced:
            supersede(work, old, stored)
    else:
        saved = save(work, Draft(entry, neuron.topics[0].name, dedup=False))
        alike = [_alike(work, *each) for each in saved.similar]
        stored, details = saved.entry, compact(near_duplicates=alike)
        details |= compact(keywords_missing=entry.kind == "fact" and not entry.tags)
    shelf = shelf_of(stored)
    return details | compact(
        entry_id=short_id(stored.id),
        superseded_facts=len(replaced),
        supersedes_unmatched=unmatched,
        shelf_life=shelf.life,
        shelf_inferred=shelf.inferred,
        shelf_reason=shelf.reason,
    )


def _repeat(work: Work, twin: Entry, entry: Entry, given: LearnArguments) -> tuple[Entry, Reply]:
    before = own_fields(twin, SYSTEM)
    entry = with_fields(entry, **before | own_fields(entry, SYSTEM))
    folded = stored = fold(work, twin, entry)
    if given.keywords_replace:
        stored = stored._replace(tags=entry.tags)
    # A check was of the claim and the source that the entry had then.
    if (stored.temporal, own_fields(stored, SYSTEM).get("reference")) != (
        twin.temporal,
        before.get("reference"),
    ):
        stored = with_fields(stored, verification=None)._replace(verified=None)
    stored = amend(work, folded, stored)
    # crbro counts the sessions that have said it, the first included.
    first_counted = work.tx.versions.exists(twin.id, "confirmed", twin.session)
    return stored, compact(
        duplicate=True,
        confirmations=stored.confirmations + (not first_counted),
        updated_in_place=stored._replace(confirmations=twin.confirmations) != twin,
    )


def _alike(work: Work, entry_id: str, conflict: bool) -> Reply:
    entry = work.tx.entries.get(entry_id)
    text = entry and preview(entry.content, _PREVIEW_CHARS)
    return compact(id=short_id(entry_id), text=text, conflict=conflict)
