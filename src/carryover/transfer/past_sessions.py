"""Finding what the clients have kept from before Carryover, project by project."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from carryover.clients.catalog import find_client
from carryover.conversations.lines import opening_of
from carryover.conversations.opencode import sessions_in

_NOTES = "projects/*/memory"
_DEEPEST = 20


class PastSession(NamedTuple):
    path: Path
    # As hooks name it, so that a session which is resumed goes on as the same one.
    alias: str
    folder: Path
    # It grows with the session.
    size: int

    @property
    def key(self) -> str:
        """The `external_id` of its episode."""
        return f"session:{self.alias}"


class MemoryFolder(NamedTuple):
    """Claude Code's own notes on one project."""

    path: Path
    # None if no folder on this machine is known to be its project.
    folder: Path | None


def has_past(clients: Mapping[str, Path]) -> bool:
    return any(map(_database, clients)) or any(
        any(home.glob(pattern))
        for client, home in clients.items()
        for pattern in (*_transcripts(client), _NOTES)
    )


def past_sessions(clients: Mapping[str, Path]) -> list[PastSession]:
    """The oldest first. `clients` gives each client's own folder."""
    found = []
    for client, home in clients.items():
        for path in (p for pattern in _transcripts(client) for p in home.glob(pattern)):
            with suppress(OSError):
                if path.is_file() and (session := _session(client, path)):
                    found.append((path.stat().st_mtime, session))
        if database := _database(client):
            found += _sessions_in(client, database)
    return [session for _, session in sorted(found)]


def memory_folders(claude: Path, sessions: list[PastSession]) -> Iterator[MemoryFolder]:
    """A folder's name is its project's path with the punctuation lost, so it has to be matched."""
    used = {session.folder for session in sessions}
    known = {_slug(path): path for folder in used for path in (*folder.parents, folder)}
    for path in sorted(claude.glob(_NOTES)):
        slug = path.parent.name
        root = Path(f"{slug[0]}:\\" if os.name == "nt" else "/")
        beside = (session.folder for session in sessions if session.path.parent == path.parent)
        named = _named(slug, root, _DEEPEST, _slug)
        folder = known.get(slug) or next(named, None) or next(beside, None)
        yield MemoryFolder(path, folder)


def _transcripts(name: str) -> tuple[str, ...]:
    return client.transcripts if (client := find_client(name)) else ()


def _database(name: str) -> Path | None:
    path = (client := find_client(name)) and client.database
    return path if path and path.is_file() else None


def _sessions_in(client: str, database: Path) -> Iterator[tuple[float, PastSession]]:
    with suppress(OSError):
        for name, folder, updated, parts in sessions_in(database):
            if _is_folder(folder):
                session = PastSession(database / name, f"{client}:{name}", Path(folder), parts)
                yield updated / 1000, session


def _is_folder(name: str) -> bool:
    return os.path.isabs(name) and name.isprintable()


def _session(client: str, path: Path) -> PastSession | None:
    opening = opening_of(path)
    folder = opening.folder or _cursors_project(path)
    if opening.is_subagent or not _is_folder(folder):
        return None
    alias = f"{client}:{opening.id or path.stem}"
    return PastSession(path, alias, Path(folder), path.stat().st_size)


def _cursors_project(transcript: Path) -> str:
    """It is known only by the name of a folder above, which has lost the path's punctuation."""
    for slug in (up.parent.name for up in transcript.parents if up.name == "agent-transcripts"):
        root = Path(f"{slug[0]}:\\" if os.name == "nt" else "/")
        found = list(_named(_cursors_slug(slug), root, _DEEPEST, _cursors_slug))
        # Of two such folders, the wrong one would be given another project's conversations.
        return str(found[0]) if len({path.resolve() for path in found}) == 1 else ""
    return ""


def _named(slug: str, folder: Path, depth: int, spelled: Callable[[Path], str]) -> Iterator[Path]:
    """The folders below this one whose paths give this name."""
    with suppress(OSError):
        for child in sorted(folder.iterdir()) if depth else ():
            if f"{slug}-".startswith(f"{spelled(child)}-") and child.is_dir():
                is_whole = spelled(child) == slug
                yield from [child] if is_whole else _named(slug, child, depth - 1, spelled)


def _slug(path: Path) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", str(path))


def _cursors_slug(path: Path | str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", str(path).lower()))
