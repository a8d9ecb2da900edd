"""How likely an entry is to answer a question, on one scale for every model and for keywords.

The curves are logistic, fitted to the coding set's questions against its near misses and unrelated
prompts. `python -m benchmarks.quality` shows how they do.
"""

import math
from typing import NamedTuple

from carryover.search.evidence import Evidence
from carryover.search.models import Embedder, Models
from carryover.search.models.catalog import E5, MINILM, MULTILINGUAL

# Past this many rare words, more say only that the question is long.
_MOST_RARE_WORDS = 3
_KEYWORD_BIAS, _KEYWORD_COVERAGE, _KEYWORD_RARE_WORDS = -5.0, 4.8, 3.0
# What the words add to a model's log odds: in general, and for a question after one particular.
_COVERAGE, _RARE_WORDS, _PARTICULAR_COVERAGE = 2.0, 1.0, 6.0


class Calibration(NamedTuple):
    """What one embedding model's cosines mean."""

    # The cosine at which an entry with no word of the question is as likely right as not.
    even_at: float
    # Log odds for each unit of cosine.
    slope: float
    # How much more it takes, in log odds, to give one particular than to be on the subject.
    particular: float
    english_only: bool = False
    # How much lower the cosine may be where question and entry are in different languages.
    translation: float = 0.0

    def across_languages(self) -> "Calibration":
        return self._replace(even_at=self.even_at - self.translation)


_MEASURED = {
    MINILM.name: Calibration(0.355, 17.5, 3.75, english_only=True),
    MULTILINGUAL.name: Calibration(0.46, 14.0, 2.0, translation=0.06),
    E5.name: Calibration(0.838, 60.0, 2.5, english_only=True),
}


def calibration_of(models: Models, embedder: Embedder) -> Calibration:
    """A model that wasn't measured gets MiniLM's curve, fitted into the cosines that it uses."""
    spec = models.choice.embedder
    if spec and spec.name in _MEASURED:
        return _MEASURED[spec.name]
    from carryover.search.meaning import cosine_of_unrelated

    usual, floor = _MEASURED[MINILM.name], min(cosine_of_unrelated(embedder), 0.95)
    even_at = floor + usual.even_at * (1 - floor)
    return Calibration(even_at, usual.slope / (1 - floor), usual.particular)


def confidence(evidence: Evidence, calibration: Calibration | None) -> float:
    """From 0 to 1. Without a calibration or a cosine it goes by the words alone."""
    rare_words = min(evidence.rare_words, _MOST_RARE_WORDS)
    odds = _KEYWORD_BIAS + _KEYWORD_COVERAGE * evidence.coverage + _KEYWORD_RARE_WORDS * rare_words
    if calibration and evidence.cosine is not None:
        by_meaning = calibration.slope * (evidence.cosine - calibration.even_at)
        by_both = by_meaning + _COVERAGE * evidence.coverage + _RARE_WORDS * rare_words
        if evidence.asks_a_particular and evidence.coverage:
            # Naming the subject is enough to be close in meaning: "Which font do invoices use?"
            # is close to anything about invoices.
            doubt = calibration.particular - _PARTICULAR_COVERAGE * evidence.coverage
            by_both = min(by_both, by_meaning - doubt)
        # An error code means nothing to a model, and an entry that has every word needs none.
        odds = max(odds, by_both) if math.isclose(evidence.coverage, 1) else by_both
    return (1 + math.tanh(odds / 2)) / 2
