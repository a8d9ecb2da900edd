"""`crbro_forget`. Its users expect to be able to undo it, so it retracts and never erases."""

from hashlib import sha256
from typing import get_args

from pydantic import Field

from carryover.arguments.base import Arguments, Effects, shown
from carryover.arguments.types import Name
from carryover.compat.crbro.days import find_log
from carryover.compat.crbro.entries import Lines, counts, is_forgotten, move, to_change
from carryover.compat.crbro.neurons import SYSTEM, Brain, Neuron, mark, with_fields
from carryover.compat.crbro.shared import refuse_if_shared, shared_in, shared_warning
from carryover.compat.looking import own_fields
from carryover.entries.context import Context, Work
from carryover.entries.links import hand_over
from carryover.entries.references import may_change
from carryover.entries.statuses import reinstate, retire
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
    facts: Lines = Field([], description="Ids or whole texts of entries of any kind.")
    entire: bool = Field(False, description="The whole neuron.")
    confirm_token: Name | None = Field(None, description="From the first call with entire.")
    restore: bool = Field(False, description="Bring back what was forgotten or merged away.")
    merge_into: Name | None = Field(None, description="The neuron that takes this one's entries.")
    session: Name | None = Field(None, description="A day log's id.")


def forget(context: Context, given: ForgetArguments) -> Reply:
    if sum(bool(getattr(given, mode)) for mode in _MODES) != 1 or (given.session and given.neuron):
        raise InvalidArgument(
            "Give a neuron and exactly one of facts, entire, restore and merge_into, "
            "or a session alone. Nothing was changed."
        )
    with context.write() as work:
        if given.session:
            log = find_log(work, given.session)
            return {"session_id": log.id} | _hide(work, log.episodes)
        brain = Brain(work)
        if given.restore and given.neuron and (forgotten := brain.get(given.neuron)):
            return _restore(work, brain, forgotten)
        neuron = brain.find(given.neuron, "neuron")
        if given.merge_into:
            return _merge(work, brain, neuron, brain.find(given.merge_into, "merge_into"))
        if given.entire:
            return _entire(work, brain, neuron, given.confirm_token)
        entries, unmatched = to_change(work, neuron, given.facts)
        notes = compact(unmatched=unmatched) | shared_warning(work, neuron)
        return {"neuron_id": neuron.id} | _hide(work, entries) | notes


def _hide(work: Work, entries: list[Entry]) -> Reply:
    """Each entry remembers the status that restoring gives back."""
    marked = (with_fields(entry, forgotten=entry.status) for entry in entries)
    entries = retire(work, marked, "retracted", "crbro_forget")
    ids = [short_id(entry.id) for entry in entries[:_IDS_SHOWN]]
    notes = {"entry_ids": ids, "backup": _BACKUP, "message": _NOT_ERASED} if entries else {}
    return {"removed": len(entries), **notes}


def _held(work: Work, neuron: Neuron) -> list[Entry]:
    where = neuron.entries._replace(statuses=None, with_withheld=True)
    return [entry for entry in work.tx.entries.find(where, "written") if may_change(work, entry)]


def _entire(work: Work, brain: Brain, neuron: Neuron, confirm: str | None) -> Reply:
    entries = [entry for entry in _held(work, neuron) if not is_forgotten(entry)]
    state = [work.tx.erasure.salt(), neuron.id, [(e.id, e.status, e.content) for e in entries]]
    token = f"hide-{sha256(repr(state).encode()).hexdigest()[:10]}"
    if not confirm:
        return {
            "neuron_id": neuron.id,
            "dry_run": True,
            "counts": counts(entry.kind for entry in entries),
            "shared_in": next(iter(shared_in(work, neuron)), None),
            "confirm_token": token,
            "message": "Nothing was changed. If the user agrees, repeat with this confirm_token.",
        }
    refuse_if_shared(work, "entire", neuron)
    if confirm != token:
        raise InvalidInput("confirm_token doesn't fit the neuron as it is now. Ask for a new one.")
    synapses = sum(neuron.id in (a.id, b.id) for (a, b), *_ in brain.synapses)
    reply = {"neuron_id": neuron.id, "backup": _BACKUP} | _hide(work, entries)
    mark(work, neuron, forgotten=True)
    return reply | {"removed": "neuron", "synapses_removed": synapses}


def _merge(work: Work, brain: Brain, source: Neuron, target: Neuron) -> Reply:
    if source.id == target.id:
        raise InvalidInput("merge_into is the neuron itself. Name another.")
    refuse_if_shared(work, "merge_into", source, target)
    entries = [entry for entry in _held(work, source) if not is_forgotten(entry)]
    move(work, [with_fields(entry, merged_from=source.id) for entry in entries], target)
    mark(work, source, forgotten=True, merged_into=target.id)
    return {
        "from": source.id,
        "into": target.id,
        "backup": _BACKUP,
        "moved": counts(entry.kind for entry in entries),
        "synapses": _hand_over_links(work, brain, source, target),
    }


def _hand_over_links(work: Work, brain: Brain, source: Neuron, target: Neuron) -> dict[str, int]:
    """The source keeps its own, out of sight, in case it is restored."""
    pairs = {frozenset(end.id for end in synapse.ends) for synapse in brain.synapses}
    outcomes = {"moved": 0, "merged": 0, "dropped": 0}
    for (one, other), link, _ in brain.synapses:
        if source.id not in (one.id, other.id):
            continue
        far = other if one.id == source.id else one
        if far.id == target.id:
            outcomes["dropped"] += 1
        elif frozenset((far.id, target.id)) in pairs:
            outcomes["merged"] += 1
        else:
            hand_over(work, link, source.topic_ids, target.topic_ids[0])
            outcomes["moved"] += 1
    return outcomes


def _restore(work: Work, brain: Brain, neuron: Neuron) -> Reply:
    hidden = list(filter(is_forgotten, _held(work, neuron)))
    heir = brain.get(str(neuron.field("merged_into") or ""))
    held = _held(work, heir) if heir else []
    lent = [e for e in held if own_fields(e, SYSTEM).get("merged_from") == neuron.id]
    if not (hidden or lent or neuron.field("forgotten")):
        raise NotFound(f"restore: nothing of {shown(neuron.id)} has been forgotten.")
    existed = not brain.is_forgotten(neuron)
    mark(work, neuron, forgotten=None, merged_into=None)
    for entry in hidden:
        before = own_fields(entry, SYSTEM)["forgotten"]
        status: Status = before if before in get_args(Status) else "active"
        reinstate(work, with_fields(entry, forgotten=None), status)
    move(work, [with_fields(entry, merged_from=None) for entry in lent], neuron)
    return {
        "neuron_id": neuron.id,
        "restored_from": "history",
        "merged_into_existing": existed,
        "moved": counts(entry.kind for entry in (*hidden, *lent)),
    }
