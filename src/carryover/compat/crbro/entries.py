"""Entries as the lines of a neuron: finding those that a caller names, and labelling them."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha1
from typing import Annotated, Literal

from pydantic import Field

from carryover.arguments.types import Many, Text
from carryover.compat.crbro.neurons import SYSTEM, Neuron, topic_for
from carryover.compat.looking import own_fields
from carryover.entries.amending import refile
from carryover.entries.context import Work
from carryover.entries.references import entry_with_id, may_change
from carryover.entries.trust import Trust
from carryover.model.dialects import fraction_of, rating_of
from carryover.model.filters import EntryFilter
from carryover.model.limits import LIST_ITEMS
from carryover.model.records import KNOWLEDGE, Entry, Kind
from carryover.model.replies import Reply, compact, instant
from carryover.text.freshness import age_days, is_historical
from carryover.text.quoting import preview
from carryover.text.sameness import fingerprint
from carryover.text.scrubbing import Scrubber

EntryType = Literal["fact", "decision", "pattern", "preference", "error", "debt"]
# Each an entry's id, or its whole text.
Lines = Annotated[Many[Text], Field(max_length=LIST_ITEMS)]

LESSONS: tuple[Kind, ...] = ("pattern", "error", "debt")
PREFERENCES: tuple[Kind, ...] = ("preference", "constraint")

_COUNTED = ("facts", "decisions", "patterns", "preferences", "errors", "debts")
_CRBRO_ID_CHARS = 12
_ECHOED = 20
_ECHOED_CHARS = 80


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
    source, _, author = str(own_fields(entry, SYSTEM).get("source", "")).partition(":")
    if entry.origin.startswith("team:"):
        return compact(origin=entry.origin, by=entry.by)
    if source == "team":
        return compact(origin="team", by=entry.by or author)
    return {"origin": "miner"} if source == "miner" or entry.origin == "captured" else {}


def confidence_of(entry: Entry) -> float:
    """The fraction that was given, unless another tool has changed the rating since."""
    given = own_fields(entry, SYSTEM).get("confidence")
    if isinstance(given, int | float) and rating_of(given) == entry.confidence:
        return given
    # An author who gives none is sure in crbro, and gets the middle rating here.
    return 1.0 if entry.confidence == 3 else fraction_of(entry.confidence)


def is_of_the_past(entry: Entry) -> bool:
    is_mined = origin_of(entry).get("origin") == "miner" and entry.kind == "fact"
    return is_historical(entry) or (is_mined and not (entry.verified or entry.temporal))


def is_forgotten(entry: Entry) -> bool:
    return entry.status == "retracted" and "forgotten" in own_fields(entry, SYSTEM)


def quality(trust: Trust, entry: Entry) -> Reply:
    kept = own_fields(entry, SYSTEM)
    check = kept.get("verification")
    check = dict(check) if isinstance(check, Mapping) else {"method": "unspecified"}
    return {
        "temporal": "historical" if is_of_the_past(entry) else "current_claim",
        "verification": check | {"at": instant(entry.verified)}
        if entry.verified
        else {"method": "none"},
        "freshness": compact(
            state=_freshness(trust, entry, check), age_days=age_days(entry, trust.now)
        ),
    } | compact(reference=kept.get("reference"))


def stale_days(trust: Trust, entry: Entry) -> Reply:
    is_stale = entry.status == "active" and trust.staleness(entry)
    return {"stale_days": age_days(entry, trust.now) or 0} if is_stale else {}


def named(work: Work, neuron: Neuron, lines: Sequence[str]) -> dict[str, list[Entry]]:
    """The entries, of any status, that each line stands for: an id, crbro's own id, or a text."""
    held = neuron.entries._replace(kinds=KNOWLEDGE, statuses=None)
    found = {line: _with_id(work, line) or _with_text(work, held, line) for line in lines}
    old_ids = {line for line in lines if not found[line] and len(line) == _CRBRO_ID_CHARS}
    for entry in work.tx.entries.stream(held) if old_ids else ():
        for line in old_ids & _crbro_ids(entry.content):
            found[line].append(entry)
    return {line: [e for e in entries if not is_forgotten(e)] for line, entries in found.items()}


def to_change(work: Work, neuron: Neuron, lines: Sequence[str]) -> tuple[list[Entry], list[str]]:
    """The entries that the caller names and may change, and the lines that name none."""
    found = {
        line: [entry for entry in entries if may_change(work, entry)]
        for line, entries in named(work, neuron, lines).items()
    }
    entries = {entry.id: entry for entries in found.values() for entry in entries}
    return list(entries.values()), echoed(line for line in found if not found[line])


def move(work: Work, entries: Iterable[Entry], target: Neuron, note: str | None = None) -> None:
    for entry in entries:
        refile(work, entry, topic_for(work, target, entry), note)


def echoed(texts: Iterable[str]) -> list[str]:
    """What a caller sent, short and safe enough to send back."""
    return [preview(Scrubber().text(text), _ECHOED_CHARS) for text in list(texts)[:_ECHOED]]


def _freshness(trust: Trust, entry: Entry, check: Reply) -> str:
    if is_of_the_past(entry):
        return "historical"
    if trust.staleness(entry):
        return "stale"
    if not entry.verified:
        return "unverified"
    return "within_window" if check.get("method") in ("source", "user") else "unattributed_check"


def _with_id(work: Work, line: str) -> list[Entry]:
    entry = entry_with_id(work, line)
    return [entry] if entry and entry.kind in KNOWLEDGE else []


def _with_text(work: Work, held: EntryFilter, line: str) -> list[Entry]:
    return work.tx.entries.find(held._replace(fingerprint=fingerprint(Scrubber().text(line))))


def _crbro_ids(text: str) -> set[str]:
    """crbro made an id by hashing the text, as it stood for a fact and tidied for the rest."""
    forms = (text, " ".join(unicodedata.normalize("NFC", text).split()))
    digests = (sha1(form.encode(), usedforsecurity=False) for form in forms)
    return {digest.hexdigest()[:_CRBRO_ID_CHARS] for digest in digests}
