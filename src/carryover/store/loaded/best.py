"""The best texts that pass a filter, of many that have a score."""

from typing import Protocol

from carryover.store.engine import Match
from carryover.store.loaded.keys import Keys, ascending
from carryover.store.records.filtered import Filtered

# To list a text that passes a filter is this many times cheaper than to check a given one.
_LISTING_GAIN = 10


class Scores(Protocol):
    """Both methods give texts with their scores, the best first, and of equals the newest."""

    @property
    def size(self) -> int:
        """The depth at which `best` gives all that there are."""

    @property
    def texts(self) -> int:
        """How many the index has, with a score or not."""

    def best(self, depth: int) -> dict[int, float]: ...

    def best_among(self, texts: Keys, limit: int) -> dict[int, float]:
        """The best `limit` of these, which ascend, if so many have a score."""


def best_passing(scores: Scores, filtered: Filtered, limit: int) -> list[Match]:
    """It tries ever more of the best, unless the filter passes fewer still."""
    listed, depth = filtered.listed, limit + limit // 4 + 8
    if listed is not None and 2 * len(listed) <= scores.texts:
        return best_of(scores, listed, limit)
    while True:
        best = scores.best(depth)
        passing = filtered.among(list(best), limit)
        if len(passing) >= limit or depth >= scores.size:
            return [Match(text, best[text]) for text in passing]
        depth = int(depth * min(8, 1.5 * limit / (len(passing) + 0.5)))
        if (
            len(passing) < limit / 4
            and (few := few_of(filtered, _LISTING_GAIN * depth)) is not None
        ):
            return best_of(scores, few, limit)


def few_of(filtered: Filtered, most: int) -> Keys | None:
    """The texts that pass, if they are known or are fewer than `most`."""
    if filtered.listed is not None:
        return filtered.listed
    return None if (few := filtered.few(most)) is None else ascending(few)


def best_of(scores: Scores, texts: Keys, limit: int) -> list[Match]:
    return list(map(Match._make, scores.best_among(texts, limit).items()))[:limit]
