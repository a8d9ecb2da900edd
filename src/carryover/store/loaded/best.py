"""The best texts that pass a filter, of many that have a score."""

from typing import Protocol

import numpy as np

from carryover.store.engine import Match
from carryover.store.loaded.keys import Keys
from carryover.store.records.filtered import Filtered

# To list a text that passes a filter is this many times cheaper than to check a given one.
_LISTING_GAIN = 10


class Scores(Protocol):
    """Both methods give texts with their scores, the best first, and of equals the newest."""

    @property
    def size(self) -> int:
        """The depth at which `best` gives all that there are."""

    def best(self, depth: int) -> dict[int, float]: ...

    def best_among(self, texts: Keys, limit: int) -> dict[int, float]:
        """The best `limit` of these, which ascend, if so many have a score."""


def best_passing(scores: Scores, filtered: Filtered, limit: int) -> list[Match]:
    """It tries ever more of the best, unless the filter passes fewer still."""
    if filtered.listed is not None:
        return best_of(scores, filtered.listed, limit)
    depth = limit + limit // 4 + 8
    while True:
        best = scores.best(depth)
        passing = filtered.among(list(best), limit)
        if len(passing) >= limit or depth >= scores.size:
            return [Match(text, best[text]) for text in passing]
        depth = int(depth * min(8, 1.5 * limit / (len(passing) + 0.5)))
        if len(passing) < limit / 4 and (few := filtered.few(_LISTING_GAIN * depth)) is not None:
            return best_of(scores, few, limit)


def best_of(scores: Scores, texts: Keys | list[int], limit: int) -> list[Match]:
    ascending = np.sort(np.array(texts, np.int64)) if isinstance(texts, list) else texts
    return list(map(Match._make, scores.best_among(ascending, limit).items()))[:limit]
