"""Gives a transaction, and each view of it, its two indexes."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from carryover.store.engine import KeywordIndex, StoredKeywords, StoredVectors, VectorIndex
from carryover.store.loaded.cache import Cache
from carryover.store.loaded.vectors import LoadedVectors, SeenVectors
from carryover.store.records.access import Access

if TYPE_CHECKING:
    from carryover.store.loaded.keywords import SeenKeywords


class Loading(NamedTuple):
    megabytes: int
    # A process with no model, such as a hook, must do without numpy. It leaves them to the engine.
    keywords: bool


class Engine(NamedTuple):
    keywords: Callable[[Access], StoredKeywords]
    vectors: Callable[[Access], StoredVectors]


class Indexes:
    """For one transaction. Its views share what it has read of the indexes."""

    def __init__(self, engine: Engine, cache: Cache, loading: Loading) -> None:
        self._engine, self._cache, self._loading = engine, cache, loading
        self._vectors = SeenVectors()
        self._keywords: SeenKeywords | None = None

    def __call__(self, access: Access) -> tuple[KeywordIndex, VectorIndex]:
        keywords = self._engine.keywords(access)
        vectors = LoadedVectors(access, self._engine.vectors(access), self._cache, self._vectors)
        # What a writer sees may be rolled back, so none of its keywords are kept.
        if access.writes or not self._loading.keywords:
            return keywords, vectors
        from carryover.store.loaded.keywords import LoadedKeywords, SeenKeywords

        self._keywords = self._keywords or SeenKeywords(keywords, self._cache, access.workspace)
        return LoadedKeywords(access, keywords, self._keywords), vectors
