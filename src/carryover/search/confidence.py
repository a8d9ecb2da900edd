"""How surely an entry bears on a question, and how surely it answers it.

Both are on one scale for every model and for keywords. The curves are logistic, fitted to the
coding sets' questions against unrelated prompts. `near_misses` tells the second from the first.
`python -m benchmarks.quality` shows how they do.
"""

import math
from typing import NamedTuple

from carryover.search.evidence import Evidence
from carryover.search.models import Embedder, Models
from carryover.search.models.catalog import E5, MINILM, MULTILINGUAL, PARAPHRASE
from carryover.search.near_misses import Asked, odds_of_an_answer
from carryover.search.question import Question, is_english

# Past this many rare words, more say only that the question is long.
_MOST_RARE_WORDS = 3
_KEYWORD_BIAS, _KEYWORD_COVERAGE, _KEYWORD_RARE_WORDS = -5.0, 4.8, 3.0
# What the words add to a model's log odds that an entry bears on the question.
_COVERAGE, _RARE_WORDS = 2.0, 0.5
# Added if the store knows every name in the question, and taken off if not: "in Rust".
_NAMES = 0.5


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
    MULTILINGUAL.name: Calibration(0.66, 48.0),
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
    # Each from 0 to 1.
    bears: float
    answers: float
    # The cosine as the default model would give it.
    similarity: float | None = None


class Judge:
    """Of one question's rows. Without a calibration or a cosine it goes by the words alone."""

    def __init__(self, question: Question, calibration: Calibration | None) -> None:
        self._in_english, self._calibration = question.in_english, calibration
        self._asked = calibration and Asked(question)

    def sureness(self, evidence: Evidence, behind: float) -> Sureness:
        """`behind` is how far the row's score is below that of one which is no answer."""
        coverage, rare_words = evidence.coverage, min(evidence.rare_words, _MOST_RARE_WORDS)
        by_words = _KEYWORD_BIAS + _KEYWORD_COVERAGE * coverage + _KEYWORD_RARE_WORDS * rare_words
        calibration, asked, in_english = self._calibration, self._asked, self._in_english
        if not calibration or not asked or evidence.cosine is None:
            return Sureness(_chance(by_words), _chance(by_words))
        is_translated = not calibration.english_only and in_english != is_english(evidence.passage)
        if is_translated:
            calibration = calibration.across_languages()
        bears = calibration.slope * (evidence.cosine - calibration.even_at)
        bears += _COVERAGE * coverage + _RARE_WORDS * rare_words
        if math.isclose(coverage, 1):
            # An error code means nothing to a model, and an entry that has every word needs none.
            bears = answers = max(bears, by_words)
        else:
            bears = answers = bears + (-_NAMES if asked.names_a_stranger else _NAMES)
            # Between two languages, the words that an entry lacks show nothing.
            if answers > 0 and not is_translated:
                signs = asked.signs(evidence, calibration.as_usual, behind)
                answers = min(bears, odds_of_an_answer(signs))
        return Sureness(_chance(bears), _chance(answers), calibration.as_usual(evidence.cosine))


def _chance(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2
