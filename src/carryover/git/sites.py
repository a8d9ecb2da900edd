"""A folder that a caller works in, as all that the store needs to know of it.

The store asks a `Site` and never the disk, so the folder may as well be on another machine.
"""

import os
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Protocol

from carryover.git.checkout import Checkout, find_checkout

if TYPE_CHECKING:
    from carryover.git.files import Files, Questions
    from carryover.model.records import ProjectMode


class Head(Protocol):
    """What `Checkout` knows of a repository, apart from where its files are."""

    @property
    def remote(self) -> str | None: ...
    @property
    def branch(self) -> str | None: ...
    @property
    def commit(self) -> str | None: ...
    @property
    def mark(self) -> str: ...
    @property
    def lasting_commit(self) -> str | None: ...
    def has_any(self, commits: Sequence[str]) -> bool | None: ...
    def is_beside(self, folders: Sequence[str], marks: Sequence[str]) -> bool: ...


class Site(Protocol):
    """Its folders are text, with links resolved, because they may not be this machine's."""

    @property
    def folder(self) -> str: ...

    @property
    def root(self) -> str:
        """The top of its checkout, or else the folder itself. Empty outside any project."""

    @property
    def repository(self) -> str:
        """The root that stands for all of its worktrees."""

    @property
    def checkout(self) -> Head | None: ...

    @property
    def mode(self) -> "ProjectMode | None":
        """What its own machine has set, if that isn't the store's."""

    def outer(self) -> "Site | None":
        """The checkout that has this one as a submodule."""

    def at(self, reference: str) -> "Site | None":
        """The folder that a reference to a project leads to from here, if it is a path."""

    def files(self, git_seconds: float) -> "Questions":
        """What is unproven once git has taken that long stays so."""


class LocalSite:
    mode = None

    def __init__(self, folder: Path, working: Path | None = None) -> None:
        """`working` is where the caller is, if it has named this folder from another."""
        self._given, self._working = folder, working or folder

    @cached_property
    def folder(self) -> str:
        return os.path.realpath(self._given)

    @cached_property
    def checkout(self) -> Checkout | None:
        found = find_checkout(Path(self.folder))
        # A home folder kept in git must not make one project of everything under it.
        return None if found and _is_no_project(found.root) else found

    @cached_property
    def root(self) -> str:
        if self.checkout:
            return str(self.checkout.root)
        return "" if _is_no_project(Path(self.folder)) else self.folder

    @cached_property
    def repository(self) -> str:
        return str(self.checkout.repository) if self.checkout else self.root

    def outer(self) -> "LocalSite | None":
        found = self.checkout and self.checkout.superproject()
        return LocalSite(found.root) if found else None

    def at(self, reference: str) -> "LocalSite | None":
        path = PurePath(reference)
        is_plainly_one = reference.startswith((".", "~")) or path.is_absolute()
        if is_plainly_one or (len(path.parts) > 1 and os.path.isdir(self._given / reference)):
            return LocalSite(self._given / os.path.expanduser(reference), self._working)
        return None

    def files(self, git_seconds: float) -> "Files":
        from carryover.git.files import Files

        return Files(Path(self.root), self.checkout, self._working, git_seconds)


def _is_no_project(folder: Path) -> bool:
    return folder == folder.parent or folder == _resolved(os.path.expanduser("~"))


@cache
def _resolved(home: str) -> Path:
    return Path(os.path.realpath(home))
