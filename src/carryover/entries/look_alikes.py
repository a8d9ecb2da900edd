"""Pairs of entries on one subject, of which the later may have replaced the earlier.

A small model finds the earlier entry, but can't tell a change from an addition. So the pair is kept
until an agent or the user rules on it. `python -m benchmarks changes` measures the numbers here.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from carryover.entries.context import Work
from carryover.entries.order import newest_first
from carryover.entries.trust import Trust
from carryover.model.records import CLAIMS, Entry
from carryover.search.searcher import Neighbour
from carryover.search.text import OF_A_COMMIT, query_terms
from carryover.text.changes import tells_of_change
from carryover.text.freshness import is_historical

# A likeness is the cosine, and this much of the rare words that are shared.
_WORDS = 0.8
# With no model, the words stand in for the cosine too.
_COSINE_WITHOUT_MODEL, _WORDS_WITHOUT_MODEL = 0.1, 1.0
# What counts besides: the lead over the next neighbour, and news of a change.
_LEAD, _NEWS = 0.5, 0.42
# The next neighbour in a store of some size. A small store gives every entry a lead.
_USUAL_SECOND = 0.3
# Where the farther neighbours are close too, the store is all on one subject and that says little.
_NEAR_FEW, _USUAL_FARTHER, _CROWD = 3, 0.3, 3
_ENOUGH = 0.6
# A runner-up this close may be the one that was meant.
_NEARLY = 0.05
_READ_CHARS = 600


def look_alikes_among(
    entry: Entry, words: Mapping[str, float], near: Sequence[Neighbour]
) -> list[Entry]:
    """The neighbour that a new entry most likely replaces, and any that is nearly as likely."""
    others = [one for one in near if _could_pair(entry, one.entry)]
    if entry.kind not in CLAIMS or not others or is_historical(entry):
        return []
    shares = shared_words(words, [one.entry.content for one in others])
    scores = [likeness(one.similarity, share) for one, share in zip(others, shares, strict=True)]
    ranked = sorted(zip(scores, range(len(others)), strict=True), reverse=True)
    best, second = ranked[0][0], max(ranked[1][0] if ranked[1:] else 0, _USUAL_SECOND)
    is_news = tells_of_change(entry.content, others[ranked[0][1]].entry.content)
    for_it = _LEAD * max(best - second, 0) + _NEWS * is_news
    if best + for_it - _CROWD * _crowding(others) < _ENOUGH:
        return []
    likely = (others[place].entry for score, place in ranked[:2] if score >= best - _NEARLY)
    return [one for one in likely if one.id not in entry.holds_with and not is_historical(one)]


def _crowding(near: Sequence[Neighbour]) -> float:
    farther = [one.similarity or 0 for one in near[_NEAR_FEW:]]
    return max(sum(farther) / len(farther) - _USUAL_FARTHER, 0) if farther else 0


def likeness(cosine: float | None, share: float) -> float:
    if cosine is None:
        return _COSINE_WITHOUT_MODEL + _WORDS_WITHOUT_MODEL * share
    return cosine + _WORDS * share


def weighed_words(work: Work, text: str) -> dict[str, float]:
    """A text's terms. The rarer one is, the more it counts."""
    terms = sorted(_terms(text[:_READ_CHARS]))
    held, total = work.tx.keywords.frequencies(terms, unless=OF_A_COMMIT)
    # In a young store every word is rare, and those that are in it look the commoner.
    return {term: math.log((total + 50) / (held.get(term, 0) + 0.5)) for term in terms}


def share_a_word(text: str, others: Sequence[str]) -> bool:
    return any(_terms(text[:_READ_CHARS]) & _terms(other[:_READ_CHARS]) for other in others)


def shared_words(words: Mapping[str, float], others: Sequence[str]) -> list[float]:
    """How much of the words' weight each of the other texts has."""
    whole = sum(words.values()) or 1
    shared = (_terms(other[:_READ_CHARS]).intersection(words) for other in others)
    return [math.fsum(words[term] for term in some) / whole for some in shared]


@lru_cache(maxsize=1024)
def _terms(text: str) -> frozenset[str]:
    return frozenset(query_terms(text))


def unjudged_pairs(work: Work, entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """The pairs that these entries are in, conflicts among them: each once, the newer first."""
    trust, seen = Trust(work), set()
    for entry in entries:
        for other in trust.unjudged(entry):
            if (pair := frozenset((entry.id, other.id))) not in seen:
                seen.add(pair)
                yield newest_first(work.tx, (entry, other))


def may_replace(work: Work, entry: Entry) -> Entry | None:
    """The older entry that the author of a new one is to rule on."""
    unjudged = {other.id: other for other in Trust(work).unjudged(entry)}
    paired = (
        unjudged[one] for one in (*entry.look_alikes, *entry.conflicts_with) if one in unjudged
    )
    return next((o for o in paired if newest_first(work.tx, (entry, o))[0].id == entry.id), None)


def _could_pair(entry: Entry, other: Entry) -> bool:
    if entry.channel and other.channel and entry.channel != other.channel:
        return False
    # What was taken from one message was meant together.
    if entry.quote and other.quote and entry.derived_from == other.derived_from:
        return False
    # Rules for different files are both in force.
    is_apart = entry.paths and other.paths and set(entry.paths).isdisjoint(other.paths)
    return other.kind != "goal" and not is_apart
