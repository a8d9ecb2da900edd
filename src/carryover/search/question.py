"""A question as ranking reads it: its words, how rare each is in the store, and its dates."""

import math
import re
from collections.abc import Callable, Container, Iterable
from datetime import datetime
from functools import partial
from typing import NamedTuple

from carryover.model.filters import EntryFilter
from carryover.model.zone import to_local
from carryover.search.stop_words import language_of, shows_english
from carryover.search.text import (
    OF_A_COMMIT,
    Word,
    fold,
    foreign_terms,
    query_words,
    related_terms,
    short_hash,
    terms_of,
)
from carryover.store.engine import Frequencies, KeywordIndex
from carryover.text.periods import Period, asks_when, find_period

# A pasted log or page is searched by its rarest terms, which bounds the cost of any question.
_MOST_WORDS = 200
_MOST_TERMS = 32
# In a store of three entries no word is common yet, so rarity is judged as if it held a few more.
_UNSEEN_TEXTS = 10
# To a model `retry_policy` is only "retry" and "policy", so the exact name has to speak for itself.
_WHOLE_NAME = 2


class Question(NamedTuple):
    text: str
    words: list[Word]
    # Inverse document frequency by term, and its highest value: that of a term nothing holds.
    rarity: dict[str, float]
    rarest: float
    # The terms to look up, which some text holds, and what a text gets for holding each.
    worth: dict[str, float]
    period: Period | None
    # The words left once the period's own are taken out.
    subject: list[Word]
    asks_when: bool
    in_english: bool
    # The terms of the hashes that it names.
    commits: set[str]

    @property
    def terms(self) -> list[str]:
        return list(self.worth)

    @property
    def is_whole(self) -> bool:
        """Whether every term that some text holds is among those to look up."""
        return len(self.worth) < _MOST_TERMS

    def weight(self, words: Iterable[Word]) -> float:
        return sum(self.rarity[part] for word in words for part in word.parts)

    def shared_with(self, terms: Container[str]) -> float:
        """The rarity of the terms in common. An identifier counts whole and by its parts."""
        return sum([worth for term, worth in self.worth.items() if term in terms])

    def weight_held(self, words: Iterable[Word], terms: Container[str]) -> float:
        """How much of the words' weight a text with these terms has."""
        return sum(
            self.rarity[part]
            for word in words
            for part in word.parts
            if word.whole in terms or part in terms
        )


def read_question(
    text: str, index: KeywordIndex, where: EntryFilter, now: datetime | None = None
) -> Question:
    """Without `now`, dates in the text are only words."""
    frequencies = partial(index.frequencies, unless=None if counts_commits(where) else OF_A_COMMIT)
    words = query_words(text)[:_MOST_WORDS]
    names = {word.whole for word in words if word.whole not in word.parts}
    written = re.findall(r"\w+", fold(text).lower())
    if not shows_english(written):
        words = _with_stand_ins(words, frequencies, foreign_terms)
    language = language_of(written)
    texts_with, total = frequencies(terms_of(words))
    unknown = {word for word in words if not any(map(texts_with.get, (word.whole, *word.parts)))}
    related = _with_stand_ins(
        words, frequencies, lambda word: related_terms(word, language) if word in unknown else []
    )
    if related != words:
        words, texts_with = related, frequencies(terms_of(related)).texts_with
    rarity = {term: _rarity(texts_with.get(term, 0), total) for term in terms_of(words)}
    held = sorted(filter(texts_with.get, rarity), key=rarity.__getitem__, reverse=True)
    mention = find_period(text, to_local(now).date()) if now else None
    return Question(
        text,
        words,
        rarity,
        _rarity(0, total),
        {term: rarity[term] * (_WHOLE_NAME if term in names else 1) for term in held[:_MOST_TERMS]},
        mention.period if mention else None,
        [word for word in words if not mention or word.written.lower() not in mention.words],
        asks_when(text),
        is_english(text),
        {term for word in words if (term := short_hash(word.written))},
    )


def counts_commits(where: EntryFilter) -> bool:
    """Thousands of commits would change how rare each word is among the memories."""
    return where.roles is None or "commit" in where.roles


def _with_stand_ins(
    words: list[Word],
    frequencies: Callable[[list[str]], Frequencies],
    terms_for: Callable[[Word], list[str]],
) -> list[Word]:
    """Each word also goes by whichever of its other terms most texts have."""
    others = {word: terms_for(word) for word in words[:_MOST_TERMS]}
    if not (wanted := [term for terms in others.values() for term in terms]):
        return words
    texts_with = frequencies(wanted).texts_with
    return [
        word._replace(parts=(max(held, key=texts_with.__getitem__),))
        if (held := list(filter(texts_with.get, others.get(word, ()))))
        else word
        for word in words
    ]


def _rarity(holders: int, total: int) -> float:
    return math.log(1 + (total + _UNSEEN_TEXTS) / (holders + 0.5))


def is_english(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", fold(text).lower())
    foreign = sum(not word.isascii() for word in words)
    return 2 * foreign < max(len(words), 1) and language_of(words) == "en"
