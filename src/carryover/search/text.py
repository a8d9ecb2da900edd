"""Turns text in any language into the terms that the keyword index holds.

Terms are stemmed runs of lower-case letters and digits, so no engine can take one for query syntax,
and every engine sees the same ones.

A word's own term depends on nothing around it, so a question and an entry always agree on it. A
text in another language of Latin letters also has each word's stem in that language, marked as
such. A question is too short to show its language, so it tries each (`foreign_terms`).
"""

import re
import unicodedata
from collections.abc import Iterator, Set
from functools import lru_cache
from itertools import chain, groupby
from typing import NamedTuple

from carryover.model.records import Entry
from carryover.search.stop_words import (
    LATIN_LANGUAGES,
    UNSPACED_STOP_WORDS,
    other_languages,
    stop_words_among,
)
from carryover.text.stems import stem, stem_in

# A word, or several tied into a name: `retry_policy`, `db/engine.py`, `c++`.
_NAME = re.compile(r"[^\W_]+(?:[_./:-]{1,2}[^\W_]+)*")
_RESPELLED = re.compile(r"(?i)n't\b|'(?:s|d|m|re|ve|ll)\b|(?<=\d),(?=\d{3}\b)|(?<=\b[cfg])(\+\+|#)")
_SYMBOLS = {"++": "pp", "#": "sharp"}
_PIECE = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
# A commit is given by seven or more of its digits, so any two forms of it share the first seven.
_HASH = re.compile(r"(?i)(?=\d{7}$|\d*+[a-f])(?=[a-f]*+\d)([\da-f]{7})[\da-f]{0,57}")
# Every imported commit has this term, which no text can give.
OF_A_COMMIT = "§commit"
_FOREIGN = "·"
_LONGEST_TERM = 64
_LONGEST_CACHED, _LONGEST_PATH = 40, 200

_NOT_ASCII = re.compile(r"[^\x00-\x7f]+(?: [^\x00-\x7f]+)*+")
_PLAIN_LETTERS = str.maketrans(
    {"ł": "l", "Ł": "L", "ø": "o", "Ø": "O", "đ": "d", "Đ": "D", "ı": "i", "æ": "ae", "Æ": "Ae",
     "œ": "oe", "Œ": "Oe", "ß": "ss", "’": "'", "‐": "-", "\u200b": " "}
)  # fmt: skip
_UMLAUTS_SPELLED = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_SHORTEST_COMPOUND, _LONGEST_COMPOUND, _SHORTEST_MEMBER = 10, 40, 4
_GERMAN_NOUN = re.compile(
    r"\W?(?:[ÄÖÜ]|[A-Z][a-z]{0,40}(?:[äöüß]|ung|heit|keit|schaft|sch[^aeo])"
    r"|[A-Z][a-z]{13,40}+(?<!ion|ons|ing|ies|ity|lly))"
)

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, where spaces don't mark off words.
_HAN = ((0x3400, 0x9FFF), (0x20000, 0x323AF))
_UNSPACED = (
    (0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3005, 0x3007), (0x3041, 0x30FF),
    (0xAC00, 0xD7AF), *_HAN,
)  # fmt: skip


class Word(NamedTuple):
    """A word of a question. A text has it if it has the `whole`, or in part by its `parts`."""

    written: str
    whole: str
    parts: tuple[str, ...]


def keywords_of(entry: Entry, topic_name: str | None) -> list[str]:
    """The terms of everything that an entry says, or is filed under."""
    fields = (entry.content, entry.title, entry.rationale, topic_name, *entry.tags, *entry.entities)
    terms = index_terms("\n".join(filter(None, fields)))
    return [*terms, OF_A_COMMIT] if entry.role == "commit" else terms


def index_terms(text: str) -> list[str]:
    """Every term by which the text should be found, repeats included."""
    return [*_own_terms(text), *_language_terms(text)]


def terms_among(text: str, wanted: Set[str]) -> set[str]:
    """Those of a question's terms that a text has. Most have no use for the text's language."""
    is_foreign = any(_FOREIGN in term for term in wanted)
    return set(wanted).intersection(index_terms(text) if is_foreign else _own_terms(text))


