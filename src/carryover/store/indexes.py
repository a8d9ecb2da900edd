"""The two search indexes that each engine supplies. Both can be rebuilt from the entries.

Their rows are texts, not entries: an entry gets a new text whenever its wording changes, and the
old ones stay indexed for `as_of`. Filters always apply before the limit.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from carryover.domain.filters import EntryFilter

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Match(NamedTuple):
    text: int
    # Higher is better.
    score: float


class KeywordIndex(Protocol):
    def add(self, text: int, terms: Sequence[str]) -> None: ...

    def remove(self, texts: Sequence[int]) -> None: ...

    def search(self, terms: Sequence[str], where: EntryFilter, limit: int) -> list[Match]:
        """The texts that hold any of the terms, best first."""


class VectorIndex(Protocol):
    """Unit vectors, kept apart by the identity of the model that made them."""

    def add(self, model: str, texts: Sequence[int], vectors: "NDArray[np.float32]") -> None: ...

    def remove(self, texts: Sequence[int]) -> None: ...

    def filled_through(self, model: str) -> int:
        """Vectors arrive in the order of their texts; this is the last text that has one."""

    def nearest(
        self, model: str, vector: "NDArray[np.float32]", where: EntryFilter, limit: int
    ) -> list[Match]:
        """The closest texts by cosine, best first."""
