"""Matches in an order, and with additions, that a caller chooses."""

from collections.abc import Callable, Sequence

from carryover.entries import retrieve
from carryover.entries.context import Work
from carryover.entries.links import live_links
from carryover.model.filters import EntryFilter
from carryover.model.heat import current_strength
from carryover.model.records import Entry
from carryover.model.retrieved import Retrieved


def newer_first(ranked: Sequence[Retrieved], found: Sequence[Retrieved]) -> list[Retrieved]:
    """Bring what is newer or narrower ahead of each row again, even if the ranking dropped it."""
    known = {row.entry.id: row for row in (*found, *ranked)}
    ordered: dict[str, Retrieved] = {}

    def place(row: Retrieved) -> None:
        for ahead in (*row.narrower, *row.newer):
            if ahead in known:
                place(known.pop(ahead))
        ordered.setdefault(row.entry.id, row)

    for row in ranked:
        place(row)
    return list(ordered.values())


def with_linked(
    work: Work, rows: Sequence[Retrieved], where: EntryFilter, keep: Callable[[Entry], bool]
) -> list[Retrieved]:
    """A linked entry is as sure as the match that leads to it, times the link's strength."""
    strong = {row.entry.id: row.confidence for row in rows if row.strong}
    reached: dict[str, tuple[float, str]] = {}
    for link in live_links(work, list(strong)):
        for near, far in ((link.source, link.target), (link.target, link.source)):
            if near in strong and far not in strong:
                by_link = (strong[near] * current_strength(link, work.now), link.type)
                reached[far] = max(by_link, reached.get(far, by_link))
    # A link to an entry leads to whatever may have replaced it, too.
    for row in retrieve.described(work, work.tx.entries.find(where._replace(ids=[*reached]))):
        later = (newer for newer in row.newer if newer not in strong and newer not in reached)
        reached |= dict.fromkeys(later, reached[row.entry.id])
    ends = retrieve.listed(work, where._replace(ids=[*reached]), "newest", len(reached), keep=keep)
    linked = [
        row._replace(confidence=reached[row.entry.id][0], link=reached[row.entry.id][1])
        for row in ends
        if row.entry.id in reached
    ]
    return [
        *(row for row in rows if row.strong),
        *sorted(linked, key=lambda row: -row.confidence),
        *(row for row in rows if not row.strong and row.entry.id not in reached),
    ]
