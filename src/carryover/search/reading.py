"""Reads the shortlisted entries: which passage answers, with which words, and how surely.

Confidence is on one scale for every model and for keywords. Its curves are logistic, fitted to the
coding set's questions against its near misses and unrelated prompts. `python -m benchmarks.quality`
shows how they do.
"""

import math
from typing import NamedTuple

from carryover.model.records import Entry
from carryover.search.evidence import Candidate, Evidence
from carryover.search.models import Embedder, Models
from carryover.search.models.catalog import E5, MINILM, MULTILINGUAL
from carryover.search.passages import passages_of, start_of
from carryover.search.question import Question
from carryover.search.ranking import Ranking
from carryover.search.stop_words import is_empty_talk
from carryover.search.text import Word, index_terms

# Past this many rare words, more say only that the question is long.
_MOST_RARE_WORDS = 3
_KEYWORD_BIAS, _KEYWORD_COVERAGE, _KEYWORD_RARE_WORDS = -5.0, 4.8, 3.0
# What the words add to a model's log odds: in general, and for a question after one particular.
_COVERAGE, _RARE_WORDS, _PARTICULAR_COVERAGE = 2.0, 1.0, 6.0


class Reading(NamedTuple):
    entry: Entry
    question: Question
    passage: str
    start: int
    score: float
    evidence: Evidence


def read(entry: Entry, candidate: Candidate, ranking: Ranking) -> Reading:
    question = ranking.question
    number, passage, terms = _best_passage(entry, candidate, ranking)
    # Only the words that stand together in the passage count.
    by_words = ranking.keyword_score(candidate.text, question.shared_with(terms))
    score = candidate.score - candidate.keyword_score + by_words

    if candidate.by_author:
        terms.update(index_terms(entry.by or ""))
    asked = question.subject if candidate.in_period else question.words
    evidence = _evidence(question, asked, terms, candidate)
    return Reading(entry, question, passage, start_of(entry, number), score, evidence)


def _evidence(
    question: Question, asked: list[Word], terms: set[str], candidate: Candidate
) -> Evidence:
    cosine = candidate.closeness.cosine if candidate.closeness else None
    if all(is_empty_talk(word.written) for word in asked):
        # "What happened yesterday?" asks only for a day, and "ok, continue" for nothing.
        return Evidence(float(candidate.in_period), float(candidate.in_period), cosine)
    held = question.weight_held(asked, terms)
    coverage = held / question.weight(asked)
    return Evidence(coverage, held / question.rarest, cosine, question.asks_a_particular)


def _best_passage(
    entry: Entry, candidate: Candidate, ranking: Ranking
) -> tuple[int, str, set[str]]:
    """The passage closest in meaning, unless another has clearly more of the question's words."""
    question, passages = ranking.question, passages_of(entry)
    if len(passages) == 1 and (held := ranking.terms_held(candidate.text)) is not None:
        return 0, passages[0], held
    labels = index_terms(" ".join((candidate.topic_name or "", *entry.tags, *entry.entities)))
    closest = min(candidate.closeness.passage, len(passages) - 1) if candidate.closeness else 0
    worth_reading = range(len(passages)) if candidate.shared else [closest]
    terms = {place: {*index_terms(passages[place]), *labels} for place in worth_reading}

    def merit(place: int) -> float:
        head_start = 1.5 if candidate.closeness and place == closest else 1
        return head_start * question.weight_held(question.words, terms[place])

    best = max(terms, key=merit) if len(terms) > 1 else closest
    return best, passages[best], terms[best]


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

    def as_usual(self, cosine: float) -> float:
        """The cosine that means the same from the default model."""
        usual = _MEASURED[MINILM.name]
        return usual.even_at + (cosine - self.even_at) * self.slope / usual.slope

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