def _own_terms(text: str) -> Iterator[str]:
    return chain.from_iterable(
        [
            _word_terms(chunk) if len(chunk) <= _LONGEST_CACHED else _long_terms(chunk)
            for chunk in text.split()
        ]
    )


def _language_terms(text: str) -> list[str]:
    terms: list[str] = []
    # One stop word may be chance in an English text, which seldom has accents.
    words = _plain_words(text)
    languages = other_languages(words, 2 if text.isascii() else 1)
    for language in filter(LATIN_LANGUAGES.__contains__, languages):
        terms += dict.fromkeys(_foreign_term(language, word) for word in words)
    if "de" in languages:
        terms += _german_terms(text)
    elif nouns := [chunk for chunk in text.split() if _is_german_compound(chunk)]:
        terms += _german_terms(" ".join(nouns))
    return terms


def foreign_terms(word: Word) -> list[str]:
    """What a text in each other language would hold for a word of a question."""
    plain = word.written.lower()
    is_plain = plain.isascii() and plain.isalpha()
    return [_foreign_term(language, plain) for language in LATIN_LANGUAGES if is_plain]


def related_terms(word: Word, language: str) -> list[str]:
    """What may stand in for a word that no text has, in a question of this language."""
    plain = word.written.lower()
    if language in LATIN_LANGUAGES:
        # Technical words are often the English ones with an ending: "columna".
        return [stem_in(language, plain)]
    # In code, a thing is often named for what it does: "parsed" and "parser".
    verb = re.fullmatch(r"([a-z]{3,})(?:ed|ing)", plain)
    return [_term(f"{verb[1]}er")] if verb else []


def query_terms(text: str) -> list[str]:
    """The distinct terms worth searching for: no stop words, unless there is nothing else."""
    return terms_of(query_words(text))


def terms_of(words: list[Word]) -> list[str]:
    return list(dict.fromkeys(term for word in words for term in (word.whole, *word.parts)))


def query_words(text: str) -> list[Word]:
    """The distinct words that say what a question is about."""
    runs = list(_runs(text))
    stop_words = stop_words_among(run.lower() for run in runs)
    # Capitals make a name of a stop word ("IT", "US"), unless everything is in capitals.
    shouted = text.isupper()
    telling = [
        part
        for run in runs
        if run.lower() not in stop_words or (len(run) > 1 and run.isupper() and not shouted)
        for part in (re.split(UNSPACED_STOP_WORDS, run) if _is_unspaced(run[0]) else [run])
        if part
    ]
    words = [
        word
        for run in telling or runs
        for word in (_cached_words if len(run) <= _LONGEST_CACHED else _words)(run)
    ]
    return list({word.whole: word for word in words}.values())


def short_hash(word: str) -> str | None:
    found = _HASH.fullmatch(word)
    return _term(found[1]) if found else None


def fold(text: str) -> str:
    """The text without accents, ligatures, wide forms or invisible characters."""
    return text if text.isascii() else _NOT_ASCII.sub(_folded, text)


def _folded(stretch: re.Match[str]) -> str:
    letters = unicodedata.normalize("NFKD", stretch[0]).translate(_PLAIN_LETTERS)
    # Composing again restores kana and Hangul, which were taken apart with the accents.
    unaccented = "".join(c for c in letters if not "\u0300" <= c <= "\u036f")
    composed = unicodedata.normalize("NFC", unaccented)
    return "".join(c for c in composed if unicodedata.category(c) not in ("Mn", "Mc", "Cf"))


def _chunk_terms(chunk: str) -> tuple[str, ...]:
    terms = [term for run in _runs(chunk) for term in _run_terms(run)]
    if not chunk.isascii():
        # People without the keys type "Groesse" for "Größe".
        lower = unicodedata.normalize("NFC", chunk).lower()
        if (spelled := lower.translate(_UMLAUTS_SPELLED)) != lower:
            terms += {_term(run) for run in _runs(spelled)}.difference(terms)
    return tuple(terms)


