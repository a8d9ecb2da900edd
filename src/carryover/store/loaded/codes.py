"""The two forms in which vectors are kept in memory, and how each is compared with a question."""

from typing import Any

import numpy as np
import simsimd
from numpy.typing import NDArray

from carryover.system.threads import parts_of, shared_out

Floats = NDArray[np.float32]
Rows = NDArray[np.int64]
Signed = NDArray[np.int8]

_WORD_BITS = 64
# Five bits count from 0 to 31, and this stands for no difference from the centre.
_MIDDLE = 15.5
# A scan leaves out the dimensions in which the question is below this share of its root mean
# square. Their signs would add more noise than they tell.
_TELLING = 0.6
# As many rows as a thread works on at a time. With fewer, threads mostly wait for each other.
_BYTES_SCANNED, _BITS_SCANNED, _DECODED = 16_384, 65_536, 1_024


class Bytes:
    """A signed byte for each dimension, as in the store."""

    def __init__(self, dimensions: int, rows: int) -> None:
        self.dimensions = dimensions
        self._codes = np.empty((rows, dimensions), np.int8)
        self._scales = np.empty(rows, np.float32)
        self.columns: tuple[NDArray[Any], ...] = (self._codes, self._scales)

    def blank(self, rows: int) -> "Bytes":
        return Bytes(self.dimensions, rows)

    def put(self, place: slice, codes: Signed, scales: Floats) -> None:
        self._codes[place], self._scales[place] = codes, scales

    def vectors(self, rows: Rows) -> Floats:
        return self._codes[rows].astype(np.float32) * self._scales[rows, None]

    def cosines(self, vector: Floats, rows: Rows) -> Floats:
        codes, scale = _as_bytes(vector)
        return _products(codes, self._codes.take(rows, axis=0)) * self._scales[rows] * scale

    def scan(self, vector: Floats, size: int) -> Floats:
        """The cosine of each of the first rows."""
        codes, scale = _as_bytes(vector)
        cosines = np.empty(size, np.float32)

        def fill(place: slice) -> None:
            np.multiply(_products(codes, self._codes[place]), self._scales[place], cosines[place])

        shared_out(fill, parts_of(size, _BYTES_SCANNED))
        cosines *= scale
        return cosines


class FiveBits:
    """Each vector's difference from a centre, in 32 steps that span its own range.

    The highest bit says on which side of the centre a dimension is. Those bits are kept apart, so
    that a scan reads an eighth of the bytes. A cosine from all five is off by about 0.003.
    """

    def __init__(self, centre: Floats, rows: int) -> None:
        self.dimensions, self._centre = len(centre), centre
        words = -(-self.dimensions // _WORD_BITS)
        self._width = words * _WORD_BITS
        # By column, so that a scan runs through one word of every row at a time.
        self._sides = np.empty((rows, words), np.uint64, order="F")
        # The other four bits, of the first half of the dimensions and above them of the second.
        self._rest = np.empty((rows, self._width // 2), np.uint8)
        self._steps = np.empty(rows, np.float16)
        # What one side counts for: the further a vector is from the centre, the more.
        self._reaches = np.empty(rows, np.float32)
        self.columns: tuple[NDArray[Any], ...] = (
            self._sides, self._rest, self._steps, self._reaches,
        )  # fmt: skip

    def blank(self, rows: int) -> "FiveBits":
        return FiveBits(self._centre, rows)

    def put(self, place: slice, codes: Signed, scales: Floats) -> None:
        offsets = self._widened(codes.astype(np.float32) * scales[:, None] - self._centre)
        steps = np.maximum(np.abs(offsets).max(axis=1), 1e-6) / _MIDDLE
        self._steps[place] = steps
        self._reaches[place] = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
        offsets /= steps[:, None]
        offsets += _MIDDLE + 0.5
        levels, half = offsets.astype(np.uint8), self._width // 2
        self._sides[place] = _words(levels > _MIDDLE)
        self._rest[place] = (levels[:, :half] & 15) + levels[:, half:] * 16

    def vectors(self, rows: Rows) -> Floats:
        levels = self._levels(rows)[:, : self.dimensions].astype(np.float32)
        vectors: Floats = (levels - _MIDDLE) * self._steps[rows, None] + self._centre
        return vectors

    def cosines(self, vector: Floats, rows: Rows) -> Floats:
        codes, scale = _as_bytes(self._widened(vector[None, :])[0])
        parts = parts_of(len(rows), _DECODED)
        products = np.concatenate(
            shared_out(lambda p: _products(codes, self._levels(rows[p])), parts)
        )
        products -= _MIDDLE * float(codes.sum())
        cosines: Floats = products * self._steps[rows] * scale + vector @ self._centre
        return cosines

    def scan(self, vector: Floats, size: int) -> Floats:
        """For each of the first rows, a figure that tends to rise with its cosine."""
        question = self._widened(vector[None, :])
        telling = np.abs(question) > _TELLING * np.linalg.norm(vector) / len(vector) ** 0.5
        words = list(zip(_words(question < 0)[0], _words(telling)[0], strict=True))
        guesses, told = np.empty(size, np.float32), int(telling.sum())

        def fill(place: slice) -> None:
            alike = np.empty(place.stop - place.start, np.uint64)
            agreeing = np.zeros(len(alike), np.min_scalar_type(told))
            for column, (opposite, mask) in enumerate(words):
                np.bitwise_xor(self._sides[place, column], opposite, out=alike)
                alike &= mask
                agreeing += np.bitwise_count(alike)
            guesses[place] = agreeing
            guesses[place] -= told / 2
            guesses[place] *= self._reaches[place]

        shared_out(fill, parts_of(size, _BITS_SCANNED))
        return guesses

    def _levels(self, rows: Rows) -> Signed:
        sides = np.ascontiguousarray(self._sides.T.take(rows, axis=1).T).view(np.uint8)
        levels, rest = np.unpackbits(sides, axis=1) * 16, self._rest.take(rows, axis=0)
        levels += np.concatenate([rest & 15, rest // 16], axis=1)
        return levels.view(np.int8)

    def _widened(self, vectors: Floats) -> Floats:
        spare = self._width - self.dimensions
        return np.pad(vectors, ((0, 0), (0, spare))) if spare else vectors


def quantise(vectors: Floats) -> tuple[Signed, Floats]:
    """Signed bytes, and for each row the scale that gives it unit length again."""
    peaks = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12)
    codes = np.rint(vectors * (127 / peaks))
    return codes.astype(np.int8), 1 / np.maximum(np.linalg.norm(codes, axis=1), 1)


def _as_bytes(question: Floats) -> tuple[Signed, float]:
    step = max(float(np.abs(question).max()), 1e-12) / 127
    return np.rint(question[None, :] / step).astype(np.int8), step


def _products(question: Signed, codes: Signed) -> Floats:
    products: Floats = np.asarray(simsimd.cdist(question, codes, "dot", out_dtype="float32"))[0]
    return products


def _words(bits: NDArray[np.bool_]) -> NDArray[np.uint64]:
    return np.packbits(bits, axis=1).view(np.uint64)
