"""A process's copy of one model's vectors.

They arrive in blocks, in which each is a text's key (8 bytes), a scale (4) and a signed byte for
each dimension. They are kept as they are until there are too many, and then in five bits.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from carryover.store.loaded.codes import Bytes, FiveBits, Floats, Rows, quantise

__all__ = ["Floats", "Matrix", "Rows", "pack", "spread"]

# A scan of this many takes 2 ms, and they take 50 MB.
MOST_AS_BYTES = 2**17
# As many as are converted at a time, within the processor's cache.
_CONVERTED = 256
# The centre is that of the first vectors, so that every process finds the same.
_FOR_CENTRE = 4_096


def pack(texts: Sequence[int], vectors: Floats) -> bytes:
    """Unit vectors as the bytes of a block."""
    packed = np.empty(len(texts), _layout(vectors.shape[1]))
    packed["text"] = texts
    packed["codes"], packed["scale"] = quantise(vectors)
    return packed.tobytes()


class Matrix(NamedTuple):
    """The first `size` rows never change, so threads read them while another adds more.

    Rows of erased texts stay until the process ends. No filter passes them.
    """

    texts: Rows
    codes: Bytes | FiveBits
    size: int

    @classmethod
    def empty(cls, dimensions: int) -> "Matrix":
        return cls(np.empty(0, np.int64), Bytes(dimensions, 0), 0)

    @property
    def nbytes(self) -> int:
        return sum(column[: self.size].nbytes for column in (self.texts, *self.codes.columns))

    def extended(self, blocks: Iterable[bytes], at_most: int) -> "Matrix":
        """With the rows of these blocks that come after its own, which are `at_most` so many."""
        matrix, room = self, (self.size + at_most) * 3 // 2
        is_large = self.size + at_most > MOST_AS_BYTES
        for rows in self._new_rows(blocks):
            place = slice(matrix.size, matrix.size + len(rows))
            if isinstance(matrix.codes, Bytes) and is_large and matrix.size >= _FOR_CENTRE:
                matrix = matrix._in_five_bits(room)
            elif place.stop > len(matrix.texts):
                matrix = matrix._with_room(room)
            matrix.texts[place] = rows["text"]
            matrix.codes.put(place, rows["codes"], rows["scale"])
            matrix = matrix._replace(size=place.stop)
        return matrix

    def without_room(self) -> "Matrix":
        """Extending this one leaves the original's spare room alone."""
        return self._replace(texts=self.texts[: self.size])

    def rows_of(self, texts: Sequence[int] | Rows) -> Rows:
        keys = np.asarray(texts, np.int64)
        starts = self.texts[: self.size].searchsorted(keys)
        counts = self.texts[: self.size].searchsorted(keys, side="right") - starts
        rows: Rows = (starts - (counts.cumsum() - counts)).repeat(counts)
        return rows + np.arange(len(rows))

    def vectors(self, rows: Rows) -> Floats:
        return self.codes.vectors(rows)

    def _new_rows(self, blocks: Iterable[bytes]) -> Iterator[NDArray[Any]]:
        """Vectors that were saved one by one come in small blocks, which are joined here."""
        layout, waiting = _layout(self.codes.dimensions), bytearray()
        last = self.texts[self.size - 1] if self.size else 0
        for block in blocks:
            known = np.frombuffer(block, layout)["text"].searchsorted(last, side="right")
            waiting += memoryview(block)[known * layout.itemsize :]
            while len(waiting) >= (full := _CONVERTED * layout.itemsize):
                yield np.frombuffer(waiting[:full], layout)
                del waiting[:full]
        if waiting:
            yield np.frombuffer(waiting, layout)

    def _with_room(self, rows: int) -> "Matrix":
        # Room that has never been written takes no memory.
        larger = Matrix(np.empty(rows, np.int64), self.codes.blank(rows), self.size)
        for new, old in zip(
            (larger.texts, *larger.codes.columns), (self.texts, *self.codes.columns), strict=True
        ):
            new[: self.size] = old[: self.size]
        return larger

    def _in_five_bits(self, rows: int) -> "Matrix":
        assert isinstance(self.codes, Bytes)
        centre = self.vectors(np.arange(_FOR_CENTRE)).mean(axis=0)
        compact = Matrix(np.empty(rows, np.int64), FiveBits(centre, rows), self.size)
        compact.texts[: self.size] = self.texts[: self.size]
        for start in range(0, self.size, _CONVERTED):
            place = slice(start, min(start + _CONVERTED, self.size))
            compact.codes.put(place, *(column[place] for column in self.codes.columns))
        return compact


def spread(total: int, count: int) -> Rows:
    """At most `count` evenly spaced places among `total`."""
    return np.arange(total) if total <= count else np.arange(count) * total // count


def _layout(dimensions: int) -> np.dtype[Any]:
    return np.dtype([("text", "<i8"), ("scale", "<f4"), ("codes", "i1", (dimensions,))])
