"""Vector search by a scan in memory, which needs no extension of the engine's."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from carryover.model.filters import EntryFilter
from carryover.store.engine import Match, StoredVectors, VectorSet
from carryover.store.loaded.cache import Cache, Loaded
from carryover.store.records.access import Access, Log
from carryover.store.records.filtered import Filtered, Passing

if TYPE_CHECKING:
    from carryover.store.loaded.matrix import Floats, Matrix, Rows

# One recall searches this project and then all, for entries and then for sessions and turns.
_SAMPLES_KEPT = 6
# One change hardly moves the average of this many vectors, so a wide filter's sample is then kept
# until about 1% as many have been made.
_MANY, _STEPS = 4_096, 128
# A narrow filter, such as that for sessions, spares the scan. To list a text costs as much as
# to scan this many.
_SCANNED_FOR_EACH_LISTED = 100


class SeenVectors:
    """What one transaction has read, which no other can change under it."""

    def __init__(self) -> None:
        self.sets: dict[str, VectorSet | None] = {}
        self.matrices: dict[str, Matrix] = {}
        self.has_changed = False

    def note_change(self) -> None:
        self.sets, self.matrices, self.has_changed = {}, {}, True


class LoadedVectors:
    def __init__(
        self,
        access: Access,
        stored: StoredVectors,
        cache: Cache,
        seen: SeenVectors,
        passing: Passing,
    ) -> None:
        self._passing = passing
        self._access, self._stored, self._cache, self._seen = access, stored, cache, seen

    def add(self, model: str, texts: Sequence[int], vectors: Floats) -> None:
        target = self._find(model) or self._stored.create(model, vectors.shape[1])
        self._seen.note_change()
        self._stored.add(target, texts, vectors)

    def remove(self, texts: Sequence[int]) -> None:
        self._seen.note_change()
        self._stored.remove(texts)

    def clear(self, keep: str | None = None) -> None:
        self._seen.note_change()
        self._stored.clear(keep)

    def filled_through(self, model: str) -> int:
        stored = self._find(model)
        return stored.filled_through if stored else 0

    def is_damaged(self, model: str) -> bool:
        stored = self._find(model)
        return stored is not None and self._stored.is_damaged(stored)

    def prepare(self, model: str, where: EntryFilter) -> None:
        self._matrix(model)
        self._passing(where)

    def nearest(self, model: str, vector: Floats, where: EntryFilter, limit: int) -> list[Match]:
        from carryover.store.loaded.best import best_of, best_passing, few_of
        from carryover.store.loaded.scan import Scan

        matrix = self._matrix(model)
        if not matrix.size or limit < 1:
            return []
        scan, filtered = Scan(matrix, vector), self._passing(where)
        most = matrix.size // _SCANNED_FOR_EACH_LISTED
        is_worth_asking = most > 4 * limit and filtered.listed is None
        if is_worth_asking and (few := few_of(filtered, most)) is not None:
            return best_of(scan, few, limit)
        return best_passing(scan, filtered, limit)

    def passages(self, model: str, texts: Sequence[int]) -> tuple[list[int], Floats]:
        matrix = self._matrix(model)
        rows = matrix.rows_of(texts)
        return matrix.texts[rows].tolist(), matrix.vectors(rows)

    def sample(self, model: str, where: EntryFilter, size: int = 512) -> Floats:
        matrix, filtered = self._matrix(model), self._passing(where)
        passing = (filtered.passes("?"), *filtered.parameters)
        stored, number = self._find(model), Log(self._access).cursor().number
        now: Hashable = (stored, number, passing, size)
        lasting = now
        loaded = self._cache.of(self._access.workspace)
        samples = loaded.samples
        if stored and matrix.size >= _MANY:
            step = 2 ** matrix.size.bit_length() // _STEPS
            lasting = (stored.key, stored.epoch, matrix.size // step, number // step, passing, size)
        if (vectors := samples.get(now, samples.get(lasting))) is None:
            vectors = matrix.vectors(_sample_rows(matrix, filtered, size))
            vectors.flags.writeable = False
            if not self._access.writes:
                state = lasting if 2 * len(vectors) >= size else now
                loaded.samples = dict([*samples.items(), (state, vectors)][-_SAMPLES_KEPT:])
                self._cache.count(self._access.workspace)
        return vectors

    def _find(self, model: str) -> VectorSet | None:
        if model not in self._seen.sets:
            self._seen.sets[model] = self._stored.find(model)
        return self._seen.sets[model]

    def _matrix(self, model: str) -> Matrix:
        from carryover.store.loaded.matrix import Matrix

        if (stored := self._find(model)) is None:
            return Matrix.empty(0)
        if model not in self._seen.matrices:
            loaded = self._cache.of(self._access.workspace)
            with loaded.vectors_lock:
                self._seen.matrices[model] = self._caught_up(loaded, stored)
        return self._seen.matrices[model]

    def _caught_up(self, loaded: Loaded, stored: VectorSet) -> Matrix:
        """Reads only the vectors that have been written since the last call."""
        from carryover.store.loaded.matrix import Matrix

        known, matrix, through = loaded.vector_set, Matrix.empty(stored.dimensions), 0
        if known and loaded.matrix and (known.key, known.epoch) == (stored.key, stored.epoch):
            matrix, through = loaded.matrix, known.filled_through
        if through >= stored.filled_through:
            return matrix
        blocks = self._stored.after(stored, through)
        count = self._stored.count_after(stored, through)
        if self._seen.has_changed:
            # This may yet be rolled back, and its keys given to other texts.
            return matrix.without_room().extended(blocks, count)
        loaded.matrix, loaded.vector_set = matrix.extended(blocks, count), stored
        self._cache.count(self._access.workspace)
        return loaded.matrix


def _sample_rows(matrix: Matrix, filtered: Filtered, size: int) -> Rows:
    from carryover.store.loaded.matrix import spread

    tried = dict.fromkeys(matrix.texts[spread(matrix.size, size)].tolist())
    texts = filtered.among(list(tried))
    if matrix.size > size and len(texts) < len(tried) / 2:
        texts = sorted({*texts, *filtered.some(4 * size)})
    rows = matrix.rows_of(texts)
    return rows[spread(len(rows), size)]
