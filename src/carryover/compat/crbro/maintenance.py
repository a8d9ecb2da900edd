"""`crbro_maintenance`."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.types import NUMBER, Choice, Many, Name, Note, Offset, Several
from carryover.compat.crbro.budget import fitted
from carryover.compat.crbro.entries import echoed, to_change
from carryover.compat.crbro.neurons import HELD, Brain, Neuron, mark
from carryover.compat.crbro.revise import judge_by
from carryover.entries.context import Context, Work
from carryover.entries.links import dead_links, prune_links
from carryover.entries.retrieve import described
from carryover.model.filters import EntryFilter
from carryover.model.ids import short_id
from carryover.model.limits import LIST_ITEMS
from carryover.model.records import Entry
from carryover.model.replies import Reply, compact
from carryover.text.quoting import preview
from carryover.verbs.cautions import staleness_fields

_Limit = Annotated[int, Field(ge=1, le=LIST_ITEMS), NUMBER]

_COLD = 0.05
_IDLE = timedelta(days=90)
_CROWDED = 80
_SAMPLED = 5
_PREVIEW_CHARS = 160
_NO_EFFECT = "Accepted, and has no effect."
_NOT_DONE = {
    "purge_boilerplate": "purge_boilerplate has no effect: capture keeps boilerplate out.",
    "repair": "repair has no effect: `carryover doctor --fix` checks and rebuilds the store.",
    "backfill_dates": "backfill_dates has no effect: no date is guessed for an undated entry.",
    "compact": "compact has no effect: repeats are folded as they are saved, or by consolidation.",
}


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
    """Tidy the memory now and then: it removes links that have faded, and reports cold neurons,
    crowded ones, and entries past their shelf life. It archives or retires only what you ask it
    to, and either can be undone.
    """

    effects = Effects(destructive=True, idempotent=True)

    dry_run: bool = Field(False, description="Only report.")
    archive: bool = Field(False, description="Take cold neurons out of lists and crbro_recall.")
    unarchive: Several[Name] = Field([], description="Ids of neurons to bring back, or all.")
    stale_list: StaleList | None = Field(None, description="List entries past their shelf life.")
    stale_review: StaleReview | None = Field(None, description="Your verdict on some of them.")
    purge_boilerplate: bool = Field(False, description=_NO_EFFECT)
    repair: bool = Field(False, description=_NO_EFFECT)
    backfill_dates: bool = Field(False, description=_NO_EFFECT)
    compact: bool = Field(False, description=_NO_EFFECT)


def maintenance(context: Context, given: MaintenanceArguments) -> Reply:
    changes: Reply = {"archived_neurons": 0, "unarchived_neurons": 0}
    if not given.dry_run:
        with context.write() as work:
            changes = _tidy(work, Brain(work), given)
    with context.read() as work:
        reply = {"mode": "DRY RUN" if given.dry_run else "EXECUTED"} | _survey(work, given)
    reply["notes"] = [note for name, note in _NOT_DONE.items() if getattr(given, name)]
    return fitted(reply | changes, "Page through stale_list with its offset and limit.")


def _tidy(work: Work, brain: Brain, given: MaintenanceArguments) -> Reply:
    pruned = prune_links(work)
    cold = _cold(work, brain) if given.archive else []
    for neuron in cold:
        mark(work, neuron, archived=True)
    if given.unarchive == ["all"]:
        asked = brain.known
    else:
        asked = [brain.find(reference, "unarchive") for reference in given.unarchive]
    archived = [neuron for neuron in asked if neuron.field("archived")]
    for neuron in archived:
        mark(work, neuron, archived=None)
    return compact(
        pruned_synapses=pruned,
        archived_neurons=len(cold),
        unarchived_neurons=len(archived),
        stale_review=given.stale_review and _review(work, brain, given.stale_review),
    )


def _review(work: Work, brain: Brain, review: StaleReview) -> Reply:
    changed, unmatched = 0, []
    for each in review.entries:
        neuron = brain.find(each.neuron_id, "stale_review")
        entries, unknown = to_change(work, neuron, [each.entry_id])
        verdict = "verified" if review.action == "verify" else review.action
        changed += len(judge_by(work, entries, verdict, review.note, None))
        unmatched += unknown
    return compact(action=review.action, revised=changed, unmatched=echoed(unmatched))


def _cold(work: Work, brain: Brain) -> list[Neuron]:
    since = work.now - _IDLE
    written = work.tx.entries.count_by("topic", EntryFilter(since=since))
    return [
        neuron
        for neuron in brain.live
        if brain.heat(neuron) < _COLD and (neuron.touched or since) < since
        if written.keys().isdisjoint(neuron.topic_ids)
    ]


def _survey(work: Work, given: MaintenanceArguments) -> Reply:
    brain, held = Brain(work), EntryFilter(kinds=HELD)
    sizes, stale = work.tx.entries.count_by("topic", held), held._replace(expired_by=work.now)
    crowded = [
        {"neuron_id": neuron.id, "entries": size}
        for neuron in brain.live
        if (size := sum(sizes.get(topic, 0) for topic in neuron.topic_ids)) >= _CROWDED
    ]
    return {
        "archivable_neurons": len(_cold(work, brain)),
        "archives_count": len(brain.known) - len(brain.live),
        "pruned_synapses": len(dead_links(work)),
        "debts_total": work.tx.entries.count(EntryFilter(kinds=["debt"])),
        "undated_entries": work.tx.entries.count(held._replace(undated=True)),
        "stale_entries": work.tx.entries.count(stale),
        "stale_sample": _rows(work, brain, work.tx.entries.find(stale, "expiring", _SAMPLED)),
        "split_candidates": crowded,
    } | compact(stale_list=given.stale_list and _page(work, brain, stale, given.stale_list))


def _page(work: Work, brain: Brain, stale: EntryFilter, asked: StaleList) -> Reply:
    if asked.neuron_id:
        stale = stale._replace(topics=brain.find(asked.neuron_id, "stale_list").topic_ids)
    entries = work.tx.entries.find(stale, "expiring", asked.limit, asked.offset)
    total = work.tx.entries.count(stale)
    return {"total": total, "offset": asked.offset, "entries": _rows(work, brain, entries)}


def _rows(work: Work, brain: Brain, entries: list[Entry]) -> list[Reply]:
    return [
        {"neuron_id": brain.of(row.entry.topic).id, "entry_id": short_id(row.entry.id)}
        | {"preview": preview(row.entry.content, _PREVIEW_CHARS)}
        | staleness_fields(row, work.now)
        for row in described(work, entries)
    ]
