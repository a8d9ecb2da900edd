"""The entries that look like a new one, and those that disagree with it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from carryover.entries.context import Work
from carryover.entries.order import newest_first
from carryover.entries.trust import Trust
from carryover.model.records import CLAIMS, EVENTS, Entry, Kind
from carryover.search.searcher import Neighbour
from carryover.text.conflicts import disagree
from carryover.text.freshness import is_historical
from carryover.text.sameness import overlap

_COMPARED: tuple[Kind, ...] = (*CLAIMS, "error", "debt", "goal")
_NEIGHBOURS = 8
_READ, _SHOWN = 6, 3
_COMPARED_CHARS = 2_000
# Cosines. A paraphrase is nearly always the closest neighbour, which so gets the lower bar.
_CLOSEST_MEANING, _CLOSE_MEANING = 0.5, 0.6
_CLOSE_WORDING = 0.5


class Similar(NamedTuple):
    entry_id: str
    conflict: bool


def neighbours(work: Work, entry: Entry) -> list[Neighbour]:
    """The entries here that are closest to it."""
    if entry.kind in EVENTS:
        return []
    where = work.applying._replace(kinds=_COMPARED, roles=[None])
    found = work.context.searcher.nearest(work.tx, entry.content, where, _NEIGHBOURS, entry.tags)
    return [neighbour for neighbour in found if neighbour.entry.id != entry.id]


def similar_among(entry: Entry, near: Sequence[Neighbour]) -> list[Similar]:
    """The neighbours that the author should see, those that disagree first."""
    found = []
    for place, (other, similarity) in enumerate(near[:_READ]):
        if other.id in entry.supersedes:
            continue
        conflict = in_conflict(entry, other)
        texts = (entry.content[:_COMPARED_CHARS], other.content[:_COMPARED_CHARS])
        is_close = (similarity or 0) >= (_CLOSE_MEANING if place else _CLOSEST_MEANING)
        if conflict or is_close or overlap(*texts) >= _CLOSE_WORDING:
            found.append(Similar(other.id, conflict))
    return sorted(found, key=lambda similar: not similar.conflict)[:_SHOWN]


def known_conflicts(work: Work, entry: Entry) -> list[Similar]:
    """What disagrees with an entry that has just been said again."""
    return [Similar(other.id, True) for other in Trust(work).conflicts(entry)[:_SHOWN]]


def in_conflict(one: Entry, other: Entry) -> bool:
    """Whether two entries make claims, about the same place and the present, that disagree."""
    if one.kind not in CLAIMS or other.kind not in CLAIMS:
        return False
    if one.scope == other.scope == "project" and one.project != other.project:
        return False
    if one.channel and other.channel and one.channel != other.channel:
        return False
    (heading, ours), (other_heading, theirs) = _parted(one), _parted(other)
    # What a document lists under one heading holds together, and two folders may well differ.
    is_apart = one.paths and other.paths and set(one.paths).isdisjoint(other.paths)
    if (heading and heading == other_heading) or (heading and other_heading and is_apart):
        return False
    return disagree(ours, theirs) and not (is_historical(one) or is_historical(other))


def _parted(entry: Entry) -> tuple[str, str]:
    """The headings that an import put in front of its text, and that text."""
    start = entry.metadata.get("context_chars")
    if isinstance(start, int) and entry.content[start - 1 : start].isspace():
        return entry.content[:start], entry.content[start:]
    return "", entry.content


def conflicting_pairs(work: Work, entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Each pair once, with the newer of the two first."""
    trust, seen = Trust(work), set()
    for entry in entries:
        for other in trust.conflicts(entry):
            if (pair := frozenset((entry.id, other.id))) not in seen:
                seen.add(pair)
                yield newest_first(work.tx, (entry, other))
