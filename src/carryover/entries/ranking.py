"""Reordering what a search found by how far each entry applies: branches and corrections."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import combinations
from math import inf
from typing import NamedTuple

from carryover.entries.compare import in_conflict
from carryover.entries.context import Work
from carryover.entries.trust import Trust
from carryover.model.filters import EntryFilter
from carryover.model.records import Entry
from carryover.search.searcher import Hit
from carryover.text.sameness import overlap

# Imported entries were never compared on the way in, so the leading hits are compared now.
_COMPARED_HITS = 8
_ECHO = 0.8


class Rivals(NamedTuple):
    """The ids of the entries that disagree with one, by whether they came after it."""

    newer: Sequence[str] = ()
    older: Sequence[str] = ()


def applicable_first(trust: Trust, hits: Sequence[Hit]) -> list[Hit]:
    """Drop what a merged branch replaced, and put an unmerged branch's hits behind their equals."""
    hits = [
        h._replace(entry=trust.as_here(h.entry)) for h in hits if not trust.is_replaced(h.entry)
    ]
    here, unmerged = list[Hit](), list[Hit]()
    for hit in hits:
        (unmerged if trust.is_unmerged(hit.entry) else here).append(hit)
    cut = max((place for place, hit in enumerate(here, 1) if hit.strong), default=0)
    strong, weak = [h for h in unmerged if h.strong], [h for h in unmerged if not h.strong]
    return [*here[:cut], *strong, *here[cut:], *weak]


def without_echoes(hits: Sequence[Hit]) -> list[Hit]:
    """Drop a consolidated entry that only repeats its source, which takes the better place."""
    found = {hit.entry.id: hit for hit in hits}
    kept: dict[str, Hit] = {}
    for hit in hits:
        sources = (found[other] for other in hit.entry.derived_from if other in found)
        echoed = (s for s in sources if overlap(s.entry.content, hit.entry.content) >= _ECHO)
        original = next(echoed, hit) if hit.entry.role else hit
        kept.setdefault(original.entry.id, original)
    return list(kept.values())


def corrections_first(
    work: Work, trust: Trust, hits: Sequence[Hit], where: EntryFilter
) -> tuple[list[Hit], Mapping[str, Rivals]]:
    """Put the newer of two entries that disagree ahead, even if the search had missed it."""
    rivals = _rivals(work, trust, [hit.entry for hit in hits])
    if not rivals:
        return list(hits), rivals
    found = {hit.entry.id: hit for hit in hits}
    allowed = {e.id: e for e in work.tx.entries.find(where._replace(ids=list(rivals)))}
    ordered: dict[str, Hit] = {}
    for hit in hits:
        for newer in rivals.get(hit.entry.id, Rivals()).newer:
            if newer in allowed and not trust.is_unmerged(allowed[newer]):
                # A correction answers whatever the entry that it corrects would have.
                own = found.get(newer, hit)
                confidence = max(own.confidence, hit.confidence)
                ordered.setdefault(newer, own._replace(entry=allowed[newer], confidence=confidence))
        ordered.setdefault(hit.entry.id, hit)
    return list(ordered.values()), rivals


def _rivals(work: Work, trust: Trust, entries: Sequence[Entry]) -> dict[str, Rivals]:
    pairs = [(entry, other) for entry in entries for other in trust.rivals(entry)]
    pairs += [
        pair
        for pair in combinations(entries[:_COMPARED_HITS], 2)
        if in_conflict(*pair) and trust.may_conflict(*pair)
    ]
    if not pairs:
        return {}
    opposed = defaultdict[str, set[str]](set)
    for one, other in pairs:
        opposed[one.id].add(other.id)
        opposed[other.id].add(one.id)
    # The store settles ties in time by the order of writing.
    concerned = EntryFilter(ids=list(opposed), statuses=None, with_withheld=True)
    newest = work.tx.entries.find(concerned, "newest")
    if any(entry.confirmations for entry in newest):
        newest.sort(key=lambda entry: _last_said(work, entry, trust.now), reverse=True)
    ids = [entry.id for entry in newest]
    return {
        entry_id: Rivals(
            newer=[other for other in ids[:place] if other in opposed[entry_id]],
            older=[other for other in ids[place:] if other in opposed[entry_id]],
        )
        for place, entry_id in enumerate(ids)
    }


def _last_said(work: Work, entry: Entry, now: datetime) -> float:
    """A value that was changed, and then changed back, is the newer one again."""
    versions = work.tx.versions.history(entry.id) if entry.confirmations else []
    times = [v.recorded for v in versions if v.action == "confirmed" and v.recorded <= now]
    return max((time.timestamp() for time in (entry.at, *times) if time), default=-inf)
