"""Carrying progress to another store, whose log has other numbers: it travels as atoms' ids."""

from collections.abc import Container
from datetime import datetime
from itertools import islice

from carryover.briefing.atoms import raw
from carryover.briefing.progress import Progress, progress_of, save_progress
from carryover.entries.context import Work
from carryover.entries.places import NOWHERE, Place
from carryover.model.records import Project
from carryover.model.replies import instant

# Every briefing loads the atoms on the wrong side of the watermark. Any more are read again.
_MOST_EXCEPTIONS = 2_000


def seen_from(work: Work, project: Project | None) -> Work:
    place = Place(project, project, project.mode) if project else NOWHERE
    return work._replace(tx=work.tx.seen_from(project.id if project else None), place=place)


def waiting_ids(work: Work) -> list[str]:
    progress = progress_of(work)
    return sorted(progress.not_read(work.tx.entries.numbers(raw(work))))


def count_as_read(work: Work, atoms: Container[str], at: datetime) -> None:
    """Credit these atoms as they are now. Every other goes on waiting, if it was."""
    before, numbers = progress_of(work), work.tx.entries.numbers(raw(work))
    waiting = {atom for atom in before.not_read(numbers) if atom not in atoms}
    watermark = _best_watermark(numbers, waiting)
    unread = sorted(atom for atom in waiting if numbers[atom] <= watermark)
    ahead = (
        (a, number) for a, number in numbers.items() if number > watermark and a not in waiting
    )
    settled = dict(islice(ahead, _MOST_EXCEPTIONS))
    last_run = before.at or instant(at)
    save_progress(work, Progress(before.epoch, watermark, settled, last_run, unread))


def _best_watermark(numbers: dict[str, int], waiting: set[str]) -> int:
    """The one that leaves the fewest atoms on its wrong side."""
    best, passed_over, gain = (0, 0), 0, 0
    for atom, number in numbers.items():
        passed_over += atom in waiting
        if passed_over > _MOST_EXCEPTIONS:
            break
        gain += -1 if atom in waiting else 1
        best = max(best, (gain, number))
    return best[1]
