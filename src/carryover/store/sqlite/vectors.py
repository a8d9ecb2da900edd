"""Vectors, stored many to a row so that a process loads them at disk speed.

A block holds those of the texts after the previous block's `last_text`, through its own.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING
from zlib import crc32

from carryover.store.engine import VectorSet
from carryover.store.records.access import Records
from carryover.store.records.columns import to_json

if TYPE_CHECKING:
    from carryover.store.loaded.codes import Floats

# A vector's key and scale, which come before a byte for each dimension.
_HEAD_BYTES = 12
# Vectors that arrive one at a time join the last block until it has this size.
_FULL_BYTES = 16_384
_PAGE = 16


class SqliteVectors(Records):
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

    def add(self, target: VectorSet, texts: Sequence[int], vectors: "Floats") -> None:
        from carryover.store.loaded.matrix import pack

        rows = self._rows(
            "SELECT given.key FROM json_each(?) given"
            " WHERE given.value > ? AND EXISTS (SELECT 1 FROM texts WHERE key = given.value)",
            (to_json(texts), target.filled_through),
        )
        if wanted := [row for (row,) in rows]:
            keys = [texts[row] for row in wanted]
            self._append(target, keys[-1], pack(keys, vectors[wanted]))

    def after(self, source: VectorSet, text: int) -> Iterator[bytes]:
        return filter(None, self._blocks_after(source, text))

    def is_damaged(self, source: VectorSet) -> bool:
        return None in self._blocks_after(source, 0)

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

    def _append(self, target: VectorSet, last_text: int, vectors: bytes) -> None:
        for _, last in self._read(target.key, "last_text = ?", target.filled_through):
            if last is not None and len(last) < _FULL_BYTES:
                self._drop_block(target.key, target.filled_through)
                vectors = last + vectors
        self._add_block(target.key, last_text, vectors)

    def _blocks_after(self, source: VectorSet, text: int) -> Iterator[bytes | None]:
        """With None for each that is damaged."""
        tail = f"last_text > ? ORDER BY last_text LIMIT {_PAGE}"
        while text < source.filled_through:
            page = self._read(source.key, tail, text)
            text = page[-1][0]
            yield from (vectors for _, vectors in page)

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
