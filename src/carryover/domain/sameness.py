"""Whether two texts say the same thing.

Closeness of meaning can't decide this: a changed number, a negation or swapped roles hardly moves
an embedding. So a restatement must have the same words, in the same order, once both texts are in
standard wording.
"""

from itertools import chain

from carryover.domain.digests import short_digest
from carryover.domain.wording import (
    CONJUNCTIONS,
    PREPOSITIONS,
    fold_case,
    same_word,
    sentences,
    stem,
)

_END_PUNCTUATION = " .!?,;:…。！？"
_GRAMMAR = PREPOSITIONS | CONJUNCTIONS | {"is", "was", "be", "has", "and", "or", "we", "it", "that"}


def fingerprint(text: str) -> str:
    """A short hash, equal for texts that differ only in case, spacing and end punctuation."""
    folded = " ".join(fold_case(text).split())
    plain = folded.rstrip(_END_PUNCTUATION) or folded
    return short_digest(plain.encode(errors="replace"))


def restates(first: str, second: str) -> bool:
    """Whether neither text says anything that the other doesn't.

    A shorter text is no restatement of a longer one: leaving out an exception is a change.
    """
    ours, theirs = _words(first), _words(second)
    return 0 < len(ours) == len(theirs) and all(map(same_word, ours, theirs))


def overlap(first: str, second: str) -> float:
    """The share of their content words that two texts have in common, from 0 to 1."""
    ours, theirs = content_words(first), content_words(second)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def content_words(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in _words(text) if word not in _GRAMMAR)


def _words(text: str) -> list[str]:
    return list(chain.from_iterable(sentences(text)))
