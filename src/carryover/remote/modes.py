"""Where this machine's user has turned memory off. A server is never told, so it is kept here."""

import json
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from carryover.git.sites import Site
from carryover.model.errors import InvalidInput
from carryover.model.ids import id_prefix
from carryover.model.projects import (
    NAME,
    PATH,
    REMOTE,
    folder_mode,
    folders_of,
    normalise_remote,
    strictest,
)
from carryover.system.config import Config
from carryover.system.hook_files import replace

if TYPE_CHECKING:
    from carryover.model.records import Project, ProjectMode

# Of a store's state: what has been off, and until when.
PAST_MODES = "capture-modes"

_CLONE, _ID = "clone:", "id:"


class Modes(NamedTuple):
    folders: "dict[str, ProjectMode]"
    # All that the projects which are off are known by.
    aliases: list[str]
    # The two as they were before each change, with its time as `until`.
    past: list[dict[str, Any]]

    def of(self, site: Site) -> "ProjectMode":
        modes = [folder_mode(each, self.folders) for each in (site.folder, site.repository) if each]
        modes.append("off" if self.aliases and self._has_any(aliases_of(site)) else None)
        return strictest([*modes, self.of(outer) if (outer := site.outer()) else None])

    def is_off_by_name(self, reference: str) -> bool:
        prefix = id_prefix(reference)
        if prefix and any(alias.startswith(_ID + prefix) for alias in self.aliases):
            return True
        remote = REMOTE + normalise_remote(reference).lower()
        return self._has_any([reference, remote, NAME + reference.casefold()])

    def is_off(self, project: "Project") -> bool:
        is_here = any(folder_mode(one, self.folders) == "off" for one in folders_of(project))
        return is_here or self._has_any(a for a in known_by(project) if not a.startswith(NAME))

    def changed(
        self, mode: "ProjectMode", folders: Iterable[str], aliases: Iterable[str]
    ) -> "Modes":
        before = {"until": time.time(), "folders": self.folders, "aliases": self.aliases}
        off = {*self.aliases, *aliases} if mode == "off" else {*self.aliases} - {*aliases}
        return Modes(self.folders | dict.fromkeys(folders, mode), sorted(off), [*self.past, before])

    def _has_any(self, aliases: Iterable[str]) -> bool:
        return not set(aliases).isdisjoint(self.aliases)


def aliases_of(site: Site) -> list[str]:
    """By which its other clones are known, and it is after a move."""
    if not (checkout := site.checkout):
        return []
    return [_CLONE + checkout.mark, *([REMOTE + checkout.remote] if checkout.remote else [])]


def known_by(project: "Project") -> list[str]:
    """Not by a folder, whose setting holds for whatever lies there."""
    own = (alias for alias in project.aliases if not alias.startswith(PATH))
    clones = (_CLONE + mark for mark in project.clones)
    return [_ID + project.id, NAME + project.name.casefold(), *own, *clones]


def read_modes(config: Config) -> Modes:
    """At first they are those of the store that this machine used before, if there was one."""
    file = modes_file(config.home)
    try:
        return Modes(*json.loads(file.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return adopt_modes(config, Modes({}, [], []))
    except (ValueError, TypeError):
        raise InvalidInput(
            f"{file} is damaged, so nothing is sent to the server. Delete it, and run "
            "`carryover project off` again wherever memory was off."
        ) from None


def adopt_modes(config: Config, modes: Modes) -> Modes:
    """With those of this machine's own store, if it has one. Where they differ, off wins."""
    if not (config.database_url or (config.home / "memory.db").exists()):
        return modes
    own = _of_own_store(config)
    both = own.folders | modes.folders
    folders = {name: strictest([mode, own.folders.get(name)]) for name, mode in both.items()}
    past = [*modes.past, *(one for one in own.past if one not in modes.past)]
    save_modes(config.home, modes := Modes(folders, sorted({*own.aliases, *modes.aliases}), past))
    return modes


def save_modes(home: Path, modes: Modes) -> None:
    replace(modes_file(home), json.dumps(modes))


def modes_file(home: Path) -> Path:
    return home / "remote" / "modes.json"


def _of_own_store(config: Config) -> Modes:
    from contextlib import closing

    from carryover.search.text import keywords_of
    from carryover.store import open_store

    with (
        closing(open_store(config, keywords_of)) as store,
        store.read(config.text("workspace")) as tx,
    ):
        projects = tx.for_person(config.person).projects
        off = [alias for one in projects.all() if one.mode == "off" for alias in known_by(one)]
        return Modes(projects.folder_modes(), off, [*tx.state.latest(PAST_MODES).values()])
