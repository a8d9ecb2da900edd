"""How a topic's name becomes a neuron's type and id, and which names count as the same."""

import re
import unicodedata
from typing import Literal

NeuronType = Literal["project", "tech", "lang", "person", "domain", "process", "protocol"]

# The first type with a word of the name wins.
_CUES: dict[NeuronType, str] = {
    "protocol": "protocol protocols protocolo",
    "process": "process proceso workflow workflows pipeline procedure runbook deploy deployment "
    "methodology lessons",
    "lang": "python javascript typescript java kotlin swift rust golang ruby php sql bash dart "
    "html css csharp cplusplus",
    "tech": "docker kubernetes terraform git github npm node nodejs react vue angular nextjs "
    "django flask rails flutter wordpress postgres postgresql mysql sqlite redis mongodb kafka "
    "nginx linux aws azure gcp firebase supabase vercel stripe mcp",
}
_ACCENTS = re.compile("[\u0300-\u036f]")
# Letters of other scripts stay, or all their names would share one id.
_SEPARATORS = re.compile(r"[\s\x00-/:-@\[-`{-\xbf\u2010-\u2027]+")
_SAME_NAME = 0.85


def slug(name: str) -> str:
    spelled = name.casefold().replace("++", "plusplus").replace("c#", "csharp")
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", spelled))
    return unicodedata.normalize("NFC", _SEPARATORS.sub("_", plain)).strip("_") or spelled


def guessed_type(name: str) -> NeuronType:
    words = set(slug(name).split("_"))
    return next((type_ for type_, cues in _CUES.items() if words & set(cues.split())), "project")


def likeness(one: str, other: str) -> float:
    """From 0 to 1 for two slugs: zero unless they are near enough to be one name misspelt."""
    if re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return 0.0
    ours, theirs = _pairs(one), _pairs(other)
    shared = 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)
    return shared if shared >= _SAME_NAME else 0.0


def _pairs(text: str) -> set[str]:
    return {text[start : start + 2] for start in range(len(text) - 1)}
