"""Finding a statement's words in other texts, and cutting them out.

Cutting too little leaks and cutting too much loses, so a text is sure to repeat a statement only on
strong evidence. Weaker evidence is enough where the statement is known to have come from.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from carryover.search.stop_words import stop_words_among
from carryover.search.text import index_terms, query_terms

FORGOTTEN = "[forgotten]"

# Each keeps what it splits at, so that the parts can be joined again.
_SENTENCES = re.compile(r"((?<=[.!?])\s+|(?<=[。！？])|\n\s*)")
_CLAUSES = re.compile(r"([,;:]\s+|[，、；：]|\s(?:[-–—]{1,3}|and|but|so|then)\s)")
# A letter of a script that puts spaces between its words.
_SPACED = r"[^\W\u0e00-\u0e7f\u2e80-\uffff]"
_AROUND = " \t-*•>\"'.!?,;:…。！？"
_LONG_WORD, _NAME_LETTERS = 8, 4
# One sentence among others, such as "Run the tests", may say too little to be that text's own.
_TERMS_AMONG_OTHERS = 4
_MOST_OF_IT = 0.6
_FILLER_TERMS = 2
_LONGEST_RUN = 8


class Statement(NamedTuple):
    text: str
    terms: frozenset[str]

    def could_be_in(self, shared: int) -> bool:
        """Whether a text that has so many of its terms is worth a closer look."""
        return 2 * shared >= len(self.terms) and shared >= min(2, len(self.terms))


def terms_in(text: str) -> frozenset[str]:
    return frozenset(query_terms(text))


def telling_terms(sentence: str) -> frozenset[str]:
    """Those that two texts are unlikely to share by chance: long words, names and codes."""
    words = re.findall(rf"{_SPACED}{{{_NAME_LETTERS},}}", sentence)
    names = (word for word in words[1:] if word[0].isupper() and not sentence.isupper())
    terms = terms_in(sentence)
    codes = {term for term in terms if len(term) >= _NAME_LETTERS and not term.isalpha()}
    long = {term for term in terms if len(term) >= _LONG_WORD}
    return terms & (terms_in(" ".join(names)) | codes | long)


def says_enough(text: str) -> bool:
    """Whether two texts are unlikely to share this one by chance."""
    return len(terms_in(text)) >= _TERMS_AMONG_OTHERS or bool(telling_terms(text))


def is_only_stop_words(text: str) -> bool:
    words = re.findall(r"\w+", text.lower())
    return stop_words_among(words).issuperset(words)


def sentences_of(text: str) -> list[str]:
    return [part for part in _SENTENCES.split(text)[::2] if part.strip(_AROUND)]


class Words:
    """The statements that are to go. `is_unused` says that nothing but they needs a term."""

    def __init__(self, texts: Iterable[str], is_unused: Callable[[str], bool]) -> None:
        self._is_unused, self._terms = cache(is_unused), cache(terms_in)
        self._sharing = cache(self._find_sharing)
        self._telling: set[str] = set()
        self.statements = list(dict.fromkeys(s for text in texts for s in self._statements(text)))
        self._with_term = defaultdict[str, list[Statement]](list)
        for statement in self.statements:
            for term in statement.terms:
                self._with_term[term].append(statement)

    def cut(self, text: str, *, is_source: bool = False) -> str:
        """The text without the statements. The rest of it stays as it is."""
        for statement in self._sharing(text) if self.statements else ():
            text = re.sub(_pattern(statement.text), FORGOTTEN, text)
            if len(statement.terms) == 1:
                text = _without_word(text, statement)
                continue
            parts = _SENTENCES.split(text)
            parts[::2] = [self._cut_sentence(one, statement, is_source) for one in parts[::2]]
            text = "".join(parts)
        return text

    def without_lost(self, text: str) -> str:
        """The text without the telling words that only the statements had."""
        if not self.has_lost(text):
            return text
        return re.sub(r"\S+", lambda word: FORGOTTEN if self.has_lost(word[0]) else word[0], text)

    def has_lost(self, text: str) -> bool:
        return any(map(self._is_lost, index_terms(text)))

    def has_unused(self, text: str) -> bool:
        """Whether it has any word that no memory but the statements had, however plain."""
        return any(term in self._with_term and self._is_unused(term) for term in self._terms(text))

    def lost(self) -> list[str]:
        return sorted(filter(self._is_lost, self._telling))

    def is_particular(self, statement: Statement) -> bool:
        """Whether it is unlikely to be said by chance, as "Run the tests" may be."""
        terms = statement.terms
        return len(terms) >= _TERMS_AMONG_OTHERS or any(map(self._is_lost, terms))

    def resembles(self, text: str) -> bool:
        """Whether a sentence has most of a statement. In a conversation, less is mere chance."""
        for statement in self._sharing(text):
            wanted = statement.terms
            enough = max(_MOST_OF_IT * len(wanted), min(3, len(wanted)))
            for terms in map(self._terms, sentences_of(text)):
                if len(terms & wanted) >= enough and len(terms) <= 3 * len(wanted):
                    return True
        return False

    def may_be_in(self, text: str) -> bool:
        return self.has_lost(text) or self.cut(text, is_source=True) != text

    def _is_lost(self, term: str) -> bool:
        return term in self._telling and self._is_unused(term)

    def _statements(self, text: str) -> Iterator[Statement]:
        sentences = sentences_of(text.replace(FORGOTTEN, " "))
        for sentence in sentences:
            terms = terms_in(sentence)
            self._telling |= telling_terms(sentence)
            statement = Statement(" ".join(sentence.strip(_AROUND).split()), terms)
            if terms and (len(sentences) == 1 or self.is_particular(statement)):
                yield statement

    def _find_sharing(self, text: str) -> list[Statement]:
        held = Counter(s for term in set(index_terms(text)) for s in self._with_term.get(term, ()))
        likely = (statement for statement, shared in held.items() if statement.could_be_in(shared))
        return sorted(likely, key=lambda statement: (-len(statement.text), statement.text))

    def _cut_sentence(self, sentence: str, statement: Statement, is_source: bool) -> str:
        """Takes the fewest clauses that hold what the sentence has of the statement."""
        terms = self._terms(sentence.replace(FORGOTTEN, " "))
        shared = terms & statement.terms
        if not statement.could_be_in(len(shared)):
            return sentence
        parts = _CLAUSES.split(sentence)
        held = [terms.intersection(index_terms(clause)) for clause in parts[::2]]
        for length in range(1, min(len(held), _LONGEST_RUN) + 1):
            for first in range(len(held) - length + 1):
                run = frozenset().union(*held[first : first + length])
                # Clauses about other things may have all its words between them.
                is_one = length == 1 or is_source or len(run - shared) <= _FILLER_TERMS
                if shared <= run and is_one and self._repeats(run, statement, is_source):
                    parts[2 * first : 2 * (first + length) - 1] = [FORGOTTEN]
                    return self._cut_sentence("".join(parts), statement, is_source)
        return sentence

    def _repeats(self, terms: frozenset[str], statement: Statement, is_source: bool) -> bool:
        shared, wanted = terms & statement.terms, statement.terms
        if is_source and 2 * len(shared) >= len(wanted):
            return True
        # A long sentence has a few words of almost anything.
        room = len(wanted) + _FILLER_TERMS if self.is_particular(statement) else 1
        if len(terms) > len(wanted) + room:
            return False
        has_its_values = all(term in terms for term in wanted if not term.isalpha())
        is_most = len(shared) >= max(_MOST_OF_IT * len(wanted), 3) and has_its_values
        is_its_own = shared == terms or any(map(self._is_lost, shared))
        return shared == wanted or (is_most and is_its_own)


def _without_word(text: str, word: Statement) -> str:
    """It goes also where it is a part of a longer name, such as a file's."""

    def cut(found: re.Match[str]) -> str:
        has_it = word.text.casefold() in found[0].casefold() and found[0] != FORGOTTEN[1:-1]
        return FORGOTTEN if has_it and word.terms <= set(index_terms(found[0])) else found[0]

    return re.sub(rf"{_SPACED}+", cut, text)


def _pattern(text: str) -> str:
    words = r"\s+".join(map(re.escape, text.split()))
    return rf"(?i)(?:(?<!{_SPACED})|(?!{_SPACED})){words}(?:(?!{_SPACED})|(?<!{_SPACED}))"
