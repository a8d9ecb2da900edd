"""Checking and applying a run's verdicts on atoms."""

from collections import Counter
from collections.abc import Sequence

from carryover.arguments.consolidate import VerdictArguments
from carryover.briefing.atoms import pool
from carryover.consolidation import fold
from carryover.consolidation.leases import Lease
from carryover.entries.context import Work
from carryover.entries.duplicates import is_folded
from carryover.entries.references import find_entry
from carryover.model.errors import InvalidInput
from carryover.model.filters import EVERY_ENTRY
from carryover.model.ids import short_id
from carryover.model.records import Entry
from carryover.model.replies import Reply, compact
from carryover.text.sameness import fingerprint

_DUPLICATES = 1_000


def apply_verdicts(work: Work, lease: Lease, verdicts: Sequence[VerdictArguments]) -> Reply:
    named = [_checked(work, lease, v, f"verdicts[{i}]") for i, v in enumerate(verdicts)]
    retiring = (ids for v, ids in zip(verdicts, named, strict=True) if v.action != "store")
    for atom, times in Counter(atom for ids in retiring for atom in ids).items():
        if times > 1:
            raise InvalidInput(f"verdicts: {short_id(atom)} has several. Give each atom one.")
    counts = Counter(duplicates=_fold_duplicates(work, lease))
    merged = []
    for index, (verdict, ids) in enumerate(zip(verdicts, named, strict=True)):
        if result := _apply(work, verdict, ids, f"verdicts[{index}]"):
            merged.append(short_id(result.id))
        counts[verdict.action] += len(ids)
    return compact(**+counts, merged_into=merged)


def _checked(work: Work, lease: Lease, verdict: VerdictArguments, label: str) -> list[str]:
    ids = list(dict.fromkeys(find_entry(work, r, f"{label}.entries").id for r in verdict.entries))
    if verdict.action == "store":
        return ids
    unchanged = pool(work)._replace(ids=ids, changed_through=lease.opened)
    atoms = {atom.id: atom for atom in work.tx.entries.find(unchanged)}
    for atom in ids:
        if atom not in atoms:
            problem = "is no active atom of this project, or has changed since begin"
        elif not fold.is_foldable(work, atoms[atom]):
            problem = "is pinned, a teammate's, or outside this isolated project"
        else:
            continue
        raise InvalidInput(f"{label}.entries: {short_id(atom)} {problem}. Leave it out.")
    return ids


def _fold_duplicates(work: Work, lease: Lease) -> int:
    read = work.tx.entries.find(EVERY_ENTRY._replace(ids=lease.atoms))
    within_reach = pool(work)._replace(changed_through=lease.through)
    folded = 0
    for text in dict.fromkeys(fingerprint(atom.content) for atom in read):
        copies = work.tx.entries.find(
            within_reach._replace(fingerprint=text), "written", _DUPLICATES
        )
        for keeper, *others in fold.duplicate_groups(work, copies):
            fold.fold_into(work, keeper, others, "duplicate")
            folded += len(others)
    return folded


def _apply(work: Work, verdict: VerdictArguments, ids: list[str], label: str) -> Entry | None:
    """The new entry, if the verdict makes one."""
    if verdict.action == "store":
        return None
    if verdict.action == "skip":
        _skip(work, ids, verdict.into, label)
        return None
    atoms = list({atom.id: atom for atom in filter(None, (_now(work, i) for i in ids))}.values())
    action = "merged" if verdict.action == "merge" else "updated"
    if verdict.content and atoms:
        return fold.merge(work, atoms, verdict.content, verdict.kind, action)
    if len(atoms) > 1:
        keeper, *others = fold.best_first(work, atoms)
        fold.fold_into(work, keeper, others, action)
    return None


def _skip(work: Work, ids: list[str], into: str | None, label: str) -> None:
    # An atom that went as a duplicate is skipped already, and its copy was not meant.
    atoms = work.tx.entries.find(pool(work)._replace(ids=ids), "written")
    if not into:
        return fold.drop(work, atoms)
    keeper = _now(work, find_entry(work, into, f"{label}.into").id)
    if keeper is None:
        raise InvalidInput(f"{label}.into: {into} is no active atom of this project.")
    others = [atom for atom in atoms if atom.id != keeper.id]
    if not fold.is_foldable(work, keeper):
        return fold.drop(work, others)
    return fold.fold_into(work, keeper, others, "skipped") if others else None


def _now(work: Work, atom_id: str) -> Entry | None:
    """The active atom that stands for this one, which may just have been folded."""
    atom = work.tx.entries.get(atom_id)
    while atom and is_folded(atom) and atom.superseded_by:
        atom = work.tx.entries.get(atom.superseded_by)
    return work.tx.entries.first(pool(work)._replace(ids=[atom.id])) if atom else None
