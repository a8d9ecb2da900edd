"""`crbro_maintenance`."""

import re
from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.types import (
    NUMBER,
    Choice,
    Many,
    Name,
    Note,
    Offset,
    Several,
)
from carryover.compat.crbro import leftovers, lines
from carryover.compat.crbro.budget import echoed, fitted
from carryover.compat.crbro.forget import hidden
from carryover.compat.crbro.neurons import HELD, Brain, Neuron
from carryover.compat.crbro.revise import judged
from carryover.memory import Memory
from carryover.model.changes import (
    Change,
    Revise,
    Untie,
    Written,
)
from carryover.model.filters import EntryFilter
from carryover.model.heat import DEAD_STRENGTH, current_strength
from carryover.model.ids import short_id
from carryover.model.limits import LIST_ITEMS
from carryover.model.replies import (
    Reply,
    compact,
)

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


def maintenance(memory: Memory, given: MaintenanceArguments) -> Reply:
    brain, acts = Brain(memory), not given.dry_run
    entries = brain.records.entries(EntryFilter(kinds=HELD, roles=[None]), "written")
    boilerplate = list(filter(leftovers.is_boilerplate, entries))
    purged = {entry.id: entry for entry in boilerplate if given.purge_boilerplate}
    undated = [entry for entry in entries if entry.at is None]
    dates = leftovers.stated_dates(brain, undated)
    bulks = leftovers.bulk_imports(brain, [entry for entry in entries if entry.id not in purged])
    dead = [
        link for link in brain.records.links() if current_strength(link, brain.now) < DEAD_STRENGTH
    ]
    revived, cold = _to_unarchive(brain, given.unarchive), _cold(brain)
    review, unmatched = _review(brain, given.stale_review)

    changes = [*map(Untie, dead), *review, *hidden(purged.values())]
    changes += [mark for neuron in revived for mark in neuron.marked(archived=None)]
    changes += [mark for neuron in cold if given.archive for mark in neuron.marked(archived=True)]
    changes += [Revise(one, {"at": at}) for one, at in dates.items() if given.backfill_dates]
    changes += [
        each for bulk in bulks if given.compact for each in leftovers.compacted(brain, bulk)
    ]
    written = brain.records.write(changes) if acts else Written([], [], [], [])
    issues = brain.records.problems(mend=given.repair and acts)

    after, revised = Brain(memory), {entry.id: entry for entry in written.revised}
    topics = {topic.id for topic in written.topics}
    repairs = issues if given.repair and acts else []
    debts = [entry for entry in entries if entry.kind == "debt"]
    reply = {
        "mode": "EXECUTED" if acts else "DRY RUN",
        "archivable_neurons": len(cold),
        "archived_neurons": sum(given.archive and n.topic_ids[0] in topics for n in cold),
        "unarchived_neurons": sum(neuron.topic_ids[0] in topics for neuron in revived),
        "archives_count": len(after.known) - len(after.live),
        "pruned_synapses": len(dead),
        "boilerplate_facts": len(boilerplate),
        "boilerplate_removed": len(purged.keys() & revised),
        "integrity_issues": [] if repairs else issues,
        "repairable": len(issues),
        "repaired": len(repairs),
        "repairs": repairs,
        "undated_entries": len(undated),
        "datable_entries": len(dates),
        "dates_backfilled": sum(one in revised and bool(revised[one].at) for one in dates),
        "compact_groups": [bulk.row() for bulk in bulks],
        "compactable_neurons": sum(len(bulk.lines) for bulk in bulks),
        "compacted_neurons": sum(after.is_forgotten(after.of(e)) for b in bulks for e in b.lines),
        "debts_total": len(debts),
        "debts_without_trigger": sum(not _TRIGGER.search(debt.content) for debt in debts),
        "split_candidates": [
            {"neuron_id": neuron.id, "name": neuron.name, "entries": after.size(neuron)}
            for neuron in after.live
            if after.size(neuron) >= _CROWDED
        ],
        "notes": [_RESTORABLE if acts else "Nothing was changed."],
    } | _stale(after, given.stale_list)
    if given.stale_review:
        judged_now = sum(isinstance(each, Revise) and each.entry_id in revised for each in review)
        action = given.stale_review.action
        reply["stale_review"] = compact(action=action, revised=judged_now, unmatched=unmatched)
    return fitted(reply, "Page through stale_list with its offset and limit.")


def _to_unarchive(brain: Brain, references: list[str]) -> list[Neuron]:
    asked = (
        brain.known if references == ["all"] else [brain.find(r, "unarchive") for r in references]
    )
    return [neuron for neuron in asked if neuron.field("archived")]


def _cold(brain: Brain) -> list[Neuron]:
    since = brain.now - _IDLE
    written = brain.records.count_by("topic", EntryFilter(since=since))
    return [
        neuron
        for neuron in brain.live
        if brain.heat(neuron) < _COLD and (neuron.touched or since) < since
        if written.keys().isdisjoint(neuron.topic_ids)
    ]


def _review(brain: Brain, review: StaleReview | None) -> tuple[list[Change], list[str]]:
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


def _stale(brain: Brain, asked: StaleList | None) -> Reply:
    def rows(where: EntryFilter, limit: int, offset: int = 0) -> list[Reply]:
        return [
            {"neuron_id": brain.of(row.entry).id, "entry_id": short_id(row.entry.id)}
            | lines.brief(row, _PREVIEW_CHARS)
            | lines.ageing(row, brain.now)
            for row in brain.records.described(
                brain.records.entries(where, "expiring", limit, offset)
            )
        ]

    stale = EntryFilter(kinds=HELD, expired_by=brain.now)
    reply: Reply = {
        "stale_entries": brain.records.count(stale),
        "stale_sample": rows(stale, _SAMPLED),
    }
    if asked and asked.neuron_id:
        stale = stale._replace(topics=brain.find(asked.neuron_id, "stale_list").topic_ids)
    if asked:
        page = {"offset": asked.offset, "entries": rows(stale, asked.limit, asked.offset)}
        reply["stale_list"] = {"total": brain.records.count(stale)} | page
    return reply
