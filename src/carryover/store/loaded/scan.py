"""One question's scan of a matrix."""

from carryover.store.loaded.codes import Bytes, Floats, Rows
from carryover.store.loaded.highest import highest
from carryover.store.loaded.keys import Keys
from carryover.store.loaded.matrix import Matrix

# Of vectors in five bits, those with the best guesses get a cosine: one in so many of them all, and
# so many for each that is wanted. The `agreement` benchmark shows what that misses.
_ONE_IN, _FOR_EACH_WANTED, _AT_LEAST = 128, 32, 4_096
# To pick out a vector and compare it takes as long as to scan this many.
_GATHERED = 2


class Scan:
    """Each text scores the cosine of its closest passage."""

    def __init__(self, matrix: Matrix, vector: Floats) -> None:
        self._matrix, self._vector = matrix, vector
        self.size = self.texts = matrix.size
        self._scanned: Floats | None = None

    def best(self, depth: int) -> dict[int, float]:
        if isinstance(self._matrix.codes, Bytes):
            rows = highest(self._first_pass, depth)
            return self._texts(rows, self._first_pass[rows])
        return self._closest(highest(self._first_pass, self._measured(depth)), depth)

    def best_among(self, texts: Keys, limit: int) -> dict[int, float]:
        rows, depth = self._matrix.rows_of(texts), limit
        # A text may have several passages among the best.
        while len(best := self._best_of(rows, depth)) < limit and depth < len(rows):
            depth *= 3
        return best

    def _best_of(self, rows: Rows, depth: int) -> dict[int, float]:
        if isinstance(self._matrix.codes, Bytes):
            if len(rows) > self.size // _GATHERED:
                return self._highest(rows, self._first_pass[rows], depth)
        elif len(rows) > (most := self._measured(depth)):
            rows = rows[highest(self._first_pass[rows], most)]
        return self._closest(rows, depth) if len(rows) else {}

    @property
    def _first_pass(self) -> Floats:
        if self._scanned is None:
            self._scanned = self._matrix.codes.scan(self._vector, self.size)
        return self._scanned

    def _measured(self, depth: int) -> int:
        return max(self.size // _ONE_IN, depth * _FOR_EACH_WANTED, _AT_LEAST)

    def _closest(self, rows: Rows, depth: int) -> dict[int, float]:
        return self._highest(rows, self._matrix.codes.cosines(self._vector, rows), depth)

    def _highest(self, rows: Rows, cosines: Floats, depth: int) -> dict[int, float]:
        closest = highest(cosines, depth)
        return self._texts(rows[closest], cosines[closest])

    def _texts(self, rows: Rows, cosines: Floats) -> dict[int, float]:
        order = cosines.argsort(kind="stable")[::-1]
        best: dict[int, float] = {}
        texts = self._matrix.texts[rows[order]].tolist()
        for text, cosine in zip(texts, cosines[order].tolist(), strict=True):
            best.setdefault(text, cosine)
        return best
