"""Comparing a new entry with what the store already holds: twins, look-alikes and rivals."""

from collections.abc import Sequence
from typing import NamedTuple

from carryover.entries.context import Work
from carryover.entries.references import may_change
from carryover.entries.topics import GENERAL
from carryover.entries.trust import Trust
from carryover.git.branches import TRUNKS
from carryover.model.filters import EntryFilter
from carryover.model.records import EVENTS, Entry, Kind
from carryover.search.searcher import Neighbour
from carryover.text.conflicts import disagree
from carryover.text.freshness import is_historical
from carryover.text.sameness import fingerprint, overlap, restates, told_apart

CLAIMS: tuple[Kind, ...] = ("fact", "decision", "pattern", "preference", "constraint")

_COMPARED: tuple[Kind, ...] = (*CLAIMS, "error", "debt", "goal")
_NEIGHBOURS = 6
_TWINS = 50
_SHOWN = 3
_COMPARED_CHARS = 2_000
# Cosines. A paraphrase is nearly always the closest neighbour, which so gets the lower bar.
_CLOSEST_MEANING, _CLOSE_MEANING = 0.5, 0.6
_CLOSE_WORDING = 0.5


class LookAlike(NamedTuple):
    entry_id: str
    conflict: bool


def neighbours(work: Work, entry: Entry) -> list[Neighbour]:
    if entry.kind in EVENTS:
        return []
    where = work.applying._replace(kinds=_COMPARED, roles=[None])
    found = work.context.searcher.nearest(work.tx, entry.content, where, _NEIGHBOURS)
    return [neighbour for neighbour in found if neighbour.entry.id != entry.id]


def can_fold(entry: Entry) -> bool:
    """A caller's key must stay findable, and a map belongs to its topic."""
    return not entry.external_id and entry.kind not in (*EVENTS, "map")


def equal_twin(work: Work, entry: Entry, topic: str | None) -> Entry | None:
    where = work.applying._replace(
        kinds=[entry.kind], roles=[entry.role], fingerprint=fingerprint(entry.content)
    )
    twins = work.tx.entries.find(where, "written", limit=_TWINS)
    return next((twin for twin in twins if _stands_for(work, twin, entry, topic)), None)


def restated_twin(
    work: Work, entry: Entry, topic: str | None, near: Sequence[Neighbour]
) -> Entry | None:
    alike = (other for other, _ in near if other.kind == entry.kind)
    twins = (other for other in alike if restates(entry.content, other.content))
    return next((twin for twin in twins if _stands_for(work, twin, entry, topic)), None)


def is_about_another(work: Work, twin: Entry, entry: Entry, topic: str | None) -> bool:
    """Whether an entry that is to go under `topic`, a name or an id, only reads like its twin."""
    filed = work.tx.topics.get(twin.topic) if twin.topic and topic else None
    is_elsewhere = filed and filed.name != GENERAL and not filed.id.startswith(topic or "")
    return told_apart(twin, entry, (filed.name if filed and is_elsewhere else None, topic))


def rivals_of(work: Work, twin: Entry) -> list[LookAlike]:
    """What disagrees with an entry that has just been said again."""
    return [LookAlike(rival.id, True) for rival in Trust(work).rivals(twin)[:_SHOWN]]


def look_alikes(entry: Entry, near: Sequence[Neighbour]) -> list[LookAlike]:
    """The neighbours that the author should see, those that disagree first."""
    found = []
    for place, (other, similarity) in enumerate(near):
        if other.id in entry.supersedes:
            continue
        conflict = in_conflict(entry, other)
        texts = (entry.content[:_COMPARED_CHARS], other.content[:_COMPARED_CHARS])
        is_close = (similarity or 0) >= (_CLOSE_MEANING if place else _CLOSEST_MEANING)
        if conflict or is_close or overlap(*texts) >= _CLOSE_WORDING:
            found.append(LookAlike(other.id, conflict))
    return sorted(found, key=lambda alike: not alike.conflict)[:_SHOWN]


def in_conflict(one: Entry, other: Entry) -> bool:
    """Whether two entries make claims, about the same place and the present, that disagree."""
    if one.kind not in CLAIMS or other.kind not in CLAIMS:
        return False
    if one.scope == other.scope == "project" and one.project != other.project:
        return False
    if one.channel and other.channel and one.channel != other.channel:
        return False
    return disagree(one.content, other.content) and not (is_historical(one) or is_historical(other))


def record_conflicts(work: Work, entry: Entry, before: Sequence[str] = ()) -> None:
    """Have an entry's rivals name it in return, and those that it had `before` no longer."""
    concerned = [*entry.conflicts_with, *before]
    for other in work.tx.entries.find(EntryFilter(ids=concerned)) if concerned else ():
        is_rival = other.id in entry.conflicts_with
        if is_rival == (entry.id in other.conflicts_with) or not may_change(work, other):
            continue
        rivals = [rival for rival in other.conflicts_with if rival != entry.id]
        changed = other._replace(conflicts_with=(*rivals, entry.id) if is_rival else tuple(rivals))
        work.tx.versions.revise(changed, "disputed" if is_rival else "undisputed")


def _stands_for(work: Work, twin: Entry, entry: Entry, topic: str | None) -> bool:
    """Whether an entry that says the same applies wherever the new one would."""
    if twin.scope not in ("global", entry.scope) or twin.id in entry.supersedes:
        return False
    if twin.channel != entry.channel or twin.superseded_by or not may_change(work, twin):
        return False
    if (twin.temporal == "historical") != (entry.temporal == "historical"):
        return False
    if is_about_another(work, twin, entry, topic):
        return False
    # On a trunk the twin is adopted; another side branch needs an entry of its own.
    return twin.branch in TRUNKS or entry.branch in TRUNKS or not Trust(work).is_unmerged(twin)
