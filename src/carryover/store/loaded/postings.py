"""A process's copy of the keyword index: every text's length, and the words that were asked for."""

import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from carryover.store.engine import Edition, StoredKeywords


class Holders(NamedTuple):
    """The rows of the texts that hold a term, ascending, and how often each holds it."""

    rows: NDArray[np.int32]
    counts: NDArray[np.uint8]

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes + self.counts.nbytes + _TERM_BYTES


# After this many more texts, the copy is begun afresh.
_MOST_ADDED = 2_000
# Past this the terms that have gone longest without being asked for are dropped.
_MOST_TERM_BYTES = 28 * 2**20
_MOST_REPEATS, _LONGEST = 2**8 - 1, 2**16 - 1
_PAGE = 20_000
# What Python takes for a term, and for one of a text's terms.
_TERM_BYTES, _ADDED_BYTES = 250, 100


class Postings:
    """One thread at a time catches up. A row, once it is there, never changes.

    For the texts that were there at the start, a term is read when it is first asked for. Later
    texts are read whole. So any transaction of this edition can add to it, whatever its age.
    """

    def __init__(self, stored: StoredKeywords, edition: Edition) -> None:
        self._start = edition
        self._through, self._lock = edition.last_text, threading.Lock()
        self.texts, self.lengths = _with_room(stored)
        self._first = self._size = len(self.texts) - _MOST_ADDED
        self._first_length = int(self.lengths[: self._first].sum())
        # Keys mostly follow one another, so a key's row is found by its run: a much shorter search.
        starts = np.flatnonzero(np.diff(self.texts[: self._first], prepend=-1) != 1)
        self._runs = self.texts[starts]
        self._offsets = np.append(0, self._runs - starts)
        self._read: dict[str, Holders] = {}
        self._added: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._read_bytes = self._added_bytes = 0

    @property
    def nbytes(self) -> int:
        arrays = (self.texts, self.lengths, self._runs, self._offsets)
        return sum(array.nbytes for array in arrays) + self._read_bytes + self._added_bytes

    def catch_up(self, stored: StoredKeywords, edition: Edition) -> bool:
        """False if this copy can't serve the edition."""
        if edition.name != self._start.name or edition.last_text < self._start.last_text:
            return False
        if edition.last_text > self._through:
            room = len(self.texts) - self._size
            if len(added := stored.after(self._through, room + 1)) > room:
                return False
            for text, terms in added:
                self.texts[self._size], self.lengths[self._size] = text, min(len(terms), _LONGEST)
                for term, count in Counter(terms).items():
                    self._added[term].append((self._size, min(count, _MOST_REPEATS)))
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
        found = {term: holders for term in terms if (holders := self._read.get(term))}
        if unread := [term for term in terms if term not in found]:
            occurrences = stored.occurrences(unread)
            found |= {term: self._among_the_first(occurrences.pop(term, "")) for term in unread}
        with self._lock:
            for term, holders in found.items():
                if term in self._read:
                    del self._read[term]
                else:
                    self._read_bytes += holders.nbytes
                self._read[term] = holders
            while self._read_bytes > _MOST_TERM_BYTES:
                self._read_bytes -= self._read.pop(next(iter(self._read))).nbytes
        return [self._with_added(found[term], term, size) for term in terms]

    def _among_the_first(self, occurrences: str) -> Holders:
        if not (occurrences and self._first):
            return Holders(np.empty(0, np.int32), np.empty(0, np.uint8))
        found = np.sort(_numbers(occurrences), kind="stable")
        firsts = np.flatnonzero(np.diff(found, prepend=-1))
        texts, counts = found[firsts], np.diff(firsts, append=len(found))
        rows = (texts - self._offsets[self._runs.searchsorted(texts, "right")]).clip(
            0, self._first - 1
        )
        known = self.texts[rows] == texts
        counts = np.minimum(counts[known], _MOST_REPEATS)
        return Holders(rows[known].astype(np.int32), counts.astype(np.uint8))

    def _with_added(self, first: Holders, term: str, size: int) -> Holders:
        if not (added := [pair for pair in self._added.get(term, ()) if pair[0] < size]):
            return first
        rows, counts = np.array(added, np.int32).T
        return Holders(
            np.append(first.rows, rows), np.append(first.counts, counts.astype(np.uint8))
        )


def _with_room(stored: StoredKeywords) -> tuple[NDArray[np.int64], NDArray[np.uint16]]:
    """Every text's key and length, and room for more. By pages, which keeps the peak low."""
    texts, lengths, last = [], [], 0
    while len(pairs := _numbers(stored.lengths(last, _PAGE)).reshape(-1, 2)):
        order = pairs[:, 0].argsort(kind="stable")
        texts.append(pairs[order, 0])
        lengths.append(pairs[order, 1].clip(max=_LONGEST).astype(np.uint16))
        last = int(texts[-1][-1])
        if len(pairs) < _PAGE:
            break
    room = np.zeros(_MOST_ADDED, np.uint16)
    return np.concatenate([*texts, room], dtype=np.int64), np.concatenate([*lengths, room])


def _numbers(spaced: str) -> NDArray[np.int64]:
    return np.fromstring(spaced, np.int64, sep=" ")
