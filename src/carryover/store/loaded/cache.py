"""What a store keeps of each workspace between transactions, within a budget of memory."""

import threading
from collections.abc import Hashable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from carryover.store.engine import VectorSet
    from carryover.store.loaded.listing import Listing
    from carryover.store.loaded.matrix import Floats, Matrix
    from carryover.store.loaded.postings import Postings


class Loaded:
    """One workspace's part. Each lock is held while its index is brought up to date."""

    def __init__(self) -> None:
        self.vectors_lock, self.postings_lock = threading.Lock(), threading.Lock()
        self.vector_set: VectorSet | None = None
        self.matrix: Matrix | None = None
        self.samples: dict[Hashable, Floats] = {}
        self.listings: dict[Hashable, Listing] = {}
        self.postings: Postings | None = None
        # Its size when the cache last counted it.
        self.counted = 0

    @property
    def nbytes(self) -> int:
        arrays = (self.matrix, self.postings, *self.samples.values())
        listed = sum(listing.nbytes for listing in self.listings.values())
        return listed + sum(part.nbytes for part in arrays if part is not None)


class Cache:
    """Past its budget it lets go of the workspaces that have gone longest without a search."""

    def __init__(self, megabytes: int) -> None:
        self._budget, self._used = megabytes * 2**20, 0
        self._lock = threading.Lock()
        self.has_large_copy = threading.Event()
        self._workspaces: dict[int, Loaded] = {}

    def of(self, workspace: int) -> Loaded:
        with self._lock:
            self._workspaces.setdefault(workspace, Loaded())
            loaded = self._workspaces[workspace] = self._workspaces.pop(workspace)
            return loaded

    def count(self, workspace: int) -> None:
        """After a workspace's part has grown. The latest stays, however large it is."""
        with self._lock:
            if loaded := self._workspaces.get(workspace):
                size = loaded.nbytes
                self._used, loaded.counted = self._used + size - loaded.counted, size
            while self._used > self._budget and len(self._workspaces) > 1:
                self._used -= self._workspaces.pop(next(iter(self._workspaces))).counted

    def clear(self) -> None:
        with self._lock:
            self._workspaces, self._used = {}, 0
