"""`crbro_inspect`."""

from collections import defaultdict
from collections.abc import Callable
from typing import Annotated, Literal, cast, get_args

from pydantic import Field

from carryover import __version__
from carryover.arguments.base import Arguments, Effects
from carryover.arguments.types import NUMBER, Choice, Name, Offset
from carryover.compat.crbro import lines
from carryover.compat.crbro.budget import echoed, fitted
from carryover.compat.crbro.days import day_logs, find_log, log_row
from carryover.compat.crbro.names import NeuronType
from carryover.compat.crbro.neurons import GENERAL, Brain, Neuron
from carryover.compat.declare import STRING, Fraction, object_of
from carryover.memory import Memory
from carryover.model.filters import EntryFilter
from carryover.model.ids import short_id
from carryover.model.records import Entry, Kind
from carryover.model.replies import ROWS_CHARS, Reply, clipped, compact, fitting, instant
from carryover.text.freshness import WINDOW_DAYS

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

OUTPUT_SCHEMA = object_of({"view": STRING}, **dict.fromkeys(get_args(_View), object_of({})))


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


def inspect(memory: Memory, given: InspectArguments) -> Reply:
    brain = Brain(memory)
    payload = _status(memory, brain) if given.view == "status" else _VIEWS[given.view](brain, given)
    return fitted({"view": given.view, given.view: payload}, "Use view neurons, a page at a time.")


def _status(memory: Memory, brain: Brain) -> Reply:
    status, logs = cast(Reply, memory.inspect("status")), day_logs(brain)
    return {
        "crbro_version": f"carryover {__version__}",
        "brain_format": "carryover",
        "total_neurons": len(brain.live),
        "total_synapses": len(brain.synapses),
        "total_sessions": len(logs),
        "last_consolidation": instant(logs[0].episodes[0].at) if logs else None,
        "semantic": {"enabled": "model" in status and "model_problem" not in status},
        "staleness": {"enabled": True, "windows": dict(WINDOW_DAYS)},
    } | compact(brain_path=status.get("store"))


def _neuron(brain: Brain, given: InspectArguments) -> Reply:
    unfiled = Neuron.called(GENERAL)
    is_unfiled = given.entries and given.neuron == unfiled.id and not brain.get(unfiled.id)
    neuron = unfiled if is_unfiled else brain.find(given.neuron, "neuron", fuzzy=True)
    connections = (
        {"target_id": far.id, "target_name": far.name}
        | {"type": link.type, "strength": strength, "context": link.note or ""}
        for far, (_, link, strength) in brain.connections(neuron)
        if strength >= given.min_strength
    )
    head = brain.row(neuron) | {
        "summary": clipped(neuron.summary, _SUMMARY_CHARS),
        "tags": echoed(dict.fromkeys(tag for topic in neuron.topics for tag in topic.tags)),
        "created": instant(min((topic.created for topic in neuron.topics), default=None)),
        "counts": lines.counts(brain.records.count_by("kind", neuron.entries)),
        "connections": fitting(connections, _LINKS_CHARS),
    }
    return head | (_chosen if given.entries else _index)(brain, neuron, given)


def _chosen(brain: Brain, neuron: Neuron, given: InspectArguments) -> Reply:
    entries, not_found = lines.named(brain, neuron, given.entries)
    rows = _rows(brain, entries[given.offset :][: given.limit], given)
    end = given.offset + len(rows)
    notes = compact(not_found=not_found, next_offset=end < len(entries) and end)
    return {"entries": rows, "returned": len(rows)} | notes


def _index(brain: Brain, neuron: Neuron, given: InspectArguments) -> Reply:
    held = brain.records.entries(neuron.entries._replace(statuses=None))
    held = [entry for entry in held if not lines.is_forgotten(entry)]
    entries = [entry for entry in held if given.include_superseded or entry.status == "active"]
    entries.sort(key=lambda entry: _INDEX_ORDER.index(entry.kind))
    rows = _rows(brain, entries[given.offset :][: given.limit or 25], given)
    paging = _paging(len(entries), len(rows), given) | {"hidden_retired": len(held) - len(entries)}
    return {"entries": rows, "entries_pagination": paging}


def _rows(brain: Brain, entries: list[Entry], given: InspectArguments) -> list[Reply]:
    rows = (
        compact(id=short_id(row.entry.id), status=row.entry.status != "active" and row.entry.status)
        | lines.brief(row, _PREVIEW_CHARS)
        | lines.quality(row, brain.now)
        | (_whole(row.entry, given.char_offset) if given.entries or given.detail == "full" else {})
        for row in brain.records.described(entries)
    )
    return fitting(rows, _ENTRIES_CHARS)


def _whole(entry: Entry, start: int) -> Reply:
    text = clipped(entry.content[start:], _TEXT_CHARS)
    return {"text": text} | compact(
        next_char_offset=start + len(text) < len(entry.content) and start + len(text),
        rationale=entry.rationale and clipped(entry.rationale, _SUMMARY_CHARS),
        keywords=echoed(entry.tags),
        confidence=lines.confidence_of(entry),
        superseded_by=entry.superseded_by and short_id(entry.superseded_by),
    )


def _neurons(brain: Brain, given: InspectArguments) -> Reply:
    neurons = [
        neuron
        for neuron in brain.live
        if (given.domain or neuron.domain) == neuron.domain and given.type in (None, neuron.type)
        if brain.heat(neuron) >= given.min_heat
    ]
    facts = brain.records.count_by("topic", EntryFilter(kinds=["fact"]))
    rows = fitting(
        brain.row(neuron) | {"facts_count": sum(facts.get(t, 0) for t in neuron.topic_ids)}
        for neuron in neurons[given.offset : given.offset + (given.limit or 50)]
    )
    return _paging(len(neurons), len(rows), given) | {"neurons": rows}


def _sessions(brain: Brain, given: InspectArguments) -> Reply:
    logs = [find_log(brain, given.session)] if given.session else day_logs(brain)
    room = ROWS_CHARS - _LINKS_CHARS if given.session else _SUMMARY_CHARS
    page = logs[given.offset : given.offset + (given.limit or 10)]
    rows = fitting(log_row(brain, log, room) for log in page)
    return _paging(len(logs), len(rows), given) | {"sessions": rows}


def _global_map(brain: Brain, given: InspectArguments) -> Reply:
    domains = defaultdict(list)
    for neuron in brain.live:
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
    return totals | {"computed_at": instant(brain.now), "clusters": clusters, "bridges": bridges}


def _paging(total: int, returned: int, given: InspectArguments) -> Reply:
    has_more = given.offset + returned < total
    return {"total": total, "returned": returned, "offset": given.offset, "has_more": has_more}


_VIEWS: dict[_View, Callable[[Brain, InspectArguments], Reply]] = {
    "neuron": _neuron,
    "neurons": _neurons,
    "sessions": _sessions,
    "global_map": _global_map,
}
