"""What the forms of a word have in common, by the Snowball stemmers.

Stems are stored in the keyword index: a change here needs a migration that rebuilds it.
"""

import re
from functools import lru_cache

from Stemmer import Stemmer

# The languages that a word's script gives away, each with the letters of that script.
_SCRIPTS = (("ru", "а", "я"), ("el", "α", "ω"), ("hy", "ա", "ֆ"), ("ar", "ء", "ي"))
# Words arrive without their accents, which these endings need.
_ACCENTED = {
    "ru": (("(?<=[аеиоуыя])и$", "й"),),
    "pt": (("cao$", "ção"), ("coes$", "ção")),
}
# Snowball only takes off endings.
_IRREGULAR_FORMS = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, child children, choose chose chosen, come came, draw drew drawn, drive drove,
    eat ate eaten, feel felt, find found, forget forgot, freeze froze frozen, get got gotten,
    give gave, go went gone goes, grow grew grown, hear heard, hide hid hidden, hold held,
    id ids, index indices, keep kept, know knew known, leave left, lose lost, make made, mean meant,
    lead led, meet met, override overridden, rebuild rebuilt,
    show shown, pay paid, run ran, say said, see saw seen, sell sold, send sent, speak spoke,
    spend spent, take took taken, teach taught, tell told, think thought, throw threw thrown,
    win won, write wrote written
"""
_BASE_FORMS = {
    form: forms[0] for forms in map(str.split, _IRREGULAR_FORMS.split(",")) for form in forms[1:]
}


@lru_cache(maxsize=16_384)
def stem(word: str) -> str:
    """For a lower-case word alone: in its script's language, which for Latin letters is English."""
    if not word.isalpha():
        return word
    language = next((code for code, first, last in _SCRIPTS if first <= word[-1] <= last), "en")
    return stem_in(language, _BASE_FORMS.get(word, word))


@lru_cache(maxsize=16_384)
def stem_in(language: str, word: str) -> str:
    """The language is an ISO 639-1 code."""
    for plain, accented in _ACCENTED.get(language, ()):
        word = re.sub(plain, accented, word)
    # Threads can't share a stemmer, and one without a cache costs next to nothing to make.
    return str(Stemmer(language, 0).stemWord(word)) or word
