"""Counting atoms and turns as read: a window of a run here, or what was read in another store.

Another store's log has other numbers, so its progress travels as the ids of atoms and sessions.
"""

from collections.abc import Container, Iterable
from datetime import datetime
from itertools import islice

from carryover.briefing.atoms import raw
from carryover.briefing.progress import (
    Progress,
    passed_over,
    progress_of,
    save_progress,
    waiting_ids,
)
from carryover.briefing.unread import Bookmark, save_bookmark, turns, unread_sessions
from carryover.consolidation.journal import Journal, changed_between
from carryover.entries.context import Work
from carryover.entries.places import NOWHERE, Place
from carryover.model.records import Project
from carryover.model.replies import instant

# Every briefing loads the atoms on the wrong side of the watermark. Any more are read again.
_MOST_EXCEPTIONS = 2_000


def credit(journal: Journal, through: int) -> None:
    """Move the watermark. What a run itself changes doesn't wait again, if it had been read."""
    work, before = journal.work, progress_of(journal.work)
    number = max(before.number, through)
    settled = {atom: at for atom, at in before.settled.items() if at > number}
    for atom, span in journal.spans().items():
        read_at = through if atom in before.unread else settled.get(atom, number)
        if not changed_between(work, atom, min(read_at, span.after), span.after):
            settled[atom] = span.through
    still_raw = work.tx.entries.numbers(raw(work)._replace(ids=list(settled)))
    settled = {atom: settled[atom] for atom in still_raw}
    unread = [atom.id for at, atom in passed_over(work, before) if at > through]
    latest = work.tx.log.cursor().number
    save_progress(work, Progress(before.epoch, number, settled, instant(work.now), unread, latest))


def seen_from(work: Work, project: Project | None) -> Work:
    place = Place(project, project, project.mode) if project else NOWHERE
    return work._replace(tx=work.tx.seen_from(project.id if project else None), place=place)


def count_as_read(work: Work, atoms: Container[str], at: datetime) -> None:
    """Credit these atoms as they are now. Every other goes on waiting, if it was."""
    before, numbers = progress_of(work), work.tx.entries.numbers(raw(work))
    waiting = {atom for atom in waiting_ids(work) if atom not in atoms}
    watermark = _best_watermark(numbers, waiting)
    unread = sorted(atom for atom in waiting if numbers[atom] <= watermark)
    ahead = (
        (a, number) for a, number in numbers.items() if number > watermark and a not in waiting
    )
    settled = dict(islice(ahead, _MOST_EXCEPTIONS))
    last_run, latest = before.at or instant(at), work.tx.log.cursor().number
    save_progress(work, Progress(before.epoch, watermark, settled, last_run, unread, latest))


def distilled_sessions(work: Work) -> tuple[str, ...]:
    sessions = work.tx.entries.count_by("session", turns(work)).keys()
    return tuple(sorted(sessions - {None, *unread_sessions(work)}))


def count_as_distilled(work: Work, sessions: Iterable[str], after: int) -> None:
    """Their turns since a log number have been read elsewhere. Unread earlier ones still wait."""
    unread = unread_sessions(work)
    for session in unread.keys() & set(sessions):
        earlier = turns(work, session, unread[session])._replace(changed_through=after)
        if not work.tx.entries.first(earlier):
            del unread[session]
    save_bookmark(work, Bookmark(work.tx.log.cursor().number, unread))


def _best_watermark(numbers: dict[str, int], waiting: set[str]) -> int:
    """The one that leaves the fewest atoms on its wrong side."""
    best, skipped, gain = (0, 0), 0, 0
    for atom, number in numbers.items():
        skipped += atom in waiting
        if skipped > _MOST_EXCEPTIONS:
            break
        gain += -1 if atom in waiting else 1
        best = max(best, (gain, number))
    return best[1]
