"""Which files and commands an entry is about, and which a tool call is."""

import glob
import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from carryover.git.checkout import find_checkout
from carryover.git.sites import LocalSite
from carryover.git.sources import file_of, is_url
from carryover.injection.requests import Call
from carryover.model.records import Entry
from carryover.system.cues import LESSONS
from carryover.text.globs import covers
from carryover.text.named_commands import named_commands
from carryover.text.programs import files_in, runs_in


def files_of(entry: Entry) -> list[str]:
    """As globs. Of a repository's history, only a revert is worth being told unasked."""
    if entry.role == "commit" and not entry.metadata.get("revert"):
        return []
    cited = (source.reference for source in entry.sources if not is_url(source.reference))
    return [*entry.paths, *(glob.escape(file_of(reference)) for reference in cited)]


def commands_named_by(entry: Entry) -> list[str]:
    return named_commands(entry.content) if entry.kind in LESSONS and not entry.role else []


class File:
    """A file of a call, under each name that a glob may know it by."""

    def __init__(self, site: LocalSite, parents: Sequence[str], path: str) -> None:
        """`parents` are the projects that have the site's as a submodule."""
        self._site, self._parents = site, parents
        self.path = os.path.realpath(path)
        self._paths = [Path(one) for one in dict.fromkeys((self.path, os.path.normpath(path)))]
        # What it was called before, from the project's root.
        self.former: Sequence[str] = ()

    @cached_property
    def names(self) -> list[str]:
        """From the project's root, in whichever of its worktrees the file lies."""
        ours, own = self._site.checkout, find_checkout(Path(self.path).parent)
        is_ours = own and ours and own.repository == ours.repository
        return self._from(own.root if own and is_ours else None)

    def is_among(self, globs: Iterable[str], entry: Entry) -> bool:
        names = [*self.names, *self.former]
        if entry.scope == "project" and entry.project in self._parents:
            outer = self._site.checkout
            for _ in range(self._parents.index(entry.project) + 1):
                outer = outer and outer.superproject()
            names = self._from(outer.root if outer else None)
        whole = [path.as_posix() for path in self._paths]
        return any(
            covers(one, name)
            for one in globs
            for name in (names + whole if os.path.isabs(os.path.expanduser(one)) else names)
        )

    def _from(self, root: Path | None) -> list[str]:
        top = root or Path(self._site.root or self._site.folder)
        return [
            path.relative_to(top).as_posix() for path in self._paths if path.is_relative_to(top)
        ]


class Subjects:
    """What a call runs, reads and edits, by its own tool or through the shell."""

    def __init__(self, folder: Path | None, parents: Sequence[str], call: Call) -> None:
        self.site, self._parents = LocalSite(folder or Path(call.cwd)), parents
        self.runs = runs_in(call.command)
        read, edited = files_in(call.command, call.folder)
        self.read = [self.file(path) for path in dict.fromkeys((*call.read, *read))]
        self.edited = [self.file(path) for path in dict.fromkeys((*call.edited, *edited))]

    def file(self, path: str) -> File:
        return File(self.site, self._parents, path)
