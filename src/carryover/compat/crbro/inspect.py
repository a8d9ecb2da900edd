"""`crbro_inspect`."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain, islice
from typing import Annotated, Literal, get_args

from pydantic import Field

from carryover import __version__
from carryover.arguments.base import Arguments, Effects
from carryover.arguments.types import NUMBER, Choice, Name, Offset
from carryover.compat.crbro import entries as lines
from carryover.compat.crbro.budget import fitted
from carryover.compat.crbro.days import day_logs, find_log, log_row
from carryover.compat.crbro.naming import NeuronType
from carryover.compat.crbro.neurons import Brain, Neuron
from carryover.compat.declaring import OBJECT, STRING, Fraction, object_of
from carryover.compat.looking import in_order
from carryover.entries.context import Context, Work
from carryover.entries.trust import Trust
from carryover.model.filters import EntryFilter
from carryover.model.ids import short_id
from carryover.model.records import Entry, Kind
from carryover.model.replies import ROWS_CHARS, Reply, clipped, compact, day, fitting, instant
from carryover.text.freshness import WINDOW_DAYS
from carryover.text.quoting import preview

_View = Literal["status", "neuron", "neurons", "sessions", "global_map"]
_Limit = Annotated[int, Field(ge=1, le=500), NUMBER]

_INDEX_ORDER: tuple[Kind, ...] = (
    "map", "error", "debt", "preference", "constraint", "pattern", "decision", "fact",
)  # fmt: skip
_ENTRIES_CHARS = 15_000
_TEXT_CHARS = 12_000
_SUMMARY_CHARS = 1_200
_PREVIEW_CHARS = 160
_LINKS_CHARS = 2_500

OUTPUT_SCHEMA = object_of({"view": STRING}, **dict.fromkeys(get_args(_View), OBJECT))


class InspectArguments(Arguments):
    """Read the memory without searching: its status, one neuron's index or entries whole, the
    neurons by heat, the day logs, or the map of domains. Changes nothing. Lists come a page at a
    time. To find things by meaning, use crbro_recall.
    """

    effects = Effects(read_only=True)

    view: Choice[_View]
    neuron: Name | None = Field(None, description="Id or name, for view neuron.")
    detail: Choice[Literal["index", "full"]] = Field("index", description="full: whole texts.")
    entries: lines.Lines = Field([], description="Ids of the neuron's entries to read whole.")
    session: Name | None = Field(None, description="One day log to read whole, for view sessions.")
    domain: Name | None = Field(None, description="For view neurons: only this domain.")
    type: Choice[NeuronType] | None = Field(None, description="For view neurons: only this type.")
    min_heat: Fraction = Field(0, description="For view neurons.")
    min_strength: Fraction = Field(0, description="For a neuron's connections.")
    limit: _Limit | None = Field(None, description="Default 25 entries, 50 neurons or 10 logs.")
    offset: Offset = Field(0, description="Rows to skip.")
    include_superseded: bool = Field(False, description="Also a neuron's retired entries.")
    char_offset: Offset = Field(0, description="Where to go on in a long entry.")


def inspect(context: Context, given: InspectArguments) -> Reply:
    with context.read() as work:
        payload = _VIEWS[given.view](work, Brain(work), given)
    return fitted({"view": given.view, given.view: payload}, "Use view neurons, a page at a time.")


def _status(work: Work, brain: Brain, given: InspectArguments) -> Reply:
    context, logs = work.context, day_logs(work)
    models = context.searcher.models
    return {
        "crbro_version": f"carryover {__version__}",
        "brain_format": "carryover",
        "total_neurons": len(brain.live),
        "total_synapses": len(brain.synapses),
        "total_sessions": len(logs),
        "last_consolidation": instant(logs[0].episodes[0].at) if logs else None,
        "semantic": {"enabled": models.enabled and not models.problem},
        "staleness": {"enabled": True, "windows": dict(WINDOW_DAYS)},
    } | compact(brain_path=context.folder and context.store.location)


def _neuron(work: Work, brain: Brain, given: InspectArguments) -> Reply:
    unfiled = brain.of(None)
    is_unfiled = given.entries and given.neuron == unfiled.id and not brain.get(unfiled.id)
    neuron = unfiled if is_unfiled else brain.find(given.neuron, "neuron", fuzzy=True)
    head = brain.row(neuron) | {
        "summary": clipped(neuron.summary, _SUMMARY_CHARS),
        "tags": lines.echoed(dict.fromkeys(tag for topic in neuron.topics for tag in topic.tags)),
        "created": instant(min((topic.created for topic in neuron.topics), default=None)),
        "counts": lines.counts(work.tx.entries.count_by("kind", neuron.entries)),
        "connections": fitting(_connections(brain, neuron, given.min_strength), _LINKS_CHARS),
    }
    return head | (_chosen if given.entries else _index)(work, neuron, given)


def _connections(brain: Brain, neuron: Neuron, weakest: float) -> Iterable[Reply]:
    for ends, link, strength in brain.synapses:
        if strength >= weakest and neuron.id in (ends[0].id, ends[1].id):
            other = ends[ends[0].id == neuron.id]
            target = {"target_id": other.id, "target_name": other.name}
            yield target | {"type": link.type, "strength": strength, "context": link.note or ""}


def _chosen(work: Work, neuron: Neuron, given: InspectArguments) -> Reply:
    found, trust = lines.named(work, neuron, given.entries), Trust(work)
    entries = [entry for matches in found.values() for entry in matches]
    rows = fitting((_whole(trust, e, given) for e in entries[given.offset :]), _ENTRIES_CHARS)
    return {"entries": rows, "returned": len(rows)} | compact(
        not_found=lines.echoed(line for line in found if not found[line]),
        next_offset=given.offset + len(rows) < len(entries) and given.offset + len(rows),
    )


def _index(work: Work, neuron: Neuron, given: InspectArguments) -> Reply:
    retired = neuron.entries._replace(statuses=["superseded", "retracted", "done"])
    hidden = sum(not lines.is_forgotten(entry) for entry in work.tx.entries.stream(retired))
    where = neuron.entries._replace(statuses=None) if given.include_superseded else neuron.entries
    by_kind = (in_order(work, where._replace(kinds=[kind]), "newest") for kind in _INDEX_ORDER)
    entries = (entry for entry in chain.from_iterable(by_kind) if not lines.is_forgotten(entry))
    page, trust = islice(entries, given.offset, given.offset + (given.limit or 25)), Trust(work)
    rows = (_whole(trust, e, given) if given.detail == "full" else _line(trust, e) for e in page)
    shown = fitting(rows, _ENTRIES_CHARS)
    total = work.tx.entries.count(neuron.entries) + (hidden if given.include_superseded else 0)
    pagination = _paging(total, len(shown), given)
    pagination["hidden_retired"] = 0 if given.include_superseded else hidden
    return {"entries": shown, "entries_pagination": pagination}


def _line(trust: Trust, entry: Entry) -> Reply:
    return compact(
        id=short_id(entry.id),
        kind=lines.kind_of(entry.kind),
        added=day(entry.at),
        preview=preview(entry.content, _PREVIEW_CHARS),
        chars=len(entry.content),
        status=entry.status if entry.status != "active" else None,
        **lines.stale_days(trust, entry),
        **lines.origin_of(entry),
        **lines.quality(trust, entry),
    )


def _whole(trust: Trust, entry: Entry, given: InspectArguments) -> Reply:
    text = clipped(entry.content[given.char_offset :], _TEXT_CHARS)
    end, row = given.char_offset + len(text), _line(trust, entry)
    del row["preview"]
    return (row | {"text": text}) | compact(
        next_char_offset=end if end < len(entry.content) else None,
        rationale=entry.rationale and clipped(entry.rationale, _SUMMARY_CHARS),
        keywords=lines.echoed(entry.tags),
        confidence=lines.confidence_of(entry),
        superseded_by=entry.superseded_by and short_id(entry.superseded_by),
    )


def _neurons(work: Work, brain: Brain, given: InspectArguments) -> Reply:
    neurons = [
        neuron
        for neuron in brain.hottest(brain.live)
        if (given.domain or neuron.domain) == neuron.domain and given.type in (None, neuron.type)
        if brain.heat(neuron) >= given.min_heat
    ]
    facts = work.tx.entries.count_by("topic", EntryFilter(kinds=["fact"]))
    rows = fitting(
        brain.row(neuron) | {"facts_count": sum(facts.get(t, 0) for t in neuron.topic_ids)}
        for neuron in neurons[given.offset : given.offset + (given.limit or 50)]
    )
    return _paging(len(neurons), len(rows), given) | {"neurons": rows}


def _sessions(work: Work, brain: Brain, given: InspectArguments) -> Reply:
    logs = [find_log(work, given.session)] if given.session else day_logs(work)
    room = ROWS_CHARS - _LINKS_CHARS if given.session else _SUMMARY_CHARS
    page = logs[given.offset : given.offset + (given.limit or 10)]
    rows = fitting(log_row(work, brain, log, room) for log in page)
    return _paging(len(logs), len(rows), given) | {"sessions": rows}


def _global_map(work: Work, brain: Brain, given: InspectArguments) -> Reply:
    domains = defaultdict(list)
    for neuron in brain.hottest(brain.live):
        domains[neuron.domain].append(neuron)
    clusters = [
        {
            "name": domain,
            "nodes": [neuron.id for neuron in neurons[:50]],
            "summary": f"{len(neurons)} in all. The hottest: {neurons[0].name}.",
            "heat": round(sum(map(brain.heat, neurons)) / len(neurons), 3),
        }
        for domain, neurons in domains.items()
    ]
    bridges = [
        {"from": a.domain, "to": b.domain, "via": [a.id, b.id], "context": link.note or ""}
        for (a, b), link, strength in brain.synapses
        if a.domain != b.domain and strength >= given.min_strength
    ]
    totals = {"total_clusters": len(clusters), "total_bridges": len(bridges)}
    return totals | {"computed_at": instant(work.now), "clusters": clusters, "bridges": bridges}


def _paging(total: int, returned: int, given: InspectArguments) -> Reply:
    has_more = given.offset + returned < total
    return {"total": total, "returned": returned, "offset": given.offset, "has_more": has_more}


_VIEWS: dict[_View, Callable[[Work, Brain, InspectArguments], Reply]] = {
    "status": _status,
    "neuron": _neuron,
    "neurons": _neurons,
    "sessions": _sessions,
    "global_map": _global_map,
}
