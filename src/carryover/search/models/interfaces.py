"""What the rest of Carryover asks of a model. A failure to run raises ModelUnavailable."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float32]

Span = tuple[int, int]


class Embedder(Protocol):
    """Turns each text into one row of unit length. Text past the model's window is not read."""

    def embed_queries(self, texts: Sequence[str]) -> Floats: ...

    def embed_passages(self, texts: Sequence[str]) -> Floats: ...

    def remembers(self, passages: Sequence[str]) -> bool:
        """Whether these were embedded, or begun, so lately that little is left to do."""

    def begin_tokens(self, query: str) -> None:
        """Starts on `embed_tokens` in another thread, while the caller does something else."""

    def begin_passage(self, passage: str) -> None:
        """The same for `embed_passages` of one text."""

    def embed_tokens(self, query: str) -> tuple[Floats, list[Span]]:
        """The rows whose mean points along the query's vector, each with its word's place in it.

        Markers have the place (0, 0), as has the one row of a model that doesn't average tokens.
        """

    def embed_manner(self, query: str) -> Floats | None:
        """The mean of a middle layer, which knows how a thing is said better than the last does.

        It costs nothing beside `embed_tokens`. Only the default model gives it.
        """


class Reranker(Protocol):
    def score(self, query: str, texts: Sequence[str]) -> Floats:
        """A logit for each text: the higher, the better it answers the query."""
