"""Importing the clients' past: first counted for the user to agree to, then stored as one run."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from carryover.conversations.cursors import name_of, read_cursor
from carryover.conversations.digest import Digest
from carryover.conversations.handoff import Handoff
from carryover.conversations.off import Span, times_off
from carryover.conversations.retention import HISTORY
from carryover.entries.context import Context, Work
from carryover.entries.duplicates import with_same_key
from carryover.entries.places import locate
from carryover.git.sites import LocalSite
from carryover.model.errors import ProjectOff
from carryover.model.replies import Reply
from carryover.remote.served import served
from carryover.transfer.items import AnyItem, Document, Item, LinkItem, Skipped
from carryover.transfer.known import keyed_id
from carryover.transfer.past_items import BYTES_READ, exchanges_of, items_of
from carryover.transfer.past_sessions import PastSession, has_past, memory_folders, past_sessions
from carryover.transfer.readers import markdown
from carryover.transfer.report import Progress, unwatched
from carryover.transfer.sending import Import, bring
from carryover.transfer.source import Source
from carryover.transfer.times import Dates


@dataclass
class Past:
    """What one project has that is not in the store yet."""

    name: str
    # None for notes whose project can't be found. Those are not imported.
    folder: Path | None
    is_off: bool = False
    sessions: list[PastSession] = field(default_factory=list)
    notes: list[Path] = field(default_factory=list)
    memories: int = 0

    @property
    def is_importable(self) -> bool:
        return self.folder is not None and not self.is_off


class History:
    """What the clients have kept from before Carryover."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def survey(self, clients: Mapping[str, Path]) -> list[Past]:
        """What is not in the store yet, by project. `clients` gives each one's folder."""
        return _survey(self._context, clients) if has_past(clients) else []

    def bring_in(self, projects: list[Past], progress: Progress = unwatched) -> Reply:
        """A run that was interrupted is taken up again, so that one undo takes all of it back."""
        context, wanted = self._context, [past for past in projects if past.is_importable]

        def items() -> Iterator[AnyItem]:
            sessions = [session for past in wanted for session in past.sessions]
            for past in wanted:
                for path in past.notes:
                    yield from _notes(context, path, past.folder)
            for done, session in enumerate(sessions):
                progress("Importing sessions", done, len(sessions))
                yield from items_of(context, session)

        return bring(context, items(), Import(HISTORY, source=HISTORY))


class _Known(NamedTuple):
    """What the store has for one folder."""

    name: str
    # The same for subfolders, worktrees and clones, which count as one, as they will be stored.
    key: str
    is_off: bool
    times_off: list[Span]
    # For each session, whether hooks have it, or it is imported already.
    has: list[bool]


def _survey(context: Context, clients: Mapping[str, Path]) -> list[Past]:
    """The user has yet to agree, so a server is sent nothing that was said."""
    sessions, found = past_sessions(clients), dict[object, Past]()
    notes = list(memory_folders(clients["claude"], sessions)) if "claude" in clients else []
    used = [one.folder for one in sessions] + [one.folder for one in notes if one.folder]
    for folder in dict.fromkeys(used):
        there = context._replace(folder=folder)
        own = [session for session in sessions if session.folder == folder]
        known, root = _look_up(there, folder, own), Path(LocalSite(folder).root or folder)
        past = found.setdefault((known.key, known.is_off), Past(known.name, root, known.is_off))
        for session, is_stored in zip(own, known.has, strict=True):
            if not is_stored and _has_task(there, session, known.times_off):
                past.sessions.append(session)
        for path in (one.path for one in notes if one.folder == folder):
            if count := _count_notes(context, path, folder, known.is_off):
                past.notes.append(path)
                past.memories += count
    for path in (one.path for one in notes if one.folder is None):
        found[path] = Past(path.parent.name, None, memories=len(list(path.glob("*.md"))))
    order = {session: place for place, session in enumerate(sessions)}
    for past in found.values():
        past.sessions.sort(key=order.__getitem__)
    wanted = (past for past in found.values() if past.sessions or past.memories)
    return sorted(wanted, key=lambda past: past.name.casefold())


def _look_up(context: Context, folder: Path, sessions: list[PastSession]) -> _Known:
    try:
        return _known(
            context, [(s.key, s.size, [name_of(s.path), name_of(s.alias)]) for s in sessions]
        )
    except ProjectOff:
        repository = Path(LocalSite(folder).repository or folder)
        return _Known(repository.name, str(repository), True, [], [False] * len(sessions))


@served()
def _known(context: Context, sessions: list[tuple[str, int, list[str]]]) -> _Known:
    """Each session is given by its key, its size and the names that its cursor may have."""
    with context.read_everywhere() as anywhere:
        work = anywhere._replace(place=locate(anywhere.tx, context.site, None))
        project, has = work.place.project, [_has(work, *session) for session in sessions]
        key = (project.id if work.place.stored else project.aliases[-1]) if project else ""
        name = project.name if project else "No project"
        return _Known(name, key, work.place.mode == "off", times_off(work), has)


def _has(work: Work, key: str, size: int, cursors: list[str]) -> bool:
    episode = with_same_key(work, key, work.project_id)
    if episode and episode.metadata.get(BYTES_READ) == size:
        return True
    is_captured = any(read_cursor(work.tx, name) for name in cursors)
    return is_captured or work.tx.erasure.is_forgotten(keyed_id(work, key))


def _has_task(context: Context, session: PastSession, off: list[Span]) -> bool:
    """Whether a person asked anything in it that, as far as is known here, isn't forgotten."""
    with suppress(OSError), nullcontext() if context.server else context.read_everywhere() as work:
        for exchanges, _ in exchanges_of(context, session, off):
            if any(Digest(work, one, Handoff(), None).handoff.task for one in exchanges):
                return True
    return False


def _count_notes(context: Context, path: Path, folder: Path, is_off: bool) -> int:
    if is_off or context.server:
        return len(list(path.glob("*.md")))
    reply = bring(context, _notes(context, path, folder), Import(HISTORY, dry_run=True))
    return int(reply["created"] + reply["updated"])


def _notes(context: Context, path: Path, folder: Path | None) -> Iterator[AnyItem]:
    project = str(folder)
    # Claude Code writes dates year first, and one typed otherwise must not stop the whole import.
    for item in markdown.read(Source(path, Dates(context.clock(), "mdy"))):
        if isinstance(item, Item | Document):
            yield item._replace(project=project)
        elif isinstance(item, LinkItem):
            source, target = (end._replace(project=project) for end in (item.source, item.target))
            yield item._replace(source=source, target=target)
        elif isinstance(item, Skipped):
            yield item
