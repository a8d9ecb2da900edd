"""Gives a transaction, and each view of it, its two indexes and what passes its filters."""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from carryover.model.filters import EntryFilter
from carryover.store.engine import Edition, KeywordIndex, StoredKeywords, StoredVectors, VectorIndex
from carryover.store.loaded.cache import Cache
from carryover.store.loaded.vectors import LoadedVectors, SeenVectors
from carryover.store.records.access import Access
from carryover.store.records.filtered import Filtered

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

    def __init__(self, engine: Engine, kept: Cache, loading: Loading) -> None:
        self._engine, self._cache, self._loading = engine, kept, loading
        self._vectors = SeenVectors()
        self._keywords: SeenKeywords | None = None
        self._edition: Callable[[], Edition] | None = None
        self._last: tuple[Access, EntryFilter, Filtered] | None = None

    def keywords(self, access: Access) -> KeywordIndex:
        stored = self._engine.keywords(access)
        # What a writer sees may be rolled back, so none of its keywords are kept.
        if access.writes or not self._loading.keywords:
            return stored
        from carryover.store.loaded.keywords import LoadedKeywords, SeenKeywords

        if self._keywords is None:
            edition = self._edition_reader(access)
            self._keywords = SeenKeywords(stored, edition, self._cache, access.workspace)
        return LoadedKeywords(stored, self._keywords, partial(self.passing, access))

    def vectors(self, access: Access) -> VectorIndex:
        stored, passing = self._engine.vectors(access), partial(self.passing, access)
        return LoadedVectors(access, stored, self._cache, self._vectors, passing)

    def passing(self, access: Access, where: EntryFilter) -> Filtered:
        if access.has_logged or not self._loading.keywords:
            return Filtered(access, where)
        from carryover.store.loaded.listed import Listed, can_be_listed

        if not can_be_listed(where):
            return Filtered(access, where)
        # A search asks for one filter many times.
        if not (self._last and self._last[0] is access and self._last[1] is where):
            listed = Listed(access, where, self._edition_reader(access)(), self._cache)
            self._last = (access, where, listed)
        return self._last[2]

    def _edition_reader(self, access: Access) -> Callable[[], Edition]:
        """It reads once, and doesn't lead back here: a cycle would keep a search's arrays alive."""
        self._edition = self._edition or cache(self._engine.keywords(access).edition)
        return self._edition
