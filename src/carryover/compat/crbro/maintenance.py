"""`crbro_maintenance`."""

import re
from datetime import timedelta
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.types import NUMBER, Choice, Many, Name, Note, Offset, Several
from carryover.compat.crbro import leftovers, lines
from carryover.compat.crbro.budget import echoed, fitted
from carryover.compat.crbro.forget import hidden
from carryover.compat.crbro.neurons import HELD, Brain
from carryover.compat.crbro.revise import judged
from carryover.memory import Memory
from carryover.model.changes import Change, Revise, Untie, Written
from carryover.model.filters import EntryFilter
from carryover.model.heat import DEAD_STRENGTH, current_strength
from carryover.model.ids import short_id
from carryover.model.limits import LIST_ITEMS
from carryover.model.records import Entry
from carryover.model.replies import Reply, compact

_Limit = Annotated[int, Field(ge=1, le=LIST_ITEMS), NUMBER]

_COLD = 0.05
_IDLE = timedelta(days=90)
_CROWDED = 80
_SAMPLED = 5
_PREVIEW_CHARS = 160
_RESTORABLE = "Nothing was erased: crbro_forget with restore undoes a purge or a compaction."
_TRIGGER = re.compile(r"(?i)revisit when|revisar cuando|trigger:|disparador")


class StaleList(Arguments):
    offset: Offset = 0
    limit: _Limit = Field(50, description="Default 50.")
    neuron_id: Name | None = None


class Reviewed(Arguments):
    neuron_id: Name
    entry_id: Name


class StaleReview(Arguments):
    action: Choice[Literal["verify", "superseded", "retracted"]]
    entries: Many[Reviewed] = Field(max_length=LIST_ITEMS)
    note: Note | None = None


class MaintenanceArguments(Arguments):
    """Tidy the memory now and then: it removes links that have faded, and reports cold and crowded
    neurons, entries past their shelf life, and what each option would change. It changes entries
    only as you ask, and erases none.
    """

    effects = Effects(destructive=True, idempotent=True)

    dry_run: bool = Field(False, description="Only report.")
    archive: bool = Field(False, description="Take cold neurons out of lists and crbro_recall.")
    unarchive: Several[Name] = Field([], description="Ids of neurons to bring back, or all.")
    stale_list: StaleList | None = Field(None, description="List entries past their shelf life.")
    stale_review: StaleReview | None = Field(None, description="Your verdict on some of them.")
    purge_boilerplate: bool = Field(False, description="Forget the miner's Referenced in: lines.")
    repair: bool = Field(False, description="Mend the integrity_issues.")
    backfill_dates: bool = Field(False, description="Date undated entries by their own words.")
    compact: bool = Field(False, description="Fold each of compact_groups into one neuron.")


class _Chore(NamedTuple):
    # What a check found, which is reported whether or not anything is done about it.
    found: Reply
    changes: list[Change]
    # The reply's count of what was done, and the entries or topics that it is a count of.
    counted_as: str
    ids: list[str]


def maintenance(memory: Memory, given: MaintenanceArguments) -> Reply:
    brain, acts = Brain(memory), not given.dry_run
    if given.stale_list and given.stale_list.neuron_id:
        # The list is made last, and a wrong name must fail before anything is changed.
        brain.find(given.stale_list.neuron_id, "stale_list")
    entries = brain.records.entries(EntryFilter(kinds=HELD, roles=[None]), "written")
    kept = [e for e in entries if not (given.purge_boilerplate and leftovers.is_boilerplate(e))]
    chores = [
        (True, _unarchive(brain, given.unarchive)),
        (given.archive, _archive(brain)),
        (given.purge_boilerplate, _purge(entries)),
        (given.backfill_dates, _backfill(brain, kept)),
        (given.compact, _compact(brain, kept)),
    ]
    links = brain.records.links()
    faded = [Untie(link) for link in links if current_strength(link, brain.now) < DEAD_STRENGTH]
    review, unmatched = _review(brain, given.stale_review)
    asked = [change for is_asked, chore in chores if is_asked for change in chore.changes]
    written = brain.records.write([*faded, *review, *asked]) if acts else Written([], [], [], [])
    changed = {*(entry.id for entry in written.revised), *(topic.id for topic in written.topics)}

    reply: Reply = {"mode": "EXECUTED" if acts else "DRY RUN", "pruned_synapses": len(faded)}
    for is_asked, chore in chores:
        reply |= chore.found
        reply[chore.counted_as] = len(changed.intersection(chore.ids)) if is_asked else 0
    if given.stale_review:
        revised = len(changed.intersection(each.entry_id for each in review))
        action = given.stale_review.action
        reply["stale_review"] = compact(action=action, revised=revised, unmatched=unmatched)
    reply |= _repair(brain, mend=given.repair and acts) | _survey(Brain(memory), given.stale_list)
    reply["notes"] = [_RESTORABLE if acts else "Nothing was changed."]
    return fitted(reply, "Page through stale_list with its offset and limit.")


