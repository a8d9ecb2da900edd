"""Turns text in any language into the plain terms that the keyword index holds.

Terms are runs of lower-case letters and digits, so no engine can take one for query syntax.
English stemming is left to the engine.
"""

import re
import unicodedata
from collections.abc import Iterator

from carryover.domain.records import Entry
from carryover.search.stop_words import STOP_WORDS

# A word, or several tied into a name: `retry_policy`, `db/engine.py`, `c++`.
_NAME = re.compile(r"[^\W_]+(?:[_./:\-]{1,2}[^\W_]+)*(?:\+\+|#)?")
_WORD = re.compile(r"[^\W_]+")
_CASE_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]|[0-9]+")
_LONGEST_TERM = 64

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, where spaces don't mark off words.
_UNSPACED = (
    (0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3005, 0x3007), (0x3041, 0x30FA),
    (0x30FC, 0x30FF), (0x3400, 0x9FFF), (0xAC00, 0xD7AF), (0xF900, 0xFAFF), (0x20000, 0x323AF),
)  # fmt: skip


def keywords_of(entry: Entry, topic_name: str | None) -> list[str]:
    """The terms of everything that an entry says, or is filed under."""
    fields = (entry.content, entry.title, entry.rationale, topic_name, *entry.tags, *entry.entities)
    return index_terms("\n".join(filter(None, fields)))


def index_terms(text: str) -> list[str]:
    """Every term by which the text should be found, repeats included."""
    return list(_terms(text))


def query_terms(text: str) -> list[str]:
    """The distinct terms worth searching for: no stop words, unless there is nothing else."""
    terms = list(dict.fromkeys(_terms(text)))
    return [term for term in terms if term not in STOP_WORDS] or terms


def _terms(text: str) -> Iterator[str]:
    if text.isascii():
        yield from _spaced_terms(text)
        return
    from itertools import groupby

    for unspaced, characters in groupby(_fold(text), _is_unspaced):
        run = "".join(characters)
        if unspaced:
            yield from run
            yield from map(str.__add__, run, run[1:])
        else:
            yield from _spaced_terms(run)


def _spaced_terms(text: str) -> Iterator[str]:
    for name in _NAME.findall(text):
        words = _WORD.findall(name.replace("++", "pp").replace("#", "sharp"))
        if len(words) > 1:
            yield "".join(words).casefold()[:_LONGEST_TERM]
        for word in words:
            yield word.casefold()[:_LONGEST_TERM]
            if word.isascii() and not (word[1:].islower() or word.isupper()):
                parts = [part.lower() for part in _CASE_PART.findall(word) if len(part) > 1]
                yield from parts if parts != [word.lower()] else ()


def _fold(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text)
    return unicodedata.normalize(
        "NFC", "".join(c for c in letters if not "\u0300" <= c <= "\u036f")
    )


def _is_unspaced(character: str) -> bool:
    point = ord(character)
    return character.isalpha() and any(low <= point <= high for low, high in _UNSPACED)
