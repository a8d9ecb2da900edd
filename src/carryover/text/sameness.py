"""Whether two texts say the same thing.

Closeness of meaning can't decide this: a changed number, a negation or swapped roles hardly moves
an embedding. So a restatement must have the same words, in the same order, once both texts are in
standard wording.
"""

import re
from functools import lru_cache
from itertools import chain

from carryover.model.digests import short_digest
from carryover.model.records import Entry
from carryover.text.literals import literals_differ
from carryover.text.wording import (
    CONJUNCTIONS,
    PREPOSITIONS,
    fold_case,
    same_word,
    sentences,
    stem,
)

_END_PUNCTUATION = " .!?,;:…。！？"
_GRAMMAR = PREPOSITIONS | CONJUNCTIONS | {"is", "was", "be", "has", "and", "or", "we", "it", "that"}
# So few words seldom name their subject: "Listens on port 80" leaves that to its heading.
_TERSE_WORDS = 6
_FIRST_PERSON = r"(?i)\b(?:i|my|me)\b(?![./])"
_RELATIVE_DAY = r"(?i)\b(?:to(?:day|night|morrow)|yesterday|ago|(?:this|last|next) week)\b"


@lru_cache(maxsize=256)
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
    is_alike = 0 < len(ours) == len(theirs) and all(map(same_word, ours, theirs))
    return is_alike and not literals_differ(first, second)


def leanings(entry: Entry, topic: str | None) -> dict[str, str]:
    """What a text leaves to its entry to say: what "it" is, who "I" am, and when "today" was."""
    text, found = entry.content, dict[str, str | None]()
    words = text.lower().split(maxsplit=_TERSE_WORDS)
    is_terse = len(words) <= _TERSE_WORDS and len(content_words(text)) <= _TERSE_WORDS // 2
    if is_terse or words[0] in ("it", "its", "they", "their"):
        found |= {"topic": topic, "title": entry.title, "domain": entry.domain}
    if entry.by and re.search(_FIRST_PERSON, text):
        found["by"] = entry.by
    if entry.at and re.search(_RELATIVE_DAY, text):
        found["day"] = entry.at.date().isoformat()
    return {name: value.casefold() for name, value in found.items() if value}


def told_apart(one: Entry, other: Entry, topics: tuple[str | None, str | None]) -> bool:
    """Whether two entries in the same words still say two things."""
    ours, theirs = leanings(one, topics[0]), leanings(other, topics[1])
    leans_elsewhere = any(ours[name] != theirs[name] for name in ours.keys() & theirs.keys())
    return leans_elsewhere or literals_differ(one.content, other.content)


def overlap(first: str, second: str) -> float:
    """The share of their content words that two texts have in common, from 0 to 1."""
    ours, theirs = content_words(first), content_words(second)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def content_words(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in _words(text) if word not in _GRAMMAR)


def _words(text: str) -> list[str]:
    return list(chain.from_iterable(sentences(text)))