_word_terms = lru_cache(maxsize=16_384)(_chunk_terms)
_path_terms = lru_cache(maxsize=512)(_chunk_terms)


def _long_terms(chunk: str) -> tuple[str, ...]:
    return (_path_terms if len(chunk) <= _LONGEST_PATH else _chunk_terms)(chunk)


def _runs(text: str) -> Iterator[str]:
    """Names in spaced scripts, and stretches of unspaced ones."""
    for name in _NAME.findall(_RESPELLED.sub(lambda found: _SYMBOLS.get(found[1], ""), fold(text))):
        if name.isascii():
            yield name
        else:
            for _, characters in groupby(name, _is_unspaced):
                yield from _NAME.findall("".join(characters))


def _run_terms(run: str) -> list[str]:
    if _is_unspaced(run[0]):
        return [*run, *_pairs(run)]
    if run.isalpha() and run[1:].islower() and run.isascii():
        return [_term(run)]
    # Each level of `db/engine.get_pool` is a term: all of it, `get_pool`, and `pool`.
    names = [run, *re.split(r"[./:]", run), *re.split(r"[_./:-]", run), *_pieces(run)]
    return list(dict.fromkeys(_term(name) for name in names if name.strip("_-")))


def _words(run: str) -> list[Word]:
    if not _is_unspaced(run[0]):
        return [Word(run, _term(run), tuple(dict.fromkeys(map(_term, _pieces(run)))))]
    # One Han character means something alone, as one kana or Thai letter doesn't.
    return [
        Word(pair, pair, tuple(pair) if all(_within(c, _HAN) for c in pair) else (pair,))
        for pair in _pairs(run) or [run]
    ]


_cached_words = lru_cache(maxsize=4_096)(_words)


def _pieces(name: str) -> list[str]:
    """The smallest words of an identifier. A hash has only its short form."""
    pieces = []
    for word in re.findall(r"[^\W_]+", name):
        if len(word) > 7 and (short := short_hash(word)):
            pieces.append(short)
            continue
        found = _PIECE.findall(word) if word.isascii() else []
        is_hash = sum(piece.isdigit() for piece in found) > 1
        pieces += [piece for piece in found if len(piece) > 1 and not is_hash] or [word]
    return pieces


def _term(name: str) -> str:
    if not name.isalnum():
        # A letter stands for the mark between two numbers, or 1.5 would be 15.
        name = re.sub(r"[\W_]", "", re.sub(r"(?<=\d)[\W_](?=\d)", "x", name))
    return stem(name[:_LONGEST_TERM].casefold())


def _plain_words(text: str) -> list[str]:
    """Those of only Latin letters that stand alone, and not in a path or an identifier."""
    return re.findall(r"(?<![\w./-])[a-z]++(?![\w/-]|\.\w)", fold(text).lower())


def _foreign_term(language: str, word: str) -> str:
    """Marked, or the Spanish stem of "portada" would answer the English "port"."""
    return f"{stem_in(language, word[:_LONGEST_TERM])}{_FOREIGN}{language}"


def _is_german_compound(chunk: str) -> bool:
    """A heading or a terse note has too few stop words to show its language."""
    return len(chunk) >= _SHORTEST_COMPOUND and bool(_GERMAN_NOUN.match(chunk))


def _german_terms(text: str) -> list[str]:
    """The members that each compound could have, and words with their umlauts unspelled."""
    words = set(re.findall(r"[a-z]+", fold(text).lower()))
    forms = {re.sub(r"(?<=[aou])e", "", word) for word in words}
    for word in words:
        if _SHORTEST_COMPOUND <= len(word) <= _LONGEST_COMPOUND:
            for cut in range(_SHORTEST_MEMBER, len(word) - _SHORTEST_MEMBER + 1):
                forms.update((word[:cut], word[cut:]))
    return sorted({_foreign_term("de", form) for form in forms})


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


def _is_unspaced(character: str) -> bool:
    return character >= "\u0e00" and _within(character, _UNSPACED)


def _within(character: str, ranges: tuple[tuple[int, int], ...]) -> bool:
    return any(low <= ord(character) <= high for low, high in ranges)
