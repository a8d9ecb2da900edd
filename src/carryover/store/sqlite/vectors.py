"""Vector search by a scan in memory, which needs no SQLite extension.

Vectors are stored many to a row, so that a process loads them at disk speed. A block holds those of
the texts after the previous block's `last_text`, through its own. Each is a text's key (8 bytes), a
scale (4) and a signed byte for each dimension.

Only the vectors are kept in memory. What passes a filter is asked of the database every time, so
no change by another process can be missed. numpy is imported only when a vector is used.
"""

from __future__ import annotations

import threading
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from carryover.model.filters import EntryFilter
from carryover.store.engine import Match
from carryover.store.records.access import Access, Log, Records
from carryover.store.records.columns import to_json
from carryover.store.sqlite.filtered import Filtered

if TYPE_CHECKING:
    from carryover.store.sqlite.vector_matrix import Floats, Matrix, Rows

_HEAD_BYTES = 12
# Vectors that arrive one at a time join the last block until it has this size.
_FULL_BYTES = 16_384
_PAGE = 16
# One recall searches this project and then all, for entries and then for sessions.
_SAMPLES_KEPT = 4
# To list a text that passes a filter is this many times cheaper than to check a given one.
_LISTING_GAIN = 10
# A narrow filter, such as that for sessions, spares the scan. Asking adds a few percent to it.
_SCANNED_FOR_EACH_LISTED = 200


class VectorSet(NamedTuple):
    """One model's vectors. The key is new after each rebuild, and the epoch after a restore."""

    key: int
    epoch: str
    dimensions: int
    filled_through: int


class VectorBlocks(Records):
    def find(self, model: str) -> VectorSet | None:
        rows = self._rows(
            "SELECT s.key, w.epoch, s.dimensions,"
            " (SELECT COALESCE(MAX(last_text), 0) FROM vector_blocks WHERE vector_set = s.key)"
            " FROM vector_sets s JOIN workspaces w ON w.key = s.workspace"
            " WHERE s.workspace = ? AND s.model = ?",
            (self._workspace, model),
        )
        return VectorSet(*rows[0]) if rows else None

    def create(self, model: str, dimensions: int) -> VectorSet:
        [row] = self._rows(
            "INSERT INTO vector_sets (workspace, model, dimensions) VALUES (?, ?, ?)"
            " RETURNING key, (SELECT epoch FROM workspaces WHERE key = workspace), dimensions, 0",
            (self._workspace, model, dimensions),
        )
        return VectorSet(*row)

    def append(self, target: VectorSet, last_text: int, vectors: bytes) -> None:
        for _, last in self._read(target.key, "last_text = ?", target.filled_through):
            if last is not None and len(last) < _FULL_BYTES:
                self._drop_block(target.key, target.filled_through)
                vectors = last + vectors
        self._add_block(target.key, last_text, vectors)

    def after(self, source: VectorSet, text: int) -> Iterator[bytes | None]:
        """The blocks that reach past a text, in order, with None for each that is damaged."""
        tail = f"last_text > ? ORDER BY last_text LIMIT {_PAGE}"
        while text < source.filled_through:
            page = self._read(source.key, tail, text)
            text = page[-1][0]
            yield from (vectors for _, vectors in page)

    def count_after(self, source: VectorSet, text: int) -> int:
        [(size,)] = self._rows(
            "SELECT TOTAL(LENGTH(vectors)) FROM vector_blocks"
            " WHERE vector_set = ? AND last_text > ?",
            (source.key, text),
        )
        return int(size) // (_HEAD_BYTES + source.dimensions)

    def remove(self, texts: Sequence[int]) -> None:
        ordered, unwanted = sorted(texts), set(texts)
        sets = "SELECT key, dimensions FROM vector_sets WHERE workspace = ?"
        for key, dimensions in self._rows(sets, (self._workspace,)):
            position = 0
            while position < len(ordered) and (
                page := self._read(key, "last_text >= ? ORDER BY 1 LIMIT 1", ordered[position])
            ):
                [(last_text, vectors)] = page
                self._drop_block(key, last_text)
                if vectors is None:
                    # Nothing of a damaged block may stay but the sign that it was damaged.
                    self._add_block(key, last_text, b"", checksum=-1)
                else:
                    self._add_block(key, last_text, _without(unwanted, vectors, dimensions))
                position = bisect_left(ordered, last_text + 1)

    def clear(self, keep: str | None) -> None:
        for (key,) in self._rows(
            "DELETE FROM vector_sets WHERE workspace = ? AND model IS NOT ? RETURNING key",
            (self._workspace, keep),
        ):
            self._execute("DELETE FROM vector_blocks WHERE vector_set = ?", (key,))

    def _read(self, key: int, which: str, text: int) -> list[tuple[int, bytes | None]]:
        rows = self._rows(
            "SELECT last_text, checksum, CAST(vectors AS BLOB) FROM vector_blocks"
            f" WHERE vector_set = ? AND {which}",
            (key, text),
        )
        return [(last, data if crc32(data) == checksum else None) for last, checksum, data in rows]

    def _add_block(self, key: int, last: int, vectors: bytes, checksum: int | None = None) -> None:
        self._execute(
            "INSERT INTO vector_blocks (vector_set, last_text, checksum, vectors)"
            " VALUES (?, ?, ?, ?)",
            (key, last, checksum or crc32(vectors), vectors),
        )

    def _drop_block(self, key: int, last_text: int) -> None:
        self._execute(
            "DELETE FROM vector_blocks WHERE vector_set = ? AND last_text = ?", (key, last_text)
        )


def _without(texts: set[int], block: bytes, dimensions: int) -> bytes:
    size = _HEAD_BYTES + dimensions
    vectors = (block[start : start + size] for start in range(0, len(block), size))
    return b"".join(row for row in vectors if int.from_bytes(row[:8], "little") not in texts)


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
