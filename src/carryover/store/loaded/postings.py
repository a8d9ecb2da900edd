"""A process's copy of the keyword index: every text's length, and the words that were asked for."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from carryover.store.engine import Edition, StoredKeywords

# Two lines: the rows of the texts that hold a term, ascending, and how often each holds it.
Holders = NDArray[np.int32]

# After this many more texts, the copy is begun afresh.
_MOST_ADDED = 2_000
# Past this the terms that have gone longest without being asked for are dropped.
_MOST_TERM_BYTES = 2**25
# What Python takes for a term, and for one of a text's terms.
_TERM_BYTES, _ADDED_BYTES = 250, 100


class Postings:
    """The caller holds a lock. A row, once it is there, never changes.

    For the texts that were there at the start, a term is read when it is first asked for. Later
    texts are read whole. So any transaction of this edition can add to it, whatever its age.
    """

    def __init__(self, stored: StoredKeywords, edition: Edition) -> None:
        self._start = edition
        pairs = _numbers(stored.lengths()).reshape(-1, 2)
        pairs = pairs[pairs[:, 0].argsort(kind="stable")]
        self._first = self._size = len(pairs)
        self._through = edition.last_text
        self.texts = np.empty(self._size + _MOST_ADDED, np.int64)
        self.lengths = np.empty(self._size + _MOST_ADDED, np.int32)
        self.texts[: self._size], self.lengths[: self._size] = pairs.T
        self._first_length = int(pairs[:, 1].sum())
        self._read: dict[str, Holders] = {}
        self._added: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._read_bytes = self._added_bytes = 0

    @property
    def nbytes(self) -> int:
        return self.texts.nbytes + self.lengths.nbytes + self._read_bytes + self._added_bytes

    def catch_up(self, stored: StoredKeywords, edition: Edition) -> bool:
        """False if this copy can't serve the edition."""
        if edition.name != self._start.name or edition.last_text < self._start.last_text:
            return False
        if edition.last_text > self._through:
            room = len(self.texts) - self._size
            if len(added := stored.after(self._through, room + 1)) > room:
                return False
            for text, terms in added:
                self.texts[self._size], self.lengths[self._size] = text, len(terms)
                for term, count in Counter(terms).items():
                    self._added[term].append((self._size, count))
                    self._added_bytes += _ADDED_BYTES
                self._size += 1
            self._through = edition.last_text
        return True

    def totals(self, edition: Edition) -> tuple[int, int]:
        """How many of the rows the edition has, and how many terms they hold."""
        size = int(self.texts[: self._size].searchsorted(edition.last_text, side="right"))
        return size, self._first_length + int(self.lengths[self._first : size].sum())

    def holders(self, stored: StoredKeywords, terms: Sequence[str], size: int) -> list[Holders]:
        """For each term, among the first `size` rows."""
        if unread := [term for term in terms if term not in self._read]:
            found = stored.occurrences(unread)
            for term in unread:
                self._read[term] = self._among_the_first(found.get(term, ""))
                self._read_bytes += self._read[term].nbytes + _TERM_BYTES
        for term in terms:
            self._read[term] = self._read.pop(term)
        holders = [self._with_added(term, size) for term in terms]
        while self._read_bytes > _MOST_TERM_BYTES:
            self._read_bytes -= self._read.pop(next(iter(self._read))).nbytes + _TERM_BYTES
        return holders

    def _among_the_first(self, occurrences: str) -> Holders:
        if not (occurrences and self._first):
            return np.empty((2, 0), np.int32)
        texts, counts = np.unique(_numbers(occurrences), return_counts=True)
        rows = self.texts[: self._first - 1].searchsorted(texts)
        return np.array([rows, counts], np.int32).compress(self.texts[rows] == texts, axis=1)

    def _with_added(self, term: str, size: int) -> Holders:
        if added := [pair for pair in self._added.get(term, ()) if pair[0] < size]:
            return np.concatenate([self._read[term], np.array(added, np.int32).T], axis=1)
        return self._read[term]


def _numbers(spaced: str) -> NDArray[np.int64]:
    return np.fromstring(spaced, np.int64, sep=" ")
