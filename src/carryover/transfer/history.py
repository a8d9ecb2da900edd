"""Importing the clients' past: first counted for the user to agree to, then stored as one run."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from carryover.conversations.cursors import read_cursor
from carryover.conversations.digest import Digest
from carryover.conversations.handoff import Handoff
from carryover.conversations.retention import HISTORY
from carryover.entries.context import Context, Work
from carryover.entries.duplicates import with_same_key
from carryover.entries.places import Place, locate
from carryover.model.replies import Reply
from carryover.transfer.items import AnyItem, Document, Item, LinkItem, Skipped
from carryover.transfer.known import keyed_id
from carryover.transfer.past_items import BYTES_READ, SessionItems, exchanges_of
from carryover.transfer.past_sessions import PastSession, has_past, memory_folders, past_sessions
from carryover.transfer.pipeline import import_items
from carryover.transfer.readers import markdown
from carryover.transfer.report import Progress, unwatched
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
                yield from SessionItems(context, session).items()

        return import_items(context, items(), HISTORY, source=HISTORY).reply()


def _survey(context: Context, clients: Mapping[str, Path]) -> list[Past]:
    sessions, found = past_sessions(clients), dict[object, Past]()
    with context.read_everywhere() as work:
        folders = list(memory_folders(clients["claude"], sessions)) if "claude" in clients else []
        used = {session.folder for session in sessions} | {f.folder for f in folders if f.folder}
        places = {folder: locate(work.tx, folder, None) for folder in used}
        for session in sessions:
            there = context._replace(folder=session.folder)
            if _is_news(work._replace(context=there, place=places[session.folder]), session):
                _past_of(found, places[session.folder], session.folder).sessions.append(session)
    for path, folder in folders:
        if folder is None:
            found[path] = Past(path.parent.name, None, memories=len(list(path.glob("*.md"))))
        elif count := _count_notes(context, path, folder, places[folder]):
            past = _past_of(found, places[folder], folder)
            past.notes.append(path)
            past.memories += count
    wanted = (past for past in found.values() if past.sessions or past.memories)
    return sorted(wanted, key=lambda past: past.name.casefold())


def _past_of(found: dict[object, Past], place: Place, folder: Path) -> Past:
    """Subfolders, worktrees and clones count as one, as they will be stored."""
    project, is_off = place.project, place.mode == "off"
    key = (project and (place.stored or project.aliases[-1]), is_off)
    past = Past(project.name if project else "No project", place.root or folder, is_off)
    return found.setdefault(key, past)


def _is_news(work: Work, session: PastSession) -> bool:
    """Not if hooks have it, if it is imported already, or if no person asked anything in it."""
    episode = with_same_key(work, session.key, work.project_id)
    if episode and episode.metadata.get(BYTES_READ) == session.size:
        return False
    is_forgotten = work.tx.erasure.is_forgotten(keyed_id(work, session.key))
    if is_forgotten or read_cursor(work.tx, session.path):
        return False
    with suppress(OSError):
        for exchanges, _ in exchanges_of(work, session):
            if any(Digest(work, one, Handoff(), None).handoff.task for one in exchanges):
                return True
    return False


def _count_notes(context: Context, path: Path, folder: Path, place: Place) -> int:
    if place.mode == "off":
        return len(list(path.glob("*.md")))
    counts = import_items(context, _notes(context, path, folder), HISTORY, dry_run=True).counts
    return counts["created"] + counts["updated"]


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
