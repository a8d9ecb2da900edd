"""A process's copy of one model's vectors, scanned with SIMD."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import simsimd
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Rows = NDArray[np.int64]


def pack(texts: Sequence[int], vectors: Floats) -> bytes:
    """Unit vectors as the bytes of a block."""
    packed = np.empty(len(texts), _layout(vectors.shape[1]))
    packed["text"] = texts
    packed["codes"], packed["scale"] = _quantise(vectors)
    return packed.tobytes()


class Matrix(NamedTuple):
    """The first `size` rows never change, so threads read them while another adds more.

    Rows of erased texts stay until the process ends. No filter passes them.
    """

    texts: Rows
    scales: Floats
    codes: NDArray[np.int8]
    size: int

    @classmethod
    def with_room(cls, rows: int, dimensions: int) -> "Matrix":
        codes = np.empty((rows, dimensions), np.int8)
        return cls(np.empty(rows, np.int64), np.empty(rows, np.float32), codes, 0)

    def extended(self, blocks: Iterable[bytes], at_most: int) -> "Matrix":
        """With the rows of these blocks that come after its own, which are `at_most` so many."""
        matrix, size = self._with_room_for(at_most), self.size
        last = self.texts[size - 1] if size else 0
        for block in blocks:
            rows = np.frombuffer(block, _layout(self.codes.shape[1]))
            rows = rows[np.searchsorted(rows["text"], last, side="right") :]
            place = slice(size, size := size + len(rows))
            matrix.texts[place], matrix.scales[place] = rows["text"], rows["scale"]
            matrix.codes[place] = rows["codes"]
        return matrix._replace(size=size)

    def part(self, rows: Rows) -> "Matrix":
        return Matrix(self.texts[rows], self.scales[rows], self.codes[rows], len(rows))

    def cosines(self, vector: Floats) -> Floats:
        codes, scale = _quantise(vector[None, :])
        products = simsimd.cdist(codes, self.codes[: self.size], "dot", out_dtype="float32")
        cosines: Floats = np.asarray(products)[0] * self.scales[: self.size]
        cosines *= scale
        return cosines

    def best_texts(self, cosines: Floats, rows: Rows) -> dict[int, float]:
        """The texts of these rows, each with its best cosine: best first, then newest first."""
        ranked = rows[np.lexsort((-rows, -cosines[rows]))]
        best: dict[int, float] = {}
        for text, cosine in zip(self.texts[ranked].tolist(), cosines[ranked].tolist(), strict=True):
            best.setdefault(text, cosine)
        return best

    def best_among(self, cosines: Floats, texts: Sequence[int], limit: int) -> dict[int, float]:
        """`best_texts` for these texts, or for at least the best `limit` of them."""
        rows = self.rows_of(sorted(texts))
        further_passages = np.count_nonzero(np.diff(self.texts[rows]) == 0)
        if (count := limit + further_passages) < len(rows):
            rows = rows[cosines[rows] >= np.partition(cosines[rows], -count)[-count]]
        return self.best_texts(cosines, rows)

    def rows_of(self, texts: Sequence[int]) -> Rows:
        keys = np.asarray(texts, np.int64)
        starts = np.searchsorted(self.texts[: self.size], keys)
        counts = np.searchsorted(self.texts[: self.size], keys, side="right") - starts
        rows: Rows = np.repeat(starts - (np.cumsum(counts) - counts), counts)
        return rows + np.arange(len(rows))

    def vectors(self, rows: Rows) -> Floats:
        return self.codes[rows].astype(np.float32) * self.scales[rows, None]

    def _with_room_for(self, rows: int) -> "Matrix":
        size = self.size
        if size + rows <= len(self.texts):
            return self
        # Room that has never been written takes no memory.
        larger = Matrix.with_room((size + rows) * 3 // 2, self.codes.shape[1])
        larger.texts[:size], larger.scales[:size] = self.texts[:size], self.scales[:size]
        larger.codes[:size] = self.codes[:size]
        return larger


def highest(values: Floats, count: int) -> Rows:
    """The places of the `count` highest values, in no order."""
    if count >= len(values):
        return np.arange(len(values))
    # A floor that is read from a thin slice spares partitioning them all.
    thin = values[:: max(1, int((len(values) / count) ** 0.5))]
    rows = np.flatnonzero(values >= np.partition(thin, -count)[-count])
    return rows[np.argpartition(values[rows], -count)[-count:]]


def spread(total: int, count: int) -> Rows:
    """At most `count` evenly spaced places among `total`."""
    return np.arange(total) if total <= count else np.arange(count) * total // count


def _quantise(vectors: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Signed bytes, and for each row the scale that gives it unit length again."""
    peaks = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12)
    codes = np.rint(vectors * (127 / peaks))
    return codes.astype(np.int8), 1 / np.maximum(np.linalg.norm(codes, axis=1), 1)


def _layout(dimensions: int) -> np.dtype[Any]:
    return np.dtype([("text", "<i8"), ("scale", "<f4"), ("codes", "i1", (dimensions,))])
