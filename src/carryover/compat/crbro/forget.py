"""`crbro_forget`. Its users expect to be able to undo it, so it retracts and never erases."""

from collections.abc import Iterable
from typing import get_args

from pydantic import Field

from carryover.arguments.base import Arguments, Effects, shown
from carryover.arguments.types import Name
from carryover.compat.crbro import lines
from carryover.compat.crbro.days import find_log
from carryover.compat.crbro.neurons import Brain, Neuron, fields_of, with_fields
from carryover.memory import Memory
from carryover.model.changes import Change, Revise, Tie
from carryover.model.errors import InvalidArgument, InvalidInput, NotFound
from carryover.model.ids import short_id
from carryover.model.records import Entry, Status
from carryover.model.replies import Reply, compact

_MODES = ("facts", "entire", "restore", "merge_into", "session")
_IDS_SHOWN = 50
_BACKUP = "Kept in the store's history."
_NOT_ERASED = "Hidden, not erased. `carryover forget --entries ID` erases for good."


class ForgetArguments(Arguments):
    """Take things out of recall, in a way that restore undoes. Give a neuron and one of facts,
    entire, restore or merge_into, or a session alone. entire first only reports what would go, and
    gives a confirm_token. For what is merely out of date, use crbro_revise. Nothing is erased: for
    a leaked secret, the user runs `carryover forget`.
    """

    effects = Effects(destructive=True)

    neuron: Name | None = Field(None, description="Exact id or name.")
    facts: lines.Lines = Field([], description="Ids or whole texts of entries of any kind.")
    entire: bool = Field(False, description="The whole neuron.")
    confirm_token: Name | None = Field(None, description="From the first call with entire.")
    restore: bool = Field(False, description="Bring back what was forgotten or merged away.")
    merge_into: Name | None = Field(None, description="The neuron that takes this one's entries.")
    session: Name | None = Field(None, description="A day log's id.")


def forget(memory: Memory, given: ForgetArguments) -> Reply:
    if sum(bool(getattr(given, mode)) for mode in _MODES) != 1 or (given.session and given.neuron):
        raise InvalidArgument(
            "Give a neuron and exactly one of facts, entire, restore and merge_into, "
            "or a session alone. Nothing was changed."
        )
    brain = Brain(memory)
    if given.session:
        log = find_log(brain, given.session)
        return {"session_id": log.id} | _hide(brain, hidden(log.episodes))
    if given.restore and given.neuron and (forgotten := brain.get(given.neuron)):
        return _restore(brain, forgotten)
    neuron = brain.find(given.neuron, "neuron")
    if given.merge_into:
        return _merge(brain, neuron, brain.find(given.merge_into, "merge_into"))
    if given.entire:
        return _entire(brain, neuron, given.confirm_token)
    entries, unmatched = lines.named(brain, neuron, given.facts)
    notes = compact(unmatched=unmatched, shared_warning=brain.shared_warning(neuron))
    return {"neuron_id": neuron.id} | _hide(brain, hidden(entries)) | notes


def hidden(entries: Iterable[Entry]) -> list[Change]:
    """Each entry remembers the status that restoring gives back."""
    return [
        Revise(e.id, {"status": "retracted", "metadata": with_fields(e, forgotten=e.status)})
        for e in entries
    ]


def merged(brain: Brain, entries: list[Entry], source: Neuron, target: Neuron) -> list[Change]:
    moves = lines.moved(brain, entries, target, merged_from=source.id)
    return moves + source.marked(forgotten=True, merged_into=target.id)


def _hide(brain: Brain, changes: list[Change], confirm: str | None = None) -> Reply:
    entries = brain.records.write(changes, confirm=confirm).revised
    ids = [short_id(entry.id) for entry in entries[:_IDS_SHOWN]]
    notes = {"entry_ids": ids, "backup": _BACKUP, "message": _NOT_ERASED} if entries else {}
    return {"removed": len(entries), **notes}


def _held(brain: Brain, neuron: Neuron, *, forgotten: bool = False) -> list[Entry]:
    where = neuron.entries._replace(statuses=None, with_withheld=True)
    return [
        e for e in brain.records.entries(where, "written") if lines.is_forgotten(e) == forgotten
    ]


def _entire(brain: Brain, neuron: Neuron, confirm: str | None) -> Reply:
    entries = _held(brain, neuron)
    changes = hidden(entries) + neuron.marked(forgotten=True)
    if not confirm:
        return {
            "neuron_id": neuron.id,
            "dry_run": True,
            "counts": lines.counts(entry.kind for entry in entries),
            "shared_in": brain.shared_in(neuron) or None,
            "confirm_token": brain.records.token(changes),
            "message": "Nothing was changed. If the user agrees, repeat with this confirm_token.",
        }
    brain.refuse_if_shared("entire", neuron)
    gone = {"removed": "neuron", "synapses_removed": len(brain.connections(neuron))}
    return {"neuron_id": neuron.id, "backup": _BACKUP} | _hide(brain, changes, confirm) | gone


def _merge(brain: Brain, source: Neuron, target: Neuron) -> Reply:
    """The source keeps its own links, out of sight, in case it is restored."""
    if source.id == target.id:
        raise InvalidInput("merge_into is the neuron itself. Name another.")
    brain.refuse_if_shared("merge_into", source, target)
    changes = merged(brain, _held(brain, source), source, target)
    outcomes = {far.id: "merged" for far, _ in brain.connections(target)} | {target.id: "dropped"}
    synapses = {"moved": 0, "merged": 0, "dropped": 0}
    for far, (_, link, strength) in brain.connections(source):
        synapses[outcomes.get(far.id, "moved")] += 1
        if far.id not in outcomes:
            one, other = (target.topic_ids[0] if e in source.topic_ids else e for e in link[:2])
            changes.append(Tie(one, other, link.type, strength, link.note))
    moved = lines.counts(entry.kind for entry in brain.records.write(changes).revised)
    ends = {"from": source.id, "into": target.id}
    return ends | {"backup": _BACKUP, "moved": moved, "synapses": synapses}


def _restore(brain: Brain, neuron: Neuron) -> Reply:
    forgotten = _held(brain, neuron, forgotten=True)
    heir = brain.get(str(neuron.field("merged_into") or ""))
    held = _held(brain, heir) if heir else []
    lent = [entry for entry in held if fields_of(entry).get("merged_from") == neuron.id]
    if not (forgotten or lent or neuron.field("forgotten")):
        raise NotFound(f"restore: nothing of {shown(neuron.id)} has been forgotten.")
    changes = lines.moved(brain, lent, neuron, merged_from=None)
    for entry in forgotten:
        before = fields_of(entry)["forgotten"]
        status: Status = before if before in get_args(Status) else "active"
        metadata = with_fields(entry, forgotten=None)
        changes.append(Revise(entry.id, {"status": status, "metadata": metadata}))
    changes += neuron.marked(archived=None, forgotten=None, merged_into=None)
    return {
        "neuron_id": neuron.id,
        "restored_from": "history",
        "merged_into_existing": not brain.is_forgotten(neuron),
        "moved": lines.counts(entry.kind for entry in brain.records.write(changes).revised),
    }
