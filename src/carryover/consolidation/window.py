"""The atoms that a run is handed: as many as fit, in the order of the log."""

from collections.abc import Sequence

from carryover.briefing.atoms import pool
from carryover.consolidation.fold import duplicate_groups
from carryover.entries.conflicts import similar_among
from carryover.entries.context import Work
from carryover.model.ids import short_id
from carryover.model.records import Entry
from carryover.model.replies import Reply, clipped, compact, day, size_of
from carryover.text.tiers import is_vouched

ATOM_CHARS = 1_500

_LOOK_ALIKE_CHARS = 200
_NEIGHBOURS = 6


class AtomWindow:
    """Exact duplicates share one row. `through` is the log number of the last atom."""

    def __init__(self, work: Work, waiting: Sequence[tuple[int, Entry]], room: int) -> None:
        self._work = work
        self.rows: dict[str, list[Reply]] = {"project": [], "global": []}
        self.atoms: list[str] = []
        self.look_alikes: list[str] = []
        self.through = 0
        groups = duplicate_groups(work, (atom for _, atom in waiting))
        self._group_of = {atom.id: group[0].id for group in groups for atom in group}
        by_group: dict[str, Reply] = {}
        for number, atom in waiting:
            group = self._group_of.get(atom.id, atom.id)
            if group in by_group:
                # The newest copy is the one that the commit keeps.
                by_group[group]["entry_id"] = short_id(atom.id)
            else:
                alike = self._alike(atom)
                row = _atom_row(atom, alike)
                room -= size_of(row) + 2
                if room < 0 and self.atoms:
                    break
                by_group[group] = row
                self.rows[atom.scope].append(row)
                self.look_alikes += [other.id for other in alike]
            self.atoms.append(atom.id)
            self.through = number

    def _alike(self, atom: Entry) -> list[Entry]:
        work, text = self._work, atom.content[:ATOM_CHARS]
        near = work.context.searcher.nearest(work.tx, text, pool(work), _NEIGHBOURS)
        group = self._group_of.get(atom.id, atom.id)
        others = [n for n in near if self._group_of.get(n.entry.id, n.entry.id) != group]
        by_id = {other.id: other for other, _ in others}
        return [by_id[alike.entry_id] for alike in similar_among(atom, others)]


def _atom_row(atom: Entry, alike: list[Entry]) -> Reply:
    content = clipped(atom.content, ATOM_CHARS)
    return compact(
        entry_id=short_id(atom.id),
        kind=atom.kind,
        content=content,
        content_chars=len(atom.content) if content != atom.content else None,
        added=day(atom.at),
        importance=atom.importance if atom.importance != 3 else None,
        origin=clipped(atom.origin, _LOOK_ALIKE_CHARS) if atom.origin != "own" else None,
        pinned=atom.pinned,
        unvouched=not is_vouched(atom),
        similar=[
            {"entry_id": short_id(other.id), "content": clipped(other.content, _LOOK_ALIKE_CHARS)}
            for other in alike
        ],
    )
