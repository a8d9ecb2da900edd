"""Whether a person writes English, which is all that the default model understands."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from carryover.search.stop_words import language_of
from carryover.search.text import fold
from carryover.text.pasted import without_output

# The multilingual model gains far more in other languages than it loses in English, so this is low.
# It is still well above the share of terse English prompts that pass for another language.
_OTHER_SHARE = 0.15
_SCANNED_CHARS, _READ_CHARS = 2_000, 400
_FEWEST_WORDS = 3
# Hardly an English sentence of this many words has none of `_ENGLISH`.
_SENTENCE_WORDS = 7
# About as many letters as these have to a word.
_UNSPACED_LETTERS = 2

# Code, quotations, paths and names are English in every language.
_NOT_PROSE = r"`[^`]*`|\"[^\"]*\"|[!-~]*[A-Za-z\d][_/\\.@=(][A-Za-z\d][!-~]*"
_UNSPACED = r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"
# Common in English, and no common word of another language.
_ENGLISH_WORDS = """
    about after all and any are at be because been before but can could does don each every for from
    has have how if instead into is it its just must need never not of only our please should than
    that the their them then there these they this use we what when where which while why with would
    you your
"""
_ENGLISH = frozenset(_ENGLISH_WORDS.split())


class Writing(NamedTuple):
    """How many texts are in English, and how many not. One too short to tell is in neither."""

    english: int
    other: int

    @property
    def told(self) -> int:
        return self.english + self.other

    @property
    def needs_multilingual(self) -> bool:
        return self.other > 0 and self.other >= _OTHER_SHARE * self.told


def writing_of(texts: Iterable[str]) -> Writing:
    verdicts = [_is_english(text) for text in texts]
    return Writing(verdicts.count(True), verdicts.count(False))


def _is_english(text: str) -> bool | None:
    """It needs no list of the other languages' words, so it tells any of them from English."""
    # Many scripts write vowels as marks, which would pass for punctuation.
    letters = unicodedata.normalize("NFC", text[:_SCANNED_CHARS])
    if not letters.isascii():
        letters = "".join(c for c in letters if not unicodedata.category(c).startswith("M"))
    prose = re.sub(_NOT_PROSE, " ", without_output(letters)[:_READ_CHARS])
    prose, unspaced = re.subn(_UNSPACED, " ", prose)
    written = re.findall(r"[^\W\d_]+", prose.lower())
    words = [fold(word) for word in written]
    count = len(words) + unspaced // _UNSPACED_LETTERS
    if count < _FEWEST_WORDS:
        return None
    english = len(_ENGLISH.intersection(words))
    unlike = sum(not word.isascii() for word in written) + unspaced // _UNSPACED_LETTERS
    if language_of(words) != "en" or (unlike > english and unlike * _SENTENCE_WORDS >= count):
        return False
    if english or count < _SENTENCE_WORDS:
        return bool(english) or None
    return False
