"""What an engine supplies: connections, and two search indexes that the entries can rebuild.

A transaction's verbs are written once, in SQL that every engine takes (`records/`).

An index's rows are texts, not entries: an entry gets a new text whenever its wording changes, and
the old ones stay indexed for `as_of`. Filters always apply before the limit.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

from carryover.model.filters import EntryFilter
from carryover.model.records import Entry

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# Gives the keywords of an entry, from the entry and its topic's name.
Analyzer = Callable[[Entry, str | None], list[str]]
# Told how many texts an older store has, before it is upgraded. It may refuse, by raising.
BeforeUpgrade = Callable[[int], None]
Row = tuple[Any, ...]

# FTS5's own values, so that every engine gives the same scores.
BM25_K1, BM25_B = 1.2, 0.75


def bm25_weight(holders: int, total: int) -> float:
    return max(math.log((total - holders + 0.5) / (holders + 0.5)), 1e-6)


class Connection(Protocol):
    """An open transaction of an engine. Parameters are written `?`."""

    # A table `given` whose column `value` has the whole numbers of a JSON array, in order.
    GIVEN_NUMBERS: ClassVar[str]
    # The aggregate that makes a JSON array, as text, of the column that is put for `{}`.
    JSON_ARRAY: ClassVar[str]

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> None: ...

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]: ...

    def shared_rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        """From a table that spans workspaces. `rows` may remember until its own is written to."""

    def columns(self, table: str) -> list[str]: ...


class Match(NamedTuple):
    text: int
    # Higher is better.
    score: float


class Frequencies(NamedTuple):
    """How many texts hold each term, of how many. Large numbers are estimates."""

    texts_with: dict[str, int]
    total: int


class KeywordIndex(Protocol):
    def add(self, text: int, terms: Sequence[str]) -> None: ...

    def remove(self, texts: Sequence[int]) -> None: ...

    def search(self, terms: Sequence[str], where: EntryFilter, limit: int) -> list[Match]:
        """The texts that hold any of the terms, the best by BM25 first.

        Of thousands of texts that hold only the commoner terms, it may weigh just the newest.
        """

    def frequencies(self, terms: Sequence[str], unless: str | None = None) -> Frequencies:
        """A text that holds the term `unless` isn't counted at all."""

    def held(self, terms: Sequence[str], texts: Sequence[int]) -> dict[int, set[str]]:
        """Which of the terms each text holds. A text that holds none may be left out."""

    def is_damaged(self) -> bool:
        """Whether the index is unreadable or lacks a text. It needs a transaction that writes."""

    def clear(self) -> None:
        """Empties the workspace's index, whatever state it is in."""


class Edition(NamedTuple):
    """While its name stays the same, a keyword index only gains texts after its last."""

    name: tuple[Any, ...]
    last_text: int
    # The log's, at the time.
    number: int


class StoredKeywords(KeywordIndex, Protocol):
    """An engine's own index, with what it takes to search a copy of it in memory.

    Many numbers come as one string with spaces between them, which is several times as fast.
    """

    def edition(self) -> Edition: ...

    def lengths(self, after: int, limit: int) -> str:
        """The key of each of the next texts, followed by its number of terms."""

    def occurrences(self, terms: Sequence[str]) -> dict[str, str]:
        """For each term, a text's key each time that it holds it.

        Some may be of other workspaces.
        """

    def after(self, text: int, limit: int) -> list[tuple[int, list[str]]]:
        """The next texts in order, with their terms."""


class VectorSet(NamedTuple):
    """One model's vectors. The key is new after each rebuild, and the epoch after a restore."""

    key: int
    epoch: str
    dimensions: int
    filled_through: int


class StoredVectors(Protocol):
    """Where an engine keeps what a `VectorIndex` searches."""

    def find(self, model: str) -> VectorSet | None: ...

    def create(self, model: str, dimensions: int) -> VectorSet: ...

    def add(self, target: VectorSet, texts: Sequence[int], vectors: "NDArray[np.float32]") -> None:
        """Leaves out a text that was forgotten, or filled by another process, in the meantime."""

    def after(self, source: VectorSet, text: int) -> Iterator[bytes]:
        """The sound blocks that reach past a text, in order, as `loaded.matrix.pack` makes them."""

    def count_after(self, source: VectorSet, text: int) -> int:
        """At least as many as those blocks hold."""

    def is_damaged(self, source: VectorSet) -> bool: ...

    def remove(self, texts: Sequence[int]) -> None: ...

    def clear(self, keep: str | None) -> None: ...


class VectorIndex(Protocol):
    """Unit vectors, one for each passage of a text, kept apart by the model that made them."""

    def add(self, model: str, texts: Sequence[int], vectors: "NDArray[np.float32]") -> None:
        """`texts` ascends, and repeats for each passage. A text that is filled already is left."""

    def remove(self, texts: Sequence[int]) -> None: ...

    def clear(self, keep: str | None = None) -> None:
        """Drops the vectors of every model but this one. Their texts then wait to be embedded."""

    def filled_through(self, model: str) -> int:
        """Vectors arrive in the order of their texts; this is the last text that has one."""

    def is_damaged(self, model: str) -> bool:
        """Whether some vectors are unreadable. Searches pass over those; `clear` is the remedy."""

    def prepare(self, model: str, where: EntryFilter) -> None:
        """Does the reading for `nearest`, as while the vector is still being made."""

    def nearest(
        self, model: str, vector: "NDArray[np.float32]", where: EntryFilter, limit: int
    ) -> list[Match]:
        """The closest texts by the cosine of their closest passage, best first.

        Among more than 131,072 vectors it may miss one that is barely closer than the others.
        """

    def passages(self, model: str, texts: Sequence[int]) -> "tuple[list[int], NDArray[np.float32]]":
        """Each vector that these texts have, with its text. A text's passages are in order."""

    def sample(self, model: str, where: EntryFilter, size: int = 512) -> "NDArray[np.float32]":
        """At most `size` vectors from all over those that pass the filter, the same each time."""
