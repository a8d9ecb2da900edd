"""All that the store ever asks about a project's files and branches."""

from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from carryover.git.checkout import TRUNKS, Checkout
from carryover.git.git import Git
from carryover.model.errors import InvalidInput
from carryover.model.records import Source
from carryover.model.retrieved import Finding

if TYPE_CHECKING:
    from carryover.git.branches import Branches
    from carryover.git.sources import Sources


class Questions(Protocol):
    """A server puts these to its caller's machine, so no answer may hold a file's text."""

    def cite(self, reference: str) -> Source:
        """With its fingerprint, if it can be read. Raises for a path that leads out of here."""

    def check(self, source: Source) -> Finding: ...

    def as_edited(self, source: Source) -> str:
        """The reference to what has become of the cited lines."""

    def is_merged(self, branch: str, commit: str | None, at: datetime | None) -> bool:
        """Whether what was learned on a branch, at that commit and time, applies here."""

    def on_side_branch(self) -> bool:
        """Whether what is learned here has yet to be merged into a trunk."""


class Files:
    """The answers, for a project on this machine. Each imports only what it needs."""

    def __init__(
        self, root: Path, checkout: Checkout | None, working: Path, git_seconds: float
    ) -> None:
        self._root, self._checkout, self._working = root, checkout, working
        self._git, self._commit = Git(root, git_seconds), checkout and checkout.commit

    def cite(self, reference: str) -> Source:
        """A path is tried from the root and from the subfolder one is in; `./` from there."""
        from carryover.git.sources import cite, is_url

        if self._working != self._root and self._working.resolve().is_relative_to(self._root):
            nearby = str(self._working / reference.strip())
            starts_here = reference.strip().startswith(("./", ".\\"))
            for candidate in (nearby, reference) if starts_here else (reference, nearby):
                with suppress(InvalidInput):
                    source = cite(candidate, self._root, self._commit)
                    if source.fingerprint or is_url(reference):
                        return source
        return cite(reference, self._root, self._commit)

    def check(self, source: Source) -> Finding:
        return self._sources.check(source)

    def as_edited(self, source: Source) -> str:
        from carryover.git.sources import as_edited

        return as_edited(source, self._root)

    def is_merged(self, branch: str, commit: str | None, at: datetime | None) -> bool:
        return self._branches.is_merged(branch, commit, at) if self._branches else branch in TRUNKS

    def on_side_branch(self) -> bool:
        return self._branches is not None and self._branches.on_side_branch()

    @cached_property
    def _sources(self) -> "Sources":
        from carryover.git.sources import Sources

        return Sources(self._git, self._commit)

    @cached_property
    def _branches(self) -> "Branches | None":
        from carryover.git.branches import Branches

        return Branches(self._git, self._checkout) if self._checkout else None
