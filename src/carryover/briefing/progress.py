"""The atoms of a project that no run has read."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from carryover.briefing.atoms import raw
from carryover.entries.context import Work
from carryover.model.filters import EntryFilter
from carryover.model.records import Entry
from carryover.store.records.state import Personal
from carryover.system.config import Config

_SECTION = Personal("consolidation progress")
# How many atoms with a look-alike are compared with what was read. Any more are read again.
_PAIRED = 100


class Progress(NamedTuple):
    epoch: str
    # The watermark: atoms last changed at or before this log number have been read.
    number: int
    # Atoms that were read, and then moved past the watermark only by a run's own change.
    settled: Mapping[str, int]
    at: str | None = None
    # Atoms that an import left behind the watermark, and that no run has read.
    unread: Sequence[str] = ()
    # Where the log stood when the watermark was set.
    set_at: int = 0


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
    read = _read_ahead(work, progress)
    rows = work.tx.entries.numbered(_past(work, progress), limit + len(read))
    return [*passed_over(work, progress), *(row for row in rows if row[1].id not in read)][:limit]


def count_waiting(work: Work) -> int:
    progress = progress_of(work)
    past = work.tx.entries.count(_past(work, progress))
    return past - len(_read_ahead(work, progress)) + len(passed_over(work, progress))


def waiting_ids(work: Work) -> set[str]:
    progress = progress_of(work)
    past = work.tx.entries.numbers(_past(work, progress)).keys() - _read_ahead(work, progress)
    return past | {atom.id for _, atom in passed_over(work, progress)}


def due_at(config: Config) -> int:
    """How many waiting atoms, or unread prompts, make a run due."""
    return max(config.number("consolidate_every"), 1)


def atoms_are_due(work: Work) -> bool:
    enough = due_at(work.context.config)
    return len(waiting(work, enough)) == enough


def passed_over(work: Work, progress: Progress) -> list[tuple[int, Entry]]:
    behind = raw(work)._replace(ids=progress.unread, changed_through=progress.number)
    return work.tx.entries.numbered(behind) if progress.unread else []


def _read_ahead(work: Work, progress: Progress) -> set[str]:
    """Atoms past the watermark that have been read. Gaining a look-alike changes none."""
    past = _past(work, progress)
    numbers = work.tx.entries.numbers(past._replace(ids=list(progress.settled)))
    read = {atom for atom, number in numbers.items() if progress.settled[atom] == number}
    paired, at_change = past._replace(concern="unjudged"), work.tx.versions.at_change
    for atom in work.tx.entries.find(paired, "written", _PAIRED) if progress.at else ():
        then = at_change(atom.id, progress.settled.get(atom.id, progress.number))
        is_same = then and then.entry._replace(look_alikes=atom.look_alikes) == atom
        # One that moved on before the watermark was set may never have been in a window.
        was_reached = atom.id in progress.settled or then == at_change(atom.id, progress.set_at)
        if is_same and was_reached and atom.id not in progress.unread:
            read.add(atom.id)
    return read


def _past(work: Work, progress: Progress) -> EntryFilter:
    return raw(work)._replace(changed_after=progress.number)
