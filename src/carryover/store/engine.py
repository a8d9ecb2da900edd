"""What an engine supplies: connections, and two search indexes that the entries can rebuild.

A transaction's verbs are written once, in SQL that every engine takes (`records/`).

An index's rows are texts, not entries: an entry gets a new text whenever its wording changes, and
the old ones stay indexed for `as_of`. Filters always apply before the limit.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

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


class Connection(Protocol):
    """An open transaction of an engine. Parameters are written `?`."""

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> None: ...

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]: ...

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

    def nearest(
        self, model: str, vector: "NDArray[np.float32]", where: EntryFilter, limit: int
    ) -> list[Match]:
        """The closest texts by the cosine of their closest passage, best first."""

    def passages(self, model: str, texts: Sequence[int]) -> "tuple[list[int], NDArray[np.float32]]":
        """Each vector that these texts have, with its text. A text's passages are in order."""

    def sample(self, model: str, where: EntryFilter, size: int = 512) -> "NDArray[np.float32]":
        """At most `size` vectors from all over those that pass the filter, the same each time."""
