"""How likely an entry is to answer a question, on one scale for every model and for keywords.

The curves are logistic, fitted to the coding set's questions against its unrelated prompts.
`python -m benchmarks.quality` shows how they do.
"""

import math
from typing import NamedTuple

from carryover.search.evidence import Evidence
from carryover.search.models import Embedder, Models
from carryover.search.models.catalog import E5, MINILM, MULTILINGUAL

STRONG = 0.5

# Past this many rare words, more say only that the question is long.
_MOST_RARE_WORDS = 3
_KEYWORD_BIAS, _KEYWORD_COVERAGE, _KEYWORD_RARE_WORDS = -5.4, 4.8, 3.0


class Calibration(NamedTuple):
    """What one embedding model's cosines mean."""

    # The cosine at which an entry with no word of the question is as likely right as not.
    even_at: float
    # Log odds for each unit of cosine, and for each rare word in common.
    slope: float
    rare_words: float = 1.1
    english_only: bool = False


_MEASURED = {
    MINILM.name: Calibration(0.34, 17.5, english_only=True),
    MULTILINGUAL.name: Calibration(0.45, 14.0),
    E5.name: Calibration(0.82, 60.0, english_only=True),
}


def calibration_of(models: Models, embedder: Embedder) -> Calibration:
    """A model that wasn't measured gets MiniLM's curve, fitted into the cosines that it uses."""
    spec = models.choice.embedder
    if spec and spec.name in _MEASURED:
        return _MEASURED[spec.name]
    from carryover.search.meaning import cosine_of_unrelated

    usual, floor = _MEASURED[MINILM.name], min(cosine_of_unrelated(embedder), 0.95)
    return Calibration(floor + usual.even_at * (1 - floor), usual.slope / (1 - floor))


def confidence(evidence: Evidence, calibration: Calibration | None) -> float:
    """From 0 to 1. Without a calibration or a cosine it goes by the words alone."""
    rare_words = min(evidence.rare_words, _MOST_RARE_WORDS)
    odds = _KEYWORD_BIAS + _KEYWORD_COVERAGE * evidence.coverage + _KEYWORD_RARE_WORDS * rare_words
    if calibration and evidence.cosine is not None:
        by_meaning = calibration.slope * (evidence.cosine - calibration.even_at)
        by_both = by_meaning + calibration.rare_words * rare_words
        # An error code means nothing to a model, and an entry that has every word needs none.
        odds = max(odds, by_both) if math.isclose(evidence.coverage, 1) else by_both
    return (1 + math.tanh(odds / 2)) / 2
