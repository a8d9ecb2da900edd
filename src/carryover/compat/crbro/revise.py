"""`crbro_revise`."""

from typing import Literal

from pydantic import Field

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.types import Choice, Name, Note, Reference, Several
from carryover.compat.crbro import lines
from carryover.compat.crbro.neurons import GENERAL, Brain, Neuron, with_fields
from carryover.memory import Memory
from carryover.model.changes import Change, Revise, ReviseTopic, Tie, TopicDetails, Verdict
from carryover.model.errors import InvalidArgument, InvalidInput
from carryover.model.ids import short_id
from carryover.model.records import Entry
from carryover.model.replies import Reply, compact

_Status = Literal["superseded", "retracted", "active", "verified"]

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
    facts: lines.Lines = Field([], description="Ids or whole texts of facts.")
    entries: lines.Lines = Field(
        [], description="Ids or whole texts of entries of the other kinds."
    )
    status: Choice[_Status] | None = Field(
        None, description="Default superseded, unless they move."
    )
    note: Note | None = Field(None, description="Why.")
    evidence: Evidence | None = Field(None, description="How you checked, for verified.")
    summary: Note | None = Field(None, description="The neuron's new summary.")
    domain: Name | None = Field(None, description="Its new domain.")
    tags: Several[Name] | None = Field(None, description="Its tags, in place of the old ones.")
    name: Name | None = Field(None, description="Its new name. The id stays.")
    move_to: Name | None = Field(None, description="A neuron, made if new, to move the entries to.")


def revise(memory: Memory, given: ReviseArguments) -> Reply:
    named, edits = [*given.facts, *given.entries], _edits(given)
    if not named and (given.move_to or not edits):
        raise InvalidArgument("Give facts or entries, or one of summary, domain, tags and name.")
    if given.evidence and given.status != "verified":
        raise InvalidArgument("evidence tells how an entry was checked. Give status verified.")
    if given.evidence and given.evidence.method == "source" and not given.evidence.reference:
        raise InvalidArgument("evidence.reference is required with the method source.")
    brain = Brain(memory)
    neuron = brain.find(given.neuron, "neuron", fuzzy=True)
    entries, unmatched = lines.named(brain, neuron, named)
    target = brain.get_or_new(given.move_to) if given.move_to else None
    status = given.status or (None if target else "superseded")
    changes = _moved(brain, neuron, entries, target, given.note) if target else []
    changes += judged(entries, status, given.note, given.evidence) if status else []
    changes += [ReviseTopic(topic, edits) for topic in neuron.topic_ids]
    # Otherwise the id would follow the name.
    changes += neuron.marked(id=neuron.id, type=neuron.type) if given.name else []
    written = brain.records.write(changes)
    revised = {entry.id: entry for entry in written.revised}
    facts = sum(entry.kind == "fact" for entry in revised.values())
    before = [topic for topic in written.topics if topic.id in neuron.topic_ids]
    changed = [n for n, new in edits.items() if any(getattr(t, n) != new for t in before)]
    reply: Reply = {"neuron_id": neuron.id, "changed": changed}
    if target:
        is_new = bool(revised) and not target.topics
        reply |= {"moved_to": target.id, "created": is_new, "moved": len(revised)}
    if status:
        reply |= {"status": status, "revised_facts": facts, "revised_entries": len(revised) - facts}
    if status == "verified":
        retired = [short_id(entry.id) for entry in entries if entry.status != "active"]
        reply |= {"verified": list(map(short_id, revised))} | compact(retired_targets=retired)
    warning = entries and brain.shared_warning(neuron)
    return reply | compact(unmatched=unmatched, redacted=written.redacted, shared_warning=warning)


def judged(
    entries: list[Entry], verdict: Verdict, note: str | None, evidence: Evidence | None = None
) -> list[Revise]:
    """A check's evidence, or its lack of any, replaces that of the check before."""
    if verdict != "verified":
        return [Revise(entry.id, verdict=verdict, note=note) for entry in entries]
    kept = evidence and evidence.model_dump(exclude_none=True)
    return [
        Revise(entry.id, {"metadata": with_fields(entry, verification=kept)}, None, verdict, note)
        for entry in entries
        if entry.status == "active"
    ]


def _moved(
    brain: Brain, source: Neuron, entries: list[Entry], target: Neuron, note: str | None
) -> list[Change]:
    if target.id == source.id:
        raise InvalidInput("move_to is the neuron that they are in. Name another.")
    brain.refuse_if_shared("move_to", source, target)
    changes = lines.moved(brain, entries, target, note) if entries else []
    if entries and all(far.id != target.id for far, _ in brain.connections(source)):
        changes.append(Tie(source.topic_ids[0], target.name, "hierarchy", _SPLIT_STRENGTH))
    return changes


def _edits(given: ReviseArguments) -> TopicDetails:
    edits = TopicDetails()
    if given.summary is not None:
        edits["summary"] = given.summary or None
    if given.domain:
        edits["domain"] = None if given.domain == GENERAL else given.domain
    if given.tags is not None:
        edits["tags"] = tuple(dict.fromkeys(given.tags))
    if given.name:
        edits["name"] = given.name
    return edits
