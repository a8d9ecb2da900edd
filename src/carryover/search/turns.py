"""What a turn of a conversation takes from those around it, and how much it says itself."""

import math
import re
from collections.abc import Container, Mapping
from functools import lru_cache

from carryover.store.records.outlines import Outline
from carryover.text.periods import tells_time

# What the turns before and after count for, the nearest first, beside 1 for a turn's own.
_WORDS_BEFORE, _WORDS_AFTER = (0.75, 0.6), (0.5, 0.3)
_MEANING_BEFORE, _MEANING_AFTER = (0.4, 0.25), (0.5, 0.25)
# A short reply is about what was asked more than about anything in its own words.
_MEANING_OF_A_QUESTION = 1.2

_OF_THE_SPEAKER = r"\b(?:I|[Mm][ye]|[Ww]e|[Oo]ur)\b"
_NAME_OR_NUMBER = r"[a-z] [A-Z]\w|\d+"
_MOST_PARTICULARS = 4
# That of an ordinary turn, which is neither ahead of a memory nor behind it.
_USUAL_SUBSTANCE = 1


def is_talk(outline: Outline) -> bool:
    """Whether it is between people. With an agent, each turn is a whole request or report.

    There the turns around one, and the signs of substance, lead away from the one that is meant.
    """
    return outline.by not in ("user", "assistant")


def asks(text: str) -> bool:
    return "?" in text or "？" in text


def worth_reading(outline: Outline) -> tuple[int, ...]:
    """The turns around a good match that may gain by it."""
    if is_talk(outline):
        return (*outline.before[:1], *outline.after)
    return outline.after[:1] if asks(outline.opening) else ()


def lent(
    text: int, outline: Outline, held: Mapping[int, set[str]], worth: Mapping[str, float]
) -> float:
    """The worth of the question's terms that a turn lacks and those around it have."""
    shares = dict.fromkeys(held[text], 0.0)
    for others, of_each in ((outline.before, _WORDS_BEFORE), (outline.after, _WORDS_AFTER)):
        for other, share in zip(others, of_each, strict=False):
            for term in held[other]:
                shares.setdefault(term, share)
    return math.fsum([worth[term] * share for term, share in shares.items()])


def stretch(text: int, outline: Outline, asking: Container[int]) -> dict[int, float]:
    """A turn and those around it, each with its part in their meaning."""
    parts = dict(zip(outline.before, _MEANING_BEFORE, strict=False))
    parts.update(zip(outline.after, _MEANING_AFTER, strict=False))
    if outline.before and outline.before[0] in asking:
        parts[outline.before[0]] = _MEANING_OF_A_QUESTION
    return parts | {text: 1}


@lru_cache(maxsize=2048)
def substance(text: str) -> float:
    """A turn worth finding tells of its speaker, of a time, or of names, and doesn't only ask."""
    particulars = min(len(re.findall(_NAME_OR_NUMBER, text)), _MOST_PARTICULARS)
    told = bool(re.search(_OF_THE_SPEAKER, text)) + tells_time(text) + math.log1p(particulars)
    return told - asks(text.rstrip()[-1:]) - _USUAL_SUBSTANCE
