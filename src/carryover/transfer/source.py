"""What a reader is given, and what it must offer."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from carryover.model.errors import InvalidInput
from carryover.transfer.files import objects_of, opening_of
from carryover.transfer.items import AnyItem, Skipped
from carryover.transfer.times import Dates

NOTE_SUFFIXES = (".md", ".markdown", ".mdc", ".mdx")

_NOT_JSON = (*NOTE_SUFFIXES, ".csv", ".tsv", ".db")


@dataclass
class Source:
    path: Path
    dates: Dates
    # The folder of the project that it is imported into, from which an entry's paths start.
    root: Path | None = None
    # What the last import of this source gave as its `Bookmark`.
    bookmark: str | None = None

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @cached_property
    def opening(self) -> str:
        """The start of a file's text."""
        return "" if self.path.is_dir() else opening_of(self.path)

    @cached_property
    def first(self) -> Mapping[str, Any]:
        """The first object of a JSON file. Empty if there is none near the start."""
        if self.path.is_dir() or self.suffix in _NOT_JSON:
            return {}
        try:
            near = islice(objects_of(self.path), 5)
            return next((each[1] for each in near if not isinstance(each, Skipped)), {})
        except InvalidInput:
            return {}


class Format(NamedTuple):
    """A reader's module has one, named `FORMAT`."""

    # Writes nothing. It is called twice, to check the source and then to store it.
    read: Callable[[Source], Iterable[AnyItem]]
    fits: Callable[[Source], bool]
    takes_folders: bool = False
    # Whether one bad item stops the import. Only a file that its user writes can be put right.
    strict: bool = False
    # Whether the path itself says which project it belongs to.
    is_project: bool = False
