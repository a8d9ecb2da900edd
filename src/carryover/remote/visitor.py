"""A machine's folder as a server knows it: by what it was told, and by asking.

A server keeps nothing between requests, and holds no lock while it waits for a machine. So it
never waits: it assumes an answer, and sends the question with its reply. If it assumed wrongly,
the machine calls again with the answers. Nothing is committed while a question is open.
"""

import json
from collections.abc import Sequence
from datetime import datetime
from hashlib import blake2b
from typing import Any, TypeVar

from carryover.git.checkout import TRUNKS
from carryover.model.errors import StoreError
from carryover.model.records import Source
from carryover.model.retrieved import Finding
from carryover.model.wire import decode, encode
from carryover.remote.messages import Clone, Folder, Question, Visit

_Answer = TypeVar("_Answer")


class Unanswered(StoreError):
    """A write was rolled back, until the machine has answered."""


class Asking:
    """The questions of one visit."""

    def __init__(self, visit: Visit) -> None:
        self.visit = visit
        self.open: dict[str, Question] = {}

    def ask(
        self, folder: str, name: str, assumed: _Answer, *given: Any, hint: Any = None
    ) -> _Answer:
        arguments = encode(given)
        key = blake2b(json.dumps([folder, name, arguments]).encode(), digest_size=12).hexdigest()
        if key not in self.visit.answers:
            self.open[key] = Question(key, folder, name, arguments, encode(assumed))
            return assumed
        answer: _Answer = decode(hint or type(assumed), self.visit.answers[key])
        return answer

    def site(self, reference: str) -> "Visitor | None":
        chain = self.visit.folders.get(reference)
        return Visitor(self, chain) if chain else None


class Visitor:
    """A `Site`, and its `Questions`. Each assumes what is most often so."""

    def __init__(self, asking: Asking, chain: Sequence[Folder]) -> None:
        self._asking, self._outer = asking, chain[1:]
        self.folder, self.root, self.repository, self.mode, clone = chain[0]
        self.checkout = clone and _Head(asking, self.folder, clone)

    def outer(self) -> "Visitor | None":
        return Visitor(self._asking, self._outer) if self._outer else None

    def at(self, reference: str) -> "Visitor | None":
        return self._asking.site(reference)

    def files(self, git_seconds: float) -> "Visitor":
        return self

    def cite(self, reference: str) -> Source:
        return self._asking.ask(self.folder, "cite", Source(reference.strip()), reference)

    def check(self, source: Source) -> Finding:
        return self._asking.ask(self.folder, "check", Finding("intact"), source)

    def as_edited(self, source: Source) -> str:
        return self._asking.ask(self.folder, "as_edited", source.reference, source)

    def is_merged(self, branch: str, commit: str | None, at: datetime | None) -> bool:
        return self._asking.ask(self.folder, "is_merged", branch in TRUNKS, branch, commit, at)

    def on_side_branch(self) -> bool:
        branch = self.checkout and self.checkout.branch
        is_aside = branch is not None and branch not in TRUNKS
        return self._asking.ask(self.folder, "on_side_branch", is_aside)

    def says(self, text: str) -> bool:
        """Whether the agent's instruction files have this. They never leave their machine."""
        return self._asking.ask(self.folder, "says", False, text)


class _Head:
    def __init__(self, asking: Asking, folder: str, clone: Clone) -> None:
        self._asking, self._folder = asking, folder
        self.remote, self.branch, self.commit, self.mark, self.lasting_commit = clone

    def has_any(self, commits: Sequence[str]) -> bool | None:
        return self._asking.ask(self._folder, "has_any", None, commits, hint=bool | None)

    def is_beside(self, folders: Sequence[str], marks: Sequence[str]) -> bool:
        return self._asking.ask(self._folder, "is_beside", False, folders, marks)
