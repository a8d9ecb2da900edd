"""The files that connect a client, each as a function from its text to its new text."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from carryover.clients.document import Document, Keys
from carryover.clients.files import TextFile, refusing
from carryover.clients.json_document import JsonDocument
from carryover.clients.launcher import Launcher
from carryover.clients.parts import Hooks, Part

COMMENTED_JSON = partial(JsonDocument, comments=True)


class Target(Protocol):
    """Text is None where there is no file. Text that can't be understood raises ValueError."""

    @property
    def path(self) -> Path: ...

    @property
    def summary(self) -> str: ...

    @property
    def has_hooks(self) -> bool: ...

    def programs(self) -> list[str]:
        """Those of Carryover's that the file now has the client run."""

    def connected(self, text: str | None, launcher: Launcher) -> str | None: ...

    def disconnected(self, text: str | None, theirs: Collection[Keys]) -> str | None: ...

    @property
    def new_mode(self) -> int: ...

    def places_in(self, text: str | None) -> list[Keys]:
        """What `disconnected` must be told to leave. The empty keys are the file itself."""


class Settings(NamedTuple):
    """A file of the client's, in which Carryover has some parts."""

    path: Path
    parts: tuple[Part, ...]
    parse: Callable[[str], Document] = JsonDocument
    new_mode: int = 0o600

    @property
    def summary(self) -> str:
        return "; ".join(part.summary for part in self.parts)

    @property
    def has_hooks(self) -> bool:
        return any(isinstance(part, Hooks) for part in self.parts)

    def read(self) -> Document:
        with refusing(self.path):
            return self.parse(TextFile.read(self.path).text or "")

    def table(self, *keys: str) -> dict[str, Any]:
        with refusing(self.path):
            return self.read().table(keys)

    def programs(self) -> list[str]:
        with refusing(self.path):
            document = self.read()
            return [program for part in self.parts for program in part.programs(document)]

    def connected(self, text: str | None, launcher: Launcher) -> str | None:
        document = self.parse(text or "")
        for part in self.parts:
            part.connect(document, launcher)
        return document.text

    def disconnected(self, text: str | None, theirs: Collection[Keys]) -> str | None:
        document = self.parse(text or "")
        untouched = document.text
        # With no sign that setup has been here, even a setting like ours is the user's own.
        if theirs or any(part.programs(document) for part in self.parts):
            for part in self.parts:
                part.disconnect(document, theirs)
        if document.text == untouched:
            return text
        blank = document.text.strip() in ("", "{}")
        return None if blank and () not in theirs and not self.path.is_symlink() else document.text

    def places_in(self, text: str | None) -> list[Keys]:
        if text is None:
            return []
        document = self.parse(text)
        places = [keys for part in self.parts for keys in part.places]
        return [(), *(keys for keys in places if keys[-1] in document.table(keys[:-1]))]


class OwnFile(NamedTuple):
    """A file that is wholly Carryover's. One of that name without the signature is left alone."""

    path: Path
    summary: str
    signature: str
    content: Callable[[Launcher], str]
    new_mode: int = 0o644
    has_hooks: bool = False
    runs: tuple[str, ...] = ()

    def programs(self) -> list[str]:
        return list(self.runs)

    def connected(self, text: str | None, launcher: Launcher) -> str | None:
        return self.content(launcher) if text is None or self.signature in text else text

    def disconnected(self, text: str | None, theirs: Collection[Keys]) -> str | None:
        return None if text is None or self.signature in text else text

    def places_in(self, text: str | None) -> list[Keys]:
        return []
