"""Keyword search in memory. It scores every text that holds a term, however common the term is."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from carryover.model.filters import EntryFilter
from carryover.store.engine import (
    BM25_B,
    BM25_K1,
    Edition,
    Frequencies,
    Match,
    StoredKeywords,
    bm25_weight,
)
from carryover.store.loaded.best import best_passing
from carryover.store.loaded.cache import Cache
from carryover.store.loaded.highest import highest
from carryover.store.loaded.keys import Keys, among, places_of
from carryover.store.loaded.postings import Holders, Postings
from carryover.store.records.filtered import Passing

# With more texts than this, to read a common word takes long enough to be done ahead.
_LARGE = 30_000
# As many rows as are scored at a time, which keeps a search from adding to the process's size.
_SCORED = 2**17


class _Copy(NamedTuple):
    postings: Postings
    texts: NDArray[np.int64]
    total_length: int


class SeenKeywords:
    """The index as one transaction that only reads sees it."""

    def __init__(
        self, stored: StoredKeywords, edition: Callable[[], Edition], cache: Cache, workspace: int
    ) -> None:
        self._stored, self._edition = stored, edition
        self._cache, self._workspace = cache, workspace
        self._scored: tuple[list[str], _Bm25] | None = None
        self._holders: dict[str, Holders] = {}
        self._copy: _Copy | None = None

    @property
    def copy(self) -> _Copy:
        if self._copy is None:
            edition, loaded = self._edition(), self._cache.of(self._workspace)
            with loaded.postings_lock:
                if not (loaded.postings and loaded.postings.catch_up(self._stored, edition)):
                    loaded.postings = Postings(self._stored, edition)
                    if len(loaded.postings.texts) > _LARGE:
                        self._cache.has_large_copy.set()
                size, length = loaded.postings.totals(edition)
                self._copy = _Copy(loaded.postings, loaded.postings.texts[:size], length)
        return self._copy

    def holders(self, terms: Sequence[str]) -> list[Holders]:
        if new := [term for term in dict.fromkeys(terms) if term not in self._holders]:
            postings, texts, _ = self.copy
            found = postings.holders(self._stored, new, len(texts))
            self._holders.update(zip(new, found, strict=True))
            self._cache.count(self._workspace)
        return [self._holders[term] for term in terms]

    def scores(self, terms: list[str]) -> "_Bm25":
        """One recall searches for the same terms through several filters."""
        if not (self._scored and self._scored[0] == terms):
            self._scored = (terms, _Bm25(self.copy, self.holders(terms)))
        return self._scored[1]


class LoadedKeywords:
    def __init__(self, stored: StoredKeywords, seen: SeenKeywords, passing: Passing) -> None:
        self._stored, self._seen, self._passing = stored, seen, passing

    def add(self, text: int, terms: Sequence[str]) -> None:
        self._stored.add(text, terms)

    def remove(self, texts: Sequence[int]) -> None:
        self._stored.remove(texts)

    def is_damaged(self) -> bool:
        return self._stored.is_damaged()

    def clear(self) -> None:
        self._stored.clear()

    def search(self, terms: Sequence[str], where: EntryFilter, limit: int) -> list[Match]:
        distinct = list(dict.fromkeys(terms))
        found = zip(distinct, self._seen.holders(distinct), strict=True)
        held = [term for term, holders in found if len(holders.rows)]
        if not held or limit < 1:
            return []
        return best_passing(self._seen.scores(held), self._passing(where), limit)

    def frequencies(self, terms: Sequence[str], unless: str | None = None) -> Frequencies:
        holders = self._seen.holders([*terms, unless] if unless else terms)
        left_out = holders.pop().rows if unless else np.empty(0, np.int32)
        counts = [
            len(rows) - (int(among(rows, left_out).sum()) if len(left_out) else 0)
            for rows, _ in holders
        ]
        total = len(self._seen.copy.texts) - len(left_out)
        return Frequencies(dict(zip(terms, counts, strict=True)), total)

    def held(self, terms: Sequence[str], texts: Sequence[int]) -> dict[int, set[str]]:
        known, asked = self._seen.copy.texts, np.array(texts, np.int64)
        asked = asked[among(asked, known)]
        rows = known.searchsorted(asked).astype(np.int32)
        held: dict[int, set[str]] = {text: set() for text in texts}
        for term, holders in zip(terms, self._seen.holders(terms), strict=True):
            for text in asked[among(rows, holders.rows)].tolist():
                held[text].add(term)
        return held


class _Bm25:
    """The scores of the texts that hold any of some terms."""

    def __init__(self, copy: _Copy, found: Sequence[Holders]) -> None:
        self._texts = copy.texts
        parts = [_scored(copy, found, start) for start in range(0, len(copy.texts), _SCORED)]
        self._rows, self._scores = map(np.concatenate, zip(*parts, strict=True))
        self.size, self.texts = len(self._rows), len(copy.texts)

    def best(self, depth: int) -> dict[int, float]:
        return self._ranked(highest(self._scores, depth))

    def best_among(self, texts: Keys, limit: int) -> dict[int, float]:
        places = places_of(texts, self._texts[self._rows])
        return self._ranked(places[highest(self._scores[places], limit)])

    def _ranked(self, places: NDArray[np.int64]) -> dict[int, float]:
        places = places[self._scores[places].argsort(kind="stable")[::-1]]
        texts = self._texts[self._rows[places]]
        return dict(zip(texts.tolist(), self._scores[places].tolist(), strict=True))


def _scored(
    copy: _Copy, found: Sequence[Holders], start: int
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Those of the next rows that hold a term, and their scores."""
    total, bounds = len(copy.texts), np.array([start, start + _SCORED], np.int32)
    scores = np.zeros(min(_SCORED, total - start), np.float32)
    lengths = copy.postings.lengths[start:]
    for_each_term = np.float32(BM25_K1 * BM25_B * total / copy.total_length)
    for holders in found:
        part = slice(*holders.rows.searchsorted(bounds)) if total > _SCORED else slice(None)
        rows, counts = holders.rows[part] - np.int64(start), holders.counts[part].astype(np.float32)
        damping = lengths.take(rows) * for_each_term + BM25_K1 * (1 - BM25_B)
        weight = bm25_weight(len(holders.rows), total) * (BM25_K1 + 1)
        np.add.at(scores, rows, weight * counts / (damping + counts))
    places = np.flatnonzero(scores > 0)
    return places.astype(np.int32) + start, scores.take(places)
