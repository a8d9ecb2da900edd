"""`crbro_revise`."""

from typing import Literal

from pydantic import Field

from carryover.arguments import revise as native
from carryover.arguments.base import Arguments, Effects
from carryover.arguments.types import Choice, Name, Note, Reference, Several
from carryover.compat.crbro.entries import Lines, move, to_change
from carryover.compat.crbro.neurons import NO_DOMAIN, Brain, Neuron, changeable, with_fields
from carryover.compat.crbro.shared import refuse_if_shared, shared_warning
from carryover.domain.errors import InvalidArgument, InvalidInput
from carryover.domain.ids import short_id
from carryover.domain.records import Entry
from carryover.domain.scrubbing import Scrubber
from carryover.operations import entry_edits, topic_edits
from carryover.operations.context import Context, Work
from carryover.operations.linking import tie
from carryover.operations.replies import Reply, compact

Verdict = Literal["superseded", "retracted", "active", "verified"]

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


def judge(
    work: Work,
    entries: list[Entry],
    verdict: Verdict,
    note: str | None,
    evidence: Evidence | None = None,
) -> list[Entry]:
    """Record a verdict on entries, and return those that it changed."""
    changed = []
    for entry in entries:
        if verdict == "verified" and entry.status == "active":
            new = entry_edits.verified(work, native.ReviseArguments(action="verify"), entry)
            new = with_fields(new, verification=evidence and evidence.model_dump(exclude_none=True))
        elif verdict == "verified" or entry.status == verdict:
            continue
        elif verdict == "active":
            new = entry._replace(status="active", superseded_by=None)
        else:
            new = entry._replace(status=verdict)
        action = "restored" if verdict == "active" else verdict
        changed.append(work.tx.versions.revise(new, action, note or None))
        if new.kind == "map" and new.topic and verdict == "active":
            topic_edits.keep_newest_map(work, new.topic, preferred=new.id)
    return changed


def _judge(work: Work, entries: list[Entry], given: ReviseArguments) -> Reply:
    changed = judge(work, entries, given.status, given.note, given.evidence)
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
        work.tx.links.save(tie(work, ends, "topics", "hierarchy", _SPLIT_STRENGTH))
    is_new = bool(entries) and not target.topics
    return {"moved_to": target.id, "created": is_new, "moved": len(entries)}


def _edit(work: Work, neuron: Neuron, edits: Reply) -> list[str]:
    values: Reply = {
        "summary": edits.get("summary") or None,
        "domain": None if edits.get("domain") == NO_DOMAIN else edits.get("domain"),
        "tags": tuple(dict.fromkeys(edits.get("tags", ()))),
        "name": edits.get("name"),
    }
    changed: Reply = {}
    for topic in changeable(work, neuron):
        new = {name: values[name] for name in edits if values[name] != getattr(topic, name)}
        if "name" in new:
            edited = with_fields(topic._replace(**new), id=neuron.id, type=neuron.type)
            topic_edits.rename(work, edited, edited.name)
        elif new:
            work.tx.topics.save(topic._replace(**new))
        changed |= new
    return list(changed)
