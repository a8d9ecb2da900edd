"""Vector search by a scan in memory, which needs no SQLite extension.

Only the vectors are kept in memory. What passes a filter is asked of the database every time, so
no change by another process can be missed. numpy is imported only when a vector is used.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

from carryover.model.filters import EntryFilter
from carryover.store.indexes import Match
from carryover.store.records.access import Access, Records
from carryover.store.records.columns import to_json
from carryover.store.records.log import Log
from carryover.store.sqlite.filtered import Filtered
from carryover.store.sqlite.vector_blocks import VectorBlocks, VectorSet

if TYPE_CHECKING:
    from carryover.store.sqlite.vector_matrix import Floats, Matrix, Rows

# One recall searches this project and then all, for entries and then for sessions.
_SAMPLES_KEPT = 4
# To list a text that passes a filter is this many times cheaper than to check a given one.
_LISTING_GAIN = 10
# A narrow filter, such as that for sessions, spares the scan. Asking adds a few percent to it.
_SCANNED_FOR_EACH_LISTED = 200


class LoadedVectors:
    """What a store keeps between transactions: each workspace's matrix, and recent samples."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._matrices: dict[int, tuple[VectorSet, Matrix]] = {}
        self._samples: dict[Hashable, Floats] = {}

    def sample(self, state: Hashable, draw: Callable[[], Floats]) -> Floats:
        if (vectors := self._samples.get(state)) is None:
            vectors = draw()
            vectors.flags.writeable = False
            self._samples = dict([*self._samples.items(), (state, vectors)][-_SAMPLES_KEPT:])
        return vectors

    def matrix(self, workspace: int, blocks: VectorBlocks, stored: VectorSet | None) -> Matrix:
        """Reads only the blocks that have been written since the last call."""
        from carryover.store.sqlite.vector_matrix import Matrix

        if stored is None:
            return Matrix.with_room(0, 0)
        with self._lock:
            loaded, matrix = self._matrices.get(workspace, (None, None))
            if not loaded or not matrix or (loaded.key, loaded.epoch) != (stored.key, stored.epoch):
                loaded = stored._replace(filled_through=0)
                matrix = Matrix.with_room(0, stored.dimensions)
            if loaded.filled_through < stored.filled_through:
                whole = filter(None, blocks.after(stored, loaded.filled_through))
                matrix = matrix.extended(whole, blocks.count_after(stored, loaded.filled_through))
                self._matrices[workspace] = stored, matrix
            return matrix


class SqliteVectors(Records):
    def __init__(self, access: Access, loaded: LoadedVectors) -> None:
        super().__init__(access)
        self._blocks, self._loaded = VectorBlocks(access), loaded
        self._seen: dict[str, Matrix] = {}

    def add(self, model: str, texts: Sequence[int], vectors: Floats) -> None:
        from carryover.store.sqlite.vector_matrix import pack

        target = self._blocks.find(model) or self._blocks.create(model, vectors.shape[1])
        # A text may have been forgotten, or filled by another process, while it was embedded.
        rows = self._rows(
            "SELECT given.key FROM json_each(?) given"
            " WHERE given.value > ? AND EXISTS (SELECT 1 FROM texts WHERE key = given.value)",
            (to_json(texts), target.filled_through),
        )
        if wanted := [row for (row,) in rows]:
            keys = [texts[row] for row in wanted]
            self._blocks.append(target, keys[-1], pack(keys, vectors[wanted]))

    def remove(self, texts: Sequence[int]) -> None:
        self._blocks.remove(texts)

    def clear(self, keep: str | None = None) -> None:
        self._blocks.clear(keep)

    def filled_through(self, model: str) -> int:
        stored = self._blocks.find(model)
        return stored.filled_through if stored else 0

    def is_damaged(self, model: str) -> bool:
        stored = self._blocks.find(model)
        return stored is not None and None in self._blocks.after(stored, 0)

    def nearest(self, model: str, vector: Floats, where: EntryFilter, limit: int) -> list[Match]:
        """Exact. It tries ever more of the closest rows, unless the filter passes fewer still."""
        from carryover.store.sqlite.vector_matrix import highest

        matrix = self._matrix(model)
        if not matrix.size or limit < 1:
            return []
        filtered, most = Filtered(self._access, where), matrix.size // _SCANNED_FOR_EACH_LISTED
        if most > limit and len(few := filtered.some(most)) < most:
            matrix = matrix.part(matrix.rows_of(sorted(few)))
            best = matrix.best_among(matrix.cosines(vector), few, limit) if matrix.size else {}
            return [Match(*match) for match in best.items()][:limit]
        cosines, depth = matrix.cosines(vector), limit + limit // 4 + 8
        while True:
            best = matrix.best_texts(cosines, highest(cosines, depth))
            passing = filtered.among(list(best), limit)
            if len(passing) >= limit or depth >= matrix.size:
                break
            depth = int(depth * min(8, 1.5 * limit / (len(passing) + 0.5)))
            most = _LISTING_GAIN * depth
            if len(passing) < limit / 4 and len(few := filtered.some(most)) < most:
                best = matrix.best_among(cosines, few, limit)
                passing = list(best)
                break
        return [Match(text, best[text]) for text in passing[:limit]]

    def passages(self, model: str, texts: Sequence[int]) -> tuple[list[int], Floats]:
        matrix = self._matrix(model)
        rows = matrix.rows_of(texts)
        return matrix.texts[rows].tolist(), matrix.vectors(rows)

    def sample(self, model: str, where: EntryFilter, size: int = 512) -> Floats:
        stored, filtered = self._blocks.find(model), Filtered(self._access, where)
        passing = (filtered.passes("?"), *filtered.parameters)
        state = (stored, Log(self._access).cursor(), passing, size)

        def draw() -> Floats:
            matrix = self._matrix(model)
            return matrix.vectors(_sample_rows(matrix, filtered, size))

        return self._loaded.sample(state, draw)

    def _matrix(self, model: str) -> Matrix:
        """Within a transaction that only reads, the vectors can't change."""
        if self._access.writes or model not in self._seen:
            stored = self._blocks.find(model)
            self._seen[model] = self._loaded.matrix(self._workspace, self._blocks, stored)
        return self._seen[model]


def _sample_rows(matrix: Matrix, filtered: Filtered, size: int) -> Rows:
    from carryover.store.sqlite.vector_matrix import spread

    tried = dict.fromkeys(matrix.texts[spread(matrix.size, size)].tolist())
    texts = filtered.among(list(tried))
    if matrix.size > size and len(texts) < len(tried) / 2:
        texts = sorted({*texts, *filtered.some(4 * size)})
    rows = matrix.rows_of(texts)
    return rows[spread(len(rows), size)]
