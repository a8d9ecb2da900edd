"""Cuts the endings off English, Spanish, German and Russian words.

A question is too short to show its language, and it must be cut exactly as the entries were. So
all words in Latin letters share one set of rules, where a stemming library would ask which to use.
Stems are stored in the keyword index: a change here means rebuilding it.
"""

from functools import lru_cache

_VOWELS = frozenset("aeiouy")
_SHORTEST_STEM = 4

# Each pass takes off one ending, the first that fits, so longer ones come first.
_LATIN_PASSES = (
    ("mente", "ungen", "ness", "ment", "ship", "ful", "ung", "ly"),
    ("iendo", "ieron", "aron", "ando", "ado", "ada", "ido", "ida", "amo", "emo", "imo", "ern",
     "en", "an", "e", "a", "o"),
    ("ation", "acion", "ency", "ion", "ity", "iti", "enc", "ent", "at", "iv", "al", "er",
     "ar", "ir"),
)  # fmt: skip
_RUSSIAN_PASSES = (
    ("ся", "сь"),
    ("иями", "ями", "ами", "ого", "его", "ому", "ему", "ыми", "ими", "ать", "ять", "ить", "еть",
     "ает", "ают", "аем", "яет", "яют", "яем", "или", "али", "ила", "ала", "ешь", "иях", "иям",
     "ах", "ях", "ам", "ям", "ом", "ем", "им", "ым", "ов", "ев", "ых", "их", "ет", "ит", "ут", "ют",
     "ят", "ил", "ал", "ть"),
)  # fmt: skip
_RUSSIAN_LAST_LETTERS = "аеиоуыьюя"

_IRREGULAR_FORMS = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, child children, choose chose chosen, come came, draw drew drawn, drive drove,
    eat ate eaten, feel felt, find found, forget forgot, freeze froze frozen, get got gotten,
    give gave, go went gone goes going, grow grew grown, hear heard, hide hid hidden, hold held,
    id ids, index indices, keep kept, know knew known, leave left, lose lost, make made, mean meant,
    meet met, pay paid, run ran, say said, see saw seen, sell sold, send sent, speak spoke,
    spend spent, take took taken, teach taught, tell told, think thought, throw threw thrown,
    try tried tries, use used using, win won, write wrote written
"""
_BASE_FORMS = {
    form: forms[0] for forms in map(str.split, _IRREGULAR_FORMS.split(",")) for form in forms[1:]
}


@lru_cache(maxsize=16_384)
def stem(word: str) -> str:
    """What the forms of a lower-case, unaccented word have in common."""
    if not word.isalpha():
        return word
    if word.isascii():
        return _latin_stem(_BASE_FORMS.get(word, word))
    return _russian_stem(word) if "а" <= word[-1] <= "я" else word


def _latin_stem(word: str) -> str:
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-2] if word.endswith("xes") else word[:-1]
    if not word.endswith("eed"):
        word = _without_verb_ending(word)
    for endings in _LATIN_PASSES:
        word = _without(word, endings, _SHORTEST_STEM)
    # "committed" has doubled a letter that "commit" has once.
    if len(word) > _SHORTEST_STEM and word[-1] == word[-2]:
        word = word[:-1]
    return word[:-1] + "i" if word.endswith("y") and _VOWELS.isdisjoint(word[-2:-1]) else word


def _without_verb_ending(word: str) -> str:
    root = _without(word, ("ing", "ed"), 3)
    if root == word or _VOWELS.isdisjoint(root):
        return word
    if root[-1] == root[-2] and root[-1] not in "lsfz" and len(root) > 3:
        return root[:-1]
    # A short root has lost an "e" that tells it from another word: "cared" is not "car".
    lost_e = len(root) == 3 and root[1] in _VOWELS and root[2] not in "aeiowxy"
    return root + "e" if lost_e and root[0] not in _VOWELS else root


def _russian_stem(word: str) -> str:
    for endings in _RUSSIAN_PASSES:
        word = _without(word, endings, 3)
    return word[:3] + word[3:].rstrip(_RUSSIAN_LAST_LETTERS)


def _without(word: str, endings: tuple[str, ...], shortest: int) -> str:
    if word.endswith(endings):
        for ending in endings:
            if word.endswith(ending) and len(word) - len(ending) >= shortest:
                return word[: -len(ending)]
    return word
