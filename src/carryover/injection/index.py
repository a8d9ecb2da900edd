"""Keeping the index of cues level with the store, and with the renames in a checkout."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from carryover.entries.context import Context, Work
from carryover.git.git import Git, GitUnavailable
from carryover.git.renames import committed_renames, staged_renames
from carryover.git.sites import LocalSite
from carryover.injection.subjects import commands_named_by, files_of
from carryover.model.filters import EntryFilter
from carryover.model.records import KNOWLEDGE, Entry
from carryover.remote.served import served
from carryover.system.cues import LESSONS, Cues, index_file, stamp_of
from carryover.system.hook_files import expire, make_private
from carryover.text.command_patterns import sure_parts
from carryover.text.globs import spellings

_CHANGES_AT_ONCE = 2_000
# A large store is indexed over several calls.
_SECONDS = 1.0
_GIT_SECONDS = 0.5
_UNUSED_SECONDS = 30 * 86_400


class _Subjects(NamedTuple):
    """What an entry is about, as it was saved: only the machine knows what `~` stands for."""

    entry: str
    commands: list[str]
    guarded: list[str]
    noted: list[str]


class _Changes(NamedTuple):
    epoch: str
    # The log's numbers. They begin at 0 if the index is of another log.
    after: int
    through: int
    is_all: bool
    changed: list[str]
    subjects: list[_Subjects]


@contextmanager
def level_index(context: Context, cwd: str) -> Iterator[Cues]:
    file = Path(index_file(str(context.config.home)))
    if not file.exists():
        make_private(file.parent)
        expire(file.parent, _UNUSED_SECONDS)
        file.touch(0o600)
    with closing(Cues(str(file))) as cues:
        try:
            cues.prepare()
            deadline = time.monotonic() + _SECONDS
            while _follow_log(context, cues) and time.monotonic() < deadline:
                pass
            if not cues.knows_renames(cwd):
                _follow_renames(context, cues, cwd)
            yield cues
        except sqlite3.DatabaseError as error:
            # The next call makes a damaged one anew.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                file.unlink(missing_ok=True)
            raise


def _follow_log(context: Context, cues: Cues) -> bool:
    """Takes in some changes. False if there are no more."""
    place = cues.place()
    changes = _changes_since(context, *place)
    if (changes.epoch, changes.through) == place:
        return False
    cues.begin()
    # Otherwise another process has taken them in meanwhile.
    if is_news := cues.place() == place:
        if not changes.after:
            cues.clear()
        cues.remove(changes.changed)
    for entry, commands, guarded, noted in changes.subjects if is_news else ():
        for glob in map(sure_parts, commands):
            cues.add(entry, glob, is_of_files=False)
        for globs, is_note in ((guarded, False), (noted, True)):
            for glob in (spelling for one in globs for spelling in spellings(one)):
                cues.add(entry, glob, is_of_files=is_note)
    place = (changes.epoch, changes.through) if is_news else cues.place()
    cues.commit(
        context.workspace, *place, is_local=not (context.config.database_url or context.server)
    )
    return not (is_news and changes.is_all)


@served()
def _changes_since(context: Context, epoch: str, number: int) -> _Changes:
    with context.read_everywhere() as work:
        now = work.tx.log.cursor()
        after = number if epoch == now.epoch and 0 <= number <= now.number else 0
        through = min(after + _CHANGES_AT_ONCE, now.number)
        changes = work.tx.log.after(after, through - after) if after and through > after else []
        ids = {change.subject_id for change in changes if change.number <= through}
        entries = _changed(work, after, through) if through > after else []
    subjects = []
    for entry in entries:
        commands, paths = entry.guard or ((), ())
        named = [*commands, *commands_named_by(entry)]
        if named or paths or files_of(entry):
            subjects.append(_Subjects(entry.id, named, list(paths), files_of(entry)))
    return _Changes(now.epoch, after, through, through == now.number, sorted(ids), subjects)


def _changed(work: Work, after: int, through: int) -> list[Entry]:
    """Of every project and person, since one index serves them all. A key's has its own."""
    where = EntryFilter(changed_after=after, changed_through=through, with_withheld=True)
    wanted = (
        where._replace(concern="guarding"),
        where._replace(concern="about_files", kinds=KNOWLEDGE),
        where._replace(kinds=[kind for kind in KNOWLEDGE if kind in LESSONS]),
    )
    entries = (work.tx if work.context.has_key else work.tx.for_person(None)).entries
    return list({entry.id: entry for one in wanted for entry in entries.stream(one)}.values())


def _follow_renames(context: Context, cues: Cues, cwd: str) -> None:
    checkout = LocalSite(context.folder or Path(cwd)).checkout
    watched = str(checkout.index_file) if checkout else os.path.join(cwd, ".git")
    # Taken first, so that what git does meanwhile is seen next time.
    stamp = stamp_of(watched)
    if checkout and checkout.commit and not _is_off(context):
        root, git, renames = str(checkout.root), Git(checkout.root, _GIT_SECONDS), []
        # A history that is too slow to read is passed over, or every call would wait for it.
        with suppress(GitUnavailable):
            renames += staged_renames(git)
            renames += committed_renames(git, checkout.commit, cues.head(root))
        cues.add_renames(root, checkout.commit, renames)
    cues.watch(cwd, watched, stamp)


def _is_off(context: Context) -> bool:
    if context.server:
        return context.server.is_off(context.folder)
    with context.read() as work:
        return work.place.mode == "off"
