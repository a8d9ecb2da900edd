"""`crbro_revise`."""

from typing import Literal

from pydantic import Field

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.types import Choice, Name, Note, Reference, Several
from carryover.compat.crbro.entries import Lines, move, to_change
from carryover.compat.crbro.neurons import NO_DOMAIN, Brain, Neuron, with_fields
from carryover.compat.crbro.shared import refuse_if_shared, shared_warning
from carryover.entries.context import Context, Work
from carryover.entries.links import tie_topics
from carryover.entries.namesakes import edit_each
from carryover.entries.statuses import Verdict, judge
from carryover.model.errors import InvalidArgument, InvalidInput
from carryover.model.ids import short_id
from carryover.model.records import Entry, Topic
from carryover.model.replies import Reply, compact
from carryover.text.scrubbing import Scrubber

_SPLIT_STRENGTH = 0.6


class Evidence(Arguments):
    method: Choice[Literal["source", "user"]] = Field(description="What you checked it against.")
    reference: Reference | None = Field(None, description="Which source. Required with source.")


class ReviseArguments(Arguments):
    """Correct a neuron; history is kept. Give entries a status: superseded when things changed,
    retracted when they were never true, active to undo either, verified when you have checked that
    they still hold. Or move them to another neuron, or edit the neuron's summary, domain, tags and
    name. To save what holds now, use crbro_learn.
    """

    effects = Effects(idempotent=True)

    neuron: Name = Field(description="Id or name.")
    facts: Lines = Field([], description="Ids or whole texts of facts.")
    entries: Lines = Field([], description="Ids or whole texts of entries of the other kinds.")
    status: Choice[Verdict] = Field("superseded", description="Default superseded.")
    note: Note | None = Field(None, description="Why.")
    evidence: Evidence | None = Field(None, description="How you checked, for verified.")
    summary: Note | None = Field(None, description="The neuron's new summary.")
    domain: Name | None = Field(None, description="Its new domain.")
    tags: Several[Name] | None = Field(None, description="Its tags, in place of the old ones.")
    name: Name | None = Field(None, description="Its new name. The id stays.")
    move_to: Name | None = Field(None, description="A neuron, made if new, to move the entries to.")


def revise(context: Context, given: ReviseArguments) -> Reply:
    lines = [*given.facts, *given.entries]
    edits = {
        name: value
        for name in ("summary", "domain", "tags", "name")
        if (value := getattr(given, name)) is not None and (value or name in ("summary", "tags"))
    }
    if not lines and (given.move_to or not edits):
        raise InvalidArgument("Give facts or entries, or one of summary, domain, tags and name.")
    if given.evidence and given.evidence.method == "source" and not given.evidence.reference:
        raise InvalidArgument("evidence.reference is required with the method source.")
    with context.write() as work:
        brain = Brain(work)
        neuron = brain.find(given.neuron, "neuron", fuzzy=True)
        entries, unmatched = to_change(work, neuron, lines)
        if given.move_to:
            outcome = _move(work, brain, neuron, entries, given)
        else:
            outcome = _judge(work, entries, given)
        changed = _edit(work, neuron, edits)
        notes = compact(unmatched=unmatched, redacted=work.tx.redacted)
        notes |= shared_warning(work, neuron) if entries else {}
    context.catch_up()
    return {"neuron_id": neuron.id, **outcome, "changed": changed, **notes}


def judge_by(
    work: Work, entries: list[Entry], verdict: Verdict, note: str | None, evidence: Evidence | None
) -> list[Entry]:
    """A check's evidence, or its lack of any, replaces that of the check before."""
    if verdict == "verified":
        kept = evidence and evidence.model_dump(exclude_none=True)
        entries = [with_fields(entry, verification=kept) for entry in entries]
    return judge(work, entries, verdict, note or None)


def _judge(work: Work, entries: list[Entry], given: ReviseArguments) -> Reply:
    changed = judge_by(work, entries, given.status, given.note, given.evidence)
    facts = sum(entry.kind == "fact" for entry in changed)
    reply = {
        "status": given.status,
        "revised_facts": facts,
        "revised_entries": len(changed) - facts,
    }
    if given.status != "verified":
        return reply
    retired = [short_id(entry.id) for entry in entries if entry.status != "active"]
    return (
        reply | {"verified": [short_id(e.id) for e in changed]} | compact(retired_targets=retired)
    )


def _move(
    work: Work, brain: Brain, neuron: Neuron, entries: list[Entry], given: ReviseArguments
) -> Reply:
    name = Scrubber().text(given.move_to or "")
    target = brain.get(name) or Neuron.called(name)
    if target.id == neuron.id:
        raise InvalidInput("move_to is the neuron that they are in. Name another.")
    refuse_if_shared(work, "move_to", neuron, target)
    move(work, entries, target, given.note or None)
    if entries:
        ends = (neuron.topic_ids[0], Brain(work).find(target.id, "move_to").topic_ids[0])
        tie_topics(work, ends, "hierarchy", _SPLIT_STRENGTH)
    is_new = bool(entries) and not target.topics
    return {"moved_to": target.id, "created": is_new, "moved": len(entries)}


def _edit(work: Work, neuron: Neuron, edits: Reply) -> list[str]:
    values: Reply = {
        "summary": edits.get("summary") or None,
        "domain": None if edits.get("domain") == NO_DOMAIN else edits.get("domain"),
        "tags": tuple(dict.fromkeys(edits.get("tags", ()))),
        "name": edits.get("name"),
    }
    wanted = {name: values[name] for name in edits}

    def edited(topic: Topic) -> Topic:
        new = topic._replace(**wanted)
        # Otherwise the id would follow the name.
        return new if new.name == topic.name else with_fields(new, id=neuron.id, type=neuron.type)

    before = edit_each(work, neuron.topic_ids, edited)
    changed = (name for topic in before for name in wanted if getattr(topic, name) != wanted[name])
    return list(dict.fromkeys(changed))
