"""A question as vectors: one for the whole, and one for each of its words in it."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from carryover.search.models import Embedder
from carryover.search.question import Question
from carryover.search.text import fold

Floats = NDArray[np.float32]

# What a stop word or a marker counts for in a question's vector, beside 1 for the rarest word.
_FILLER_WEIGHT = 0.3
_pieces = re.compile(r"[^\W_]+").findall


class QuestionVectors(NamedTuple):
    rows: Floats
    # The words whose rows follow the first, and what each counts for.
    words: list[str]
    shares: Floats


def vectors_of(question: Question, embedder: Embedder, by_rarity: bool) -> QuestionVectors:
    """Rare words say most about which entry is meant, and a model can't know which are rare."""
    tokens, places = embedder.embed_tokens(question.text)
    by_piece = {p: word for word in question.words for p in _pieces(word.written.lower())}
    lines: dict[str, list[float]] = {}
    rarities: dict[str, float] = {}
    whole = [_FILLER_WEIGHT if by_rarity else 1] * len(places)
    for token, (start, end) in enumerate(places):
        if word := by_piece.get(fold(question.text[start:end]).lower()):
            if word.whole not in lines:
                lines[word.whole] = [0] * len(places)
                rarities[word.whole] = max(map(question.rarity.__getitem__, word.parts))
            lines[word.whole][token] = 1
            whole[token] = rarities[word.whole] / question.rarest if by_rarity else 1
    total = sum(rarities.values())
    shares = np.array([rarity / total for rarity in rarities.values()], np.float32)
    rows = unit(np.array([whole, *lines.values()], np.float32) @ tokens)
    return QuestionVectors(rows, list(lines), shares)


def unit(rows: Floats) -> Floats:
    squares: Floats = np.einsum("ij,ij->i", rows, rows)
    units: Floats = rows / np.sqrt(squares + 1e-24)[:, None]
    return units
