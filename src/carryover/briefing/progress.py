"""The atoms of a project that no run has read."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from carryover.briefing.atoms import raw
from carryover.entries.context import Work
from carryover.model.filters import EntryFilter
from carryover.model.records import Entry
from carryover.system.config import Config

_SECTION = "consolidation progress"
_DUE_AT = 10


class Progress(NamedTuple):
    epoch: str
    # The watermark: atoms last changed at or before this log number have been read.
    number: int
    # Atoms that were read, and then moved past the watermark only by a run's own change.
    settled: Mapping[str, int]
    at: str | None = None
    # Atoms that an import left behind the watermark, and that no run has read.
    unread: Sequence[str] = ()

    def not_read(self, numbers: Mapping[str, int]) -> set[str]:
        """Which of these atoms were waiting when they had these log numbers."""
        unread = set(self.unread)
        return {
            atom
            for atom, number in numbers.items()
            if (number > self.number or atom in unread) and self.settled.get(atom) != number
        }


def project_key(work: Work) -> str:
    return work.project_id or "global"


def progress_of(work: Work) -> Progress:
    epoch = work.tx.log.cursor().epoch
    stored = work.tx.state.get(_SECTION, project_key(work))
    return Progress(**stored) if stored and stored["epoch"] == epoch else Progress(epoch, 0, {})


def watermark_time(work: Work) -> datetime | None:
    number = progress_of(work).number
    return next((change.at for change in work.tx.log.after(number - 1, 1) if number), None)


def save_progress(work: Work, progress: Progress) -> None:
    work.tx.state.put(_SECTION, project_key(work), progress._asdict())


def drop_progress(work: Work) -> None:
    work.tx.state.delete(_SECTION, project_key(work))


def waiting(work: Work, limit: int) -> list[tuple[int, Entry]]:
    """The next atoms to read, with their log numbers."""
    progress = progress_of(work)
    rows = work.tx.entries.numbered(_past(work, progress), limit + len(progress.settled))
    ahead = [row for row in rows if progress.settled.get(row[1].id) != row[0]]
    return [*passed_over(work, progress), *ahead][:limit]


def count_waiting(work: Work) -> int:
    progress = progress_of(work)
    past = _past(work, progress)
    changed = work.tx.entries.numbered(past._replace(ids=list(progress.settled)))
    settled = sum(progress.settled[atom.id] == number for number, atom in changed)
    return work.tx.entries.count(past) - settled + len(passed_over(work, progress))


def due_at(config: Config) -> int:
    """How many waiting atoms, or unread prompts, make a run due."""
    return max(config.get("consolidate_every", _DUE_AT), 1)


def atoms_are_due(work: Work) -> bool:
    enough = due_at(work.context.config)
    return len(waiting(work, enough)) == enough


def passed_over(work: Work, progress: Progress) -> list[tuple[int, Entry]]:
    behind = raw(work)._replace(ids=progress.unread, changed_through=progress.number)
    return work.tx.entries.numbered(behind) if progress.unread else []


def _past(work: Work, progress: Progress) -> EntryFilter:
    return raw(work)._replace(changed_after=progress.number)
