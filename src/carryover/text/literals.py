"""The words of a text that count as they are written.

In prose `prod` is `production`, and case is style. In a value, a name or a piece of code, neither
is so: there a synonym or another capital is another thing.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from carryover.text.wording import PREPOSITIONS, word_set

_QUOTED = r"""`([^`\n]{1,200}+)`|(?<!\w)(?:"([^"\n]{0,200}+)"|'([^'\n]{0,200}+)')(?!\w)"""
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_EDGES = "\"'`*()"
_BEFORE_A_NAME = word_set("named called =")
_AFTER_A_NAME = word_set(
    "branch folder directory file table column schema namespace bucket profile tag label flag key "
    "field service container package module command script target"
)
_NO_NAMES = PREPOSITIONS | word_set("a an the each all one")
# snake_case, camelCase, a path, and a unit or a date format in which m is not M.
_CASE_COUNTS = (
    r"_|\A[a-z]++[A-Z]|[\w.-]\.[a-z]++/|\A[.~]{0,2}/|/[\w-]++\.[a-z]|\A\d++[mM]\Z"
    r"|(?i:yy[-/.]mm|mm[-/.](?:dd|yy)|hh:mm)"
)
_CALL = r"(?<!\w)(\w++)\(\)"
# Between numbers or short names, or as an argument. Between words it is a dash.
_MINUS = r"(?<=[\d)]) - (?=[\d(])|(?<=\b\w) - (?=\w\b)|(?<= -\w) -(?!\S)| -(?=`|\.?\Z)"


class _Word(NamedTuple):
    text: str
    is_literal: bool


def literals_differ(first: str, second: str) -> bool:
    """Whether either text has a value, a name or a piece of code that the other lacks."""
    if first == second:
        return False
    endings = {_lone_ending(first), _lone_ending(second)}
    if len(endings - {""}) > 1:
        return True
    keeps_case = not (_is_recased(first, second) or _is_recased(second, first))
    ours, theirs = (list(_words(text, keeps_case)) for text in (first, second))
    return _lacks(ours, theirs) or _lacks(theirs, ours) or _marks_differ(first, second)


def _is_recased(text: str, other: str) -> bool:
    """Whoever writes all in one case, the prose included, says nothing by it."""
    if not text.islower():
        return text.isupper() or text.istitle()
    prose = re.sub(_QUOTED, "", other).split()
    return any(word != word.lower() and not re.search(_CASE_COUNTS, word) for word in prose)


def _marks_differ(first: str, second: str) -> bool:
    """Small marks that standard wording drops, and that can still say something."""
    if set(re.findall(_CALL, first)) != set(re.findall(_CALL, second)):
        return True
    if len(re.findall(_MINUS, first)) != len(re.findall(_MINUS, second)):
        return True
    # "The admin" is one person, and "an admin" any of them.
    ours, theirs = _articles(first), _articles(second)
    return any(ours[noun].isdisjoint(theirs[noun]) for noun in ours.keys() & theirs.keys())


def _articles(text: str) -> dict[str, set[bool]]:
    """For each word that follows an article, whether that is definite."""
    found: dict[str, set[bool]] = {}
    for article, noun in re.findall(r"\b(an?|the) (\w++)", text.lower()):
        found.setdefault(noun, set()).add(article == "the")
    return found


def _lacks(words: list[_Word], other: list[_Word]) -> bool:
    return not {word.text for word in other if word.is_literal} <= {word.text for word in words}


def _lone_ending(text: str) -> str:
    """Punctuation that ends no word, as in `docker build ..` or `the delimiter is ;`."""
    last = "".join(text.rsplit(maxsplit=1)[-1:])
    return "" if any(map(str.isalnum, last)) else last


def _words(text: str, keeps_case: bool) -> Iterator[_Word]:
    text, done = text.translate(_PLAIN_QUOTES), 0
    for quote in re.finditer(_QUOTED, text):
        yield from _prose(text[done : quote.start()], keeps_case)
        inside, done = quote[0][1:-1], quote.end()
        # "3" is not 3, and " " is not "".
        if not (quote[1] or any(map(str.isalpha, inside))):
            yield _Word(f'"{inside}"', is_literal=True)
            continue
        for piece in _pieces(inside):
            word = piece.strip(_EDGES) or piece
            is_code = quote[1] and keeps_case
            yield _Word(word if is_code else _spelling(word, keeps_case), is_literal=True)
    yield from _prose(text[done:], keeps_case)


def _prose(text: str, keeps_case: bool) -> Iterator[_Word]:
    pieces = _pieces(text)
    words = [piece.lstrip(_EDGES).rstrip(_EDGES + ".,:;!?") for piece in pieces]
    for at, word in enumerate(words):
        before = pieces[at - 1] if at else ""
        after = "".join(words[at + 1 : at + 2]).lower()
        is_name = before.lower() in _BEFORE_A_NAME or after in _AFTER_A_NAME
        is_literal = (is_name and word.lower() not in _NO_NAMES) or re.search(_CASE_COUNTS, word)
        if word == "A" and keeps_case and before.isalpha():
            # Within a sentence it is no article: team A, an A record.
            yield _Word(word, is_literal=True)
        elif word:
            yield _Word(_spelling(word, keeps_case), bool(is_literal))


def _pieces(text: str) -> list[str]:
    return text.replace("=", " = ").split()


def _spelling(word: str, keeps_case: bool) -> str:
    return word if keeps_case and re.search(_CASE_COUNTS, word) else word.casefold()