def _unarchive(brain: Brain, references: list[str]) -> _Chore:
    named = (brain.find(reference, "unarchive") for reference in references)
    neurons = [n for n in (brain.known if references == ["all"] else named) if n.field("archived")]
    marks = [mark for neuron in neurons for mark in neuron.marked(archived=None)]
    return _Chore({}, marks, "unarchived_neurons", [neuron.topic_ids[0] for neuron in neurons])


def _archive(brain: Brain) -> _Chore:
    since = brain.now - _IDLE
    written = brain.records.count_by("topic", EntryFilter(since=since))
    idle = (neuron for neuron in brain.live if (neuron.touched or since) < since)
    cold = [n for n in idle if brain.heat(n) < _COLD and written.keys().isdisjoint(n.topic_ids)]
    marks = [mark for neuron in cold for mark in neuron.marked(archived=True)]
    ids = [neuron.topic_ids[0] for neuron in cold]
    return _Chore({"archivable_neurons": len(cold)}, marks, "archived_neurons", ids)


def _purge(entries: list[Entry]) -> _Chore:
    found = list(filter(leftovers.is_boilerplate, entries))
    ids = [entry.id for entry in found]
    return _Chore({"boilerplate_facts": len(found)}, hidden(found), "boilerplate_removed", ids)


def _backfill(brain: Brain, entries: list[Entry]) -> _Chore:
    undated = [entry for entry in entries if entry.at is None]
    dates = leftovers.stated_dates(brain, undated)
    changes: list[Change] = [Revise(entry_id, {"at": at}) for entry_id, at in dates.items()]
    found = {"undated_entries": len(undated), "datable_entries": len(dates)}
    return _Chore(found, changes, "dates_backfilled", list(dates))


def _compact(brain: Brain, entries: list[Entry]) -> _Chore:
    bulks = leftovers.bulk_imports(brain, entries)
    ids = [line.id for bulk in bulks for line in bulk.lines]
    changes = [change for bulk in bulks for change in leftovers.compacted(brain, bulk)]
    found = {"compact_groups": [bulk.row() for bulk in bulks], "compactable_neurons": len(ids)}
    return _Chore(found, changes, "compacted_neurons", ids)


def _review(brain: Brain, review: StaleReview | None) -> tuple[list[Revise], list[str]]:
    """The changes, and the ids that name no entry."""
    if review is None:
        return [], []
    found = [
        lines.named(brain, brain.find(each.neuron_id, "stale_review"), [each.entry_id])
        for each in review.entries
    ]
    verdict = "verified" if review.action == "verify" else review.action
    changes = judged([entry for entries, _ in found for entry in entries], verdict, review.note)
    return changes, echoed(line for _, unmatched in found for line in unmatched)


def _repair(brain: Brain, *, mend: bool) -> Reply:
    found = brain.records.problems(mend=mend)
    left, mended = ([], found) if mend else (found, [])
    counts = {"repairable": len(found), "repaired": len(mended)}
    return counts | {"integrity_issues": left, "repairs": mended}


def _survey(brain: Brain, asked: StaleList | None) -> Reply:
    debts = brain.records.entries(EntryFilter(kinds=["debt"]))
    stale = EntryFilter(kinds=HELD, expired_by=brain.now)
    crowded = (neuron for neuron in brain.live if brain.size(neuron) >= _CROWDED)
    reply = {
        "archives_count": len(brain.known) - len(brain.live),
        "debts_total": len(debts),
        "debts_without_trigger": sum(not _TRIGGER.search(debt.content) for debt in debts),
        "split_candidates": [{"neuron_id": n.id, "entries": brain.size(n)} for n in crowded],
        "stale_entries": brain.records.count(stale),
        "stale_sample": _stale_rows(brain, stale, _SAMPLED),
    }
    if asked and asked.neuron_id:
        neuron = brain.get(asked.neuron_id)
        stale = stale._replace(topics=neuron.topic_ids if neuron else [])
    if asked:
        rows = _stale_rows(brain, stale, asked.limit, asked.offset)
        page = {"total": brain.records.count(stale), "offset": asked.offset, "entries": rows}
        reply["stale_list"] = page
    return reply


def _stale_rows(brain: Brain, stale: EntryFilter, limit: int, offset: int = 0) -> list[Reply]:
    return [
        {"neuron_id": brain.of(row.entry).id, "entry_id": short_id(row.entry.id)}
        | lines.brief(row, _PREVIEW_CHARS)
        | lines.ageing(row, brain.now)
        for row in brain.records.described(brain.records.entries(stale, "expiring", limit, offset))
    ]
