"""Keeping the index of cues level with the store, and with the renames in a checkout."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from carryover.entries.context import Work
from carryover.git.git import Git, GitUnavailable
from carryover.git.renames import committed_renames, staged_renames
from carryover.injection.subjects import commands_named_by, files_of
from carryover.model.filters import EntryFilter
from carryover.model.records import KNOWLEDGE, Entry
from carryover.store.records.access import EVERYWHERE
from carryover.system.cues import LESSONS, Cues, index_file, stamp_of
from carryover.system.hook_files import expire, make_private
from carryover.text.command_patterns import sure_parts
from carryover.text.globs import spellings

_CHANGES_AT_ONCE = 2_000
# A large store is indexed over several calls.
_SECONDS = 1.0
_GIT_SECONDS = 0.5
_UNUSED_SECONDS = 30 * 86_400


@contextmanager
def level_index(work: Work, cwd: str) -> Iterator[Cues]:
    file = Path(index_file(str(work.context.config.home)))
    if not file.exists():
        make_private(file.parent)
        expire(file.parent, _UNUSED_SECONDS)
        file.touch(0o600)
    with closing(Cues(str(file))) as cues:
        try:
            cues.prepare()
            deadline = time.monotonic() + _SECONDS
            while _follow_log(work, cues) and time.monotonic() < deadline:
                pass
            if not cues.knows_renames(cwd):
                _follow_renames(work, cues, cwd)
            yield cues
        except sqlite3.DatabaseError as error:
            # The next call makes a damaged one anew.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                file.unlink(missing_ok=True)
            raise


def _follow_log(work: Work, cues: Cues) -> bool:
    """Takes in some changes. False if there were none."""
    now = work.tx.log.cursor()
    if cues.place() == now:
        return False
    cues.begin()
    epoch, number = cues.place()
    if epoch != now.epoch or number > now.number:
        cues.clear()
        number = 0
    through = min(number + _CHANGES_AT_ONCE, now.number)
    changes = work.tx.log.after(number, through - number)
    cues.remove([change.subject_id for change in changes if change.number <= through])
    for entry in _changed(work, number, through):
        guard = entry.guard
        commands = (*(guard.commands if guard else ()), *commands_named_by(entry))
        for glob in map(sure_parts, commands):
            cues.add(entry.id, glob, is_of_files=False)
        for globs, is_note in ((guard.paths if guard else (), False), (files_of(entry), True)):
            for glob in (spelling for one in globs for spelling in spellings(one)):
                cues.add(entry.id, glob, is_of_files=is_note)
    is_local = work.context.config.database_url is None
    cues.commit(work.context.workspace, now.epoch, through, is_local=is_local)
    return True


def _changed(work: Work, after: int, through: int) -> list[Entry]:
    """Of every project and person, since one index serves them all."""
    where = EntryFilter(changed_after=after, changed_through=through, with_withheld=True)
    wanted = (
        where._replace(concern="guarding"),
        where._replace(concern="about_files", kinds=KNOWLEDGE),
        where._replace(kinds=[kind for kind in KNOWLEDGE if kind in LESSONS]),
    )
    entries = work.tx.seen_from(EVERYWHERE).for_person(None).entries
    return list({entry.id: entry for one in wanted for entry in entries.stream(one)}.values())


def _follow_renames(work: Work, cues: Cues, cwd: str) -> None:
    checkout = work.place.checkout
    watched = str(checkout.index_file) if checkout else os.path.join(cwd, ".git")
    # Taken first, so that what git does meanwhile is seen next time.
    stamp = stamp_of(watched)
    if checkout and checkout.commit and work.place.mode != "off":
        root, git, renames = str(checkout.root), Git(checkout.root, _GIT_SECONDS), []
        # A history that is too slow to read is passed over, or every call would wait for it.
        with suppress(GitUnavailable):
            renames += staged_renames(git)
            renames += committed_renames(git, checkout.commit, cues.head(root))
        cues.add_renames(root, checkout.commit, renames)
    cues.watch(cwd, watched, stamp)
