"""How surely an entry bears on a question, and how surely it answers it.

Both are on one scale for every model and for keywords. The curves are logistic, fitted to the
coding sets' questions against their near misses and unrelated prompts.
`python -m benchmarks.quality` shows how they do.
"""

import math
from typing import NamedTuple

from carryover.search.evidence import Evidence
from carryover.search.models import Embedder, Models
from carryover.search.models.catalog import E5, MINILM, MULTILINGUAL, PARAPHRASE
from carryover.search.question import Question

# Past this many rare words, more say only that the question is long.
_MOST_RARE_WORDS = 3
_KEYWORD_BIAS, _KEYWORD_COVERAGE, _KEYWORD_RARE_WORDS = -5.0, 4.8, 3.0
# What the words add to a model's log odds that an entry bears on the question.
_COVERAGE, _RARE_WORDS = 2.0, 0.5
# The log odds that an entry with only some of the question's words is more than a near miss, and
# what is taken from them if the question is brief, or after one particular.
_ANSWER_BIAS, _ANSWER_MEANING, _ANSWER_COVERAGE = 2.2, 0.4, 10.0
_IF_BRIEF, _IF_PARTICULAR = 6.0, 3.5
# A question of this many words is half brief.
_BRIEF_WORDS = 5.5


class Calibration(NamedTuple):
    """What one embedding model's cosines mean."""

    # The cosine at which an entry with no word of the question is as likely right as not.
    even_at: float
    # Log odds for each unit of cosine.
    slope: float
    english_only: bool = False
    # How much lower the cosine may be where question and entry are in different languages.
    translation: float = 0.0

    def as_usual(self, cosine: float) -> float:
        """The cosine that means the same from the default model."""
        usual = _MEASURED[MINILM.name]
        return usual.even_at + (cosine - self.even_at) * self.slope / usual.slope

    def across_languages(self) -> "Calibration":
        return self._replace(even_at=self.even_at - self.translation)


_MEASURED = {
    MINILM.name: Calibration(0.325, 20.0, english_only=True),
    MULTILINGUAL.name: Calibration(0.657, 48.0),
    PARAPHRASE.name: Calibration(0.423, 16.0, translation=0.06),
    E5.name: Calibration(0.83, 68.5, english_only=True),
}


def calibration_of(models: Models, embedder: Embedder) -> Calibration:
    """A model that wasn't measured gets MiniLM's curve, fitted into the cosines that it uses."""
    spec = models.choice.embedder
    if spec and spec.name in _MEASURED:
        return _MEASURED[spec.name]
    from carryover.search.meaning import cosine_of_unrelated

    usual, floor = _MEASURED[MINILM.name], min(cosine_of_unrelated(embedder), 0.95)
    even_at = floor + usual.even_at * (1 - floor)
    return Calibration(even_at, usual.slope / (1 - floor))


class Sureness(NamedTuple):
    """Each from 0 to 1."""

    bears: float
    answers: float


def sureness(question: Question, evidence: Evidence, calibration: Calibration | None) -> Sureness:
    """Without a calibration or a cosine it goes by the words alone."""
    coverage, rare_words = evidence.coverage, min(evidence.rare_words, _MOST_RARE_WORDS)
    by_words = _KEYWORD_BIAS + _KEYWORD_COVERAGE * coverage + _KEYWORD_RARE_WORDS * rare_words
    if not calibration or evidence.cosine is None:
        return Sureness(_chance(by_words), _chance(by_words))
    by_meaning = calibration.slope * (evidence.cosine - calibration.even_at)
    bears = answers = by_meaning + _COVERAGE * coverage + _RARE_WORDS * rare_words
    if math.isclose(coverage, 1):
        # An error code means nothing to a model, and an entry that has every word needs none.
        bears = answers = max(bears, by_words)
    elif coverage:
        answers = min(bears, _against_a_near_miss(question, coverage, by_meaning))
    return Sureness(_chance(bears), _chance(answers))


def _against_a_near_miss(question: Question, coverage: float, by_meaning: float) -> float:
    """Naming the subject is enough to be close: "invoice font" is, to anything about invoices.

    In a brief question every word counts, so the one that the entry lacks is what was asked.
    """
    briefness = 1 / (1 + (len(question.words) / _BRIEF_WORDS) ** 4)
    doubt = _IF_BRIEF * briefness + _IF_PARTICULAR * question.asks_a_particular
    return _ANSWER_BIAS + _ANSWER_MEANING * by_meaning + _ANSWER_COVERAGE * coverage - doubt


def _chance(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2
