"""Other memory systems' words for Carryover's, shared by their tool sets and their importers."""

import re
import unicodedata
from hashlib import sha1

from carryover.model.records import Kind

CRYSTAL_KINDS: dict[str, Kind] = {
    "decision": "decision", "goal": "goal", "rule": "constraint", "lesson": "pattern",
    "skill": "pattern", "workflow": "pattern", "person": "fact", "event": "fact", "fact": "fact",
    "conversation": "fact",
}  # fmt: skip
EXOVAULT_KINDS: dict[str, Kind] = {
    "fact": "fact", "skill": "pattern", "preference": "preference", "constraint": "constraint",
    "task": "goal", "episodic": "episode", "correction": "error",
}  # fmt: skip
TMEM_PRIORITY_STEP = 20


def rating_of(fraction: float) -> int:
    """A value from 0 to 1 as one from 1 to 5."""
    return round(1 + 4 * min(max(fraction, 0.0), 1.0))


def importance_of(priority: float) -> int:
    """tmem's priority as a value from 1 to 5. Its -1 marks a rule that must always be followed."""
    return 5 if priority < 0 else min(max(int(priority / TMEM_PRIORITY_STEP + 0.5), 1), 5)


def tmem_slug(name: str) -> str:
    """As tmem names a scene's file: punctuation is dropped, so that "CI/CD" is `cicd`."""
    return "-".join(re.findall(r"[^\W_]+", re.sub(r"[^\w\s-]", "", name.casefold()))) or name


def crbro_id(text: str, *, tidied: bool = False) -> str:
    """crbro hashes a fact's text as it stands, and any other entry's tidied."""
    text = " ".join(unicodedata.normalize("NFC", text).split()) if tidied else text
    return sha1(text.encode(errors="replace"), usedforsecurity=False).hexdigest()[:12]


def fraction_of(rating: int) -> float:
    return (rating - 1) / 4
