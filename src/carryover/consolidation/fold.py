"""Folding atoms together: exact duplicates by rule, and the rest by the agent's verdicts."""

from collections.abc import Iterable, Sequence
from typing import Any

from carryover.briefing.atoms import CONSOLIDATED, may_change, timestamps
from carryover.consolidation.tracer import terms_in
from carryover.entries.context import Work
from carryover.entries.duplicates import duplicates_among
from carryover.entries.order import newest_first
from carryover.entries.save import Draft, change, new_entry, save
from carryover.model.records import Entry, Kind
from carryover.model.replies import compact
from carryover.text.conflicts import disagree
from carryover.text.tiers import is_vouched

# Of atoms of different kinds that say one thing, the first of these is the most use later.
_BETTER_KINDS: tuple[Kind, ...] = (
    "constraint", "preference", "decision", "goal", "pattern", "error", "debt",
)  # fmt: skip


def duplicate_groups(work: Work, atoms: Iterable[Entry]) -> list[list[Entry]]:
    """Each set of atoms with one text, led by the one to keep."""
    foldable = (a for a in atoms if a.kind not in ("episode", "map") and is_foldable(work, a))
    return [best_first(work, group) for group in duplicates_among(work, foldable)]


def is_foldable(work: Work, atom: Entry) -> bool:
    return may_change(work, atom) and not atom.pinned and not atom.origin.startswith("team:")


def best_first(work: Work, atoms: Sequence[Entry]) -> list[Entry]:
    """The user's own word before a tool's, and then the newest."""
    return sorted(newest_first(work.tx, atoms), key=is_vouched, reverse=True)


def fold_into(work: Work, keeper: Entry, others: Sequence[Entry], action: str) -> None:
    """Retire atoms in favour of one that says what they do, and which inherits their details."""
    group = [keeper, *others]
    metadata = {**keeper.metadata, "timestamps": timestamps(group)}
    supersedes = (*keeper.supersedes, *(other.id for other in others))
    keeper = _pooled(keeper, group)._replace(metadata=metadata, supersedes=supersedes)
    _retire(work, others, change(work, keeper, "amended"), action)


def merge(
    work: Work, atoms: Sequence[Entry], content: str, kind: Kind | None, action: str
) -> Entry:
    """Replace atoms with one new text."""
    ordered = best_first(work, atoms)
    widest = next((atom for atom in ordered if atom.scope == "global"), ordered[0])
    kind = kind or next((k for k in _BETTER_KINDS if any(a.kind == k for a in atoms)), "fact")
    ids = tuple(atom.id for atom in atoms)
    merged = new_entry(work, content, kind, widest.scope)._replace(
        origin=CONSOLIDATED,
        channel=widest.channel,
        at=newest_first(work.tx, atoms)[0].at,
        confidence=max(atom.confidence for atom in atoms),
        derived_from=ids,
        supersedes=ids,
        metadata=compact(timestamps=timestamps(ordered), unvouched=not all(map(is_vouched, atoms))),
    )
    _retire(work, atoms, merged, action)
    return save(
        work, Draft(_pooled(merged, ordered), widest.topic, dedup=False), search=False
    ).entry


def drop(work: Work, atoms: Sequence[Entry]) -> None:
    _retire(work, atoms, None, "skipped")


def _pooled(entry: Entry, group: Sequence[Entry]) -> Entry:
    """Saying a thing twice makes it no more important than its best source."""
    cited = {source.reference: source for atom in reversed(group) for source in atom.sources}
    details: dict[str, Any] = {
        name: next(filter(None, (getattr(atom, name) for atom in group)), None)
        for name in ("title", "rationale", "domain", "due", "shelf_life")
    }
    return entry._replace(
        importance=max(atom.importance for atom in group),
        tags=tuple(dict.fromkeys(tag for atom in group for tag in atom.tags)),
        entities=tuple(dict.fromkeys(name for atom in group for name in atom.entities)),
        sources=tuple(cited.values()),
        **details,
    )


def _retire(work: Work, atoms: Sequence[Entry], successor: Entry | None, action: str) -> None:
    for atom in atoms:
        for part in work.tx.entries.derived_from(atom.id):
            bound = atom.id in part.derived_from and atom.id not in part.supersedes
            if bound and part.status == "active" and _still_holds(part, atom, successor, action):
                heirs = dict.fromkeys([*part.derived_from, *([successor.id] if successor else [])])
                part = part._replace(
                    derived_from=tuple(heirs), supersedes=(*part.supersedes, atom.id)
                )
                change(work, part, "retied")
        retired = atom._replace(
            status="superseded" if successor else "retracted",
            superseded_by=successor.id if successor else None,
            metadata={**atom.metadata, "folded": True},
        )
        change(work, retired, action, "consolidation")


def _still_holds(part: Entry, source: Entry, successor: Entry | None, action: str) -> bool:
    """Whether what was made from an atom outlasts it. If not, the store withholds it."""
    if successor is None or action in ("duplicate", "skipped"):
        return True
    taken = terms_in(part.content) & terms_in(source.content)
    return taken <= terms_in(successor.content) and not disagree(part.content, successor.content)
