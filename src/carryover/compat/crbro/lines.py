"""Entries as the lines of a neuron: finding those that a caller names, and labelling them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from carryover.arguments.types import Many, Text
from carryover.compat.crbro.budget import echoed
from carryover.compat.crbro.neurons import Brain, Neuron, fields_of, with_fields
from carryover.compat.rows import cautions
from carryover.model.changes import Change, Details, Revise
from carryover.model.dialects import crbro_id, fraction_of, rating_of
from carryover.model.ids import short_id
from carryover.model.limits import LIST_ITEMS
from carryover.model.records import KNOWLEDGE, Entry, Kind
from carryover.model.replies import Reply, compact, day, instant
from carryover.model.retrieved import Retrieved
from carryover.text.freshness import age_days, is_historical, last_checked, shelf_of
from carryover.text.quoting import preview

EntryType = Literal["fact", "decision", "pattern", "preference", "error", "debt"]
# Each an entry's id, or its whole text.
Lines = Annotated[Many[Text], Field(max_length=LIST_ITEMS)]

LESSONS: tuple[Kind, ...] = ("pattern", "error", "debt")
PREFERENCES: tuple[Kind, ...] = ("preference", "constraint")

_COUNTED = ("facts", "decisions", "patterns", "preferences", "errors", "debts")
_FRESHNESS = {"none": "unverified", "source": "within_window", "user": "within_window"}
_CRBRO_ID_CHARS = 12


def kind_of(kind: Kind) -> str:
    return "preference" if kind in PREFERENCES else kind


def counts(kinds: Iterable[Kind] | Mapping[Kind, int]) -> dict[str, int]:
    counted = dict.fromkeys(_COUNTED, 0)
    for kind, number in Counter(kinds).items():
        if (name := f"{kind_of(kind)}s") in counted:
            counted[name] += number
    return counted


def origin_of(entry: Entry) -> Reply:
    """Nothing, for a line of the user's own."""
    source, _, author = str(fields_of(entry).get("source", "")).partition(":")
    if entry.origin.startswith("team:"):
        return compact(origin=entry.origin, by=entry.by)
    if source == "team":
        return compact(origin="team", by=entry.by or author)
    if entry.origin == "distilled" and entry.by == "assistant":
        return {"origin": "miner", "by": entry.by}
    return {"origin": "miner"} if source == "miner" or entry.origin == "captured" else {}


def confidence_of(entry: Entry) -> float:
    """The fraction that was given, unless another tool has changed the rating since."""
    given = fields_of(entry).get("confidence")
    if isinstance(given, int | float) and rating_of(given) == entry.confidence:
        return given
    # An author who gives none is sure in crbro, and gets the middle rating here.
    return 1.0 if entry.confidence == 3 else fraction_of(entry.confidence)


def is_of_the_past(entry: Entry) -> bool:
    is_mined = origin_of(entry).get("origin") == "miner" and entry.kind == "fact"
    return is_historical(entry) or (is_mined and not (entry.verified or entry.temporal))


def is_forgotten(entry: Entry) -> bool:
    return entry.status == "retracted" and "forgotten" in fields_of(entry)


def is_rule(entry: Entry, neuron: Neuron) -> bool:
    """A protocol holds in every session, but a teammate's or a miner's line never becomes one."""
    return neuron.type == "protocol" and entry.kind != "map" and not origin_of(entry)


def quality(row: Retrieved, now: datetime) -> Reply:
    entry, kept = row.entry, fields_of(row.entry)
    check = kept.get("verification")
    check = dict(check) if isinstance(check, Mapping) else {"method": "unspecified"}
    check = check | {"at": instant(entry.verified)} if entry.verified else {"method": "none"}
    state = _FRESHNESS.get(check.get("method", ""), "unattributed_check")
    is_past = is_of_the_past(entry)
    return compact(
        temporal="historical" if is_past else "current_claim",
        verification=check,
        freshness=compact(
            state="historical" if is_past else "stale" if row.stale else state,
            age_days=age_days(entry, now),
        ),
        reference=kept.get("reference"),
    )


def labels(row: Retrieved) -> Reply:
    """What goes with an entry wherever it is shown."""
    return origin_of(row.entry) | compact(
        newer=row.newer and short_id(row.newer[0]), cautions=cautions(row)
    )


def brief(row: Retrieved, room: int) -> Reply:
    entry = row.entry
    return labels(row) | compact(
        kind=kind_of(entry.kind),
        added=day(entry.at),
        preview=preview(entry.content, room),
        chars=len(entry.content),
        stale_days=row.stale and (row.stale.age_days or 0),
    )


def ageing(row: Retrieved, now: datetime) -> Reply:
    """Nothing, for an entry that isn't stale."""
    if row.stale is None:
        return {}
    shelf, checked = shelf_of(row.entry), day(last_checked(row.entry, now))
    fields = compact(**row.stale._asdict(), last_verified=checked, shelf_life=shelf.life)
    return fields | {"shelf_inferred": shelf.inferred}


def named(brain: Brain, neuron: Neuron, lines: Sequence[str]) -> tuple[list[Entry], list[str]]:
    """The entries, of any status, that these ids or texts stand for, and those that name none."""
    held, by_id = neuron.entries._replace(statuses=None), brain.records.with_ids(lines)
    found = {
        line: [by_id[line]] if line in by_id else brain.records.with_text(line, held)
        for line in lines
    }
    old_ids = {line for line in lines if not found[line] and len(line) == _CRBRO_ID_CHARS}
    for entry in brain.records.entries(held) if old_ids else ():
        for line in old_ids & {crbro_id(entry.content), crbro_id(entry.content, tidied=True)}:
            found[line].append(entry)
    for line, entries in found.items():
        found[line] = [e for e in entries if e.kind in KNOWLEDGE and not is_forgotten(e)]
    unique = {entry.id: entry for entries in found.values() for entry in entries}
    return list(unique.values()), echoed(line for line in found if not found[line])


def moved(
    brain: Brain, entries: Iterable[Entry], target: Neuron, note: str | None = None, **fields: Any
) -> list[Change]:
    changes, topic = brain.opened(target)
    for entry in entries:
        pinned = is_rule(entry, target) or (entry.pinned and not is_rule(entry, brain.of(entry)))
        details = Details(metadata=with_fields(entry, **fields), pinned=pinned)
        changes.append(Revise(entry.id, details, topic, note=note))
    return changes
