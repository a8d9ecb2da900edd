"""What the rest of Carryover asks of a model. A failure to run raises ModelUnavailable."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float32]


class Embedder(Protocol):
    """Turns each text into one row of unit length. Text past the model's window is not read."""

    def embed_queries(self, texts: Sequence[str]) -> Floats: ...

    def embed_passages(self, texts: Sequence[str]) -> Floats: ...


class Reranker(Protocol):
    def score(self, query: str, texts: Sequence[str]) -> Floats:
        """A logit for each text: the higher, the better it answers the query."""
