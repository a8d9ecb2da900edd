"""Reads the shortlisted entries: which passage answers, and with which words."""

from typing import NamedTuple

from carryover.model.records import Entry
from carryover.search.evidence import Candidate, Evidence
from carryover.search.passages import passages_of, start_of
from carryover.search.question import Question
from carryover.search.ranking import Ranking
from carryover.search.stop_words import is_empty_talk
from carryover.search.text import Word, index_terms, terms_among

_HEAD_START = 1.5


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
    evidence = _evidence(question, asked, terms, candidate, passage)
    return Reading(entry, question, passage, start_of(entry, number), score, evidence)


def _evidence(
    question: Question, asked: list[Word], terms: set[str], candidate: Candidate, passage: str
) -> Evidence:
    cosine, _, by_word = candidate.closeness or (None, 0, {})
    if all(is_empty_talk(word.written) for word in asked):
        # "What happened yesterday?" asks only for a day, and "ok, continue" for nothing.
        coverage = rare_words = float(candidate.in_period)
    else:
        held = question.weight_held(asked, terms)
        coverage, rare_words = held / question.weight(asked), held / question.rarest
    return Evidence(coverage, rare_words, cosine, by_word, passage, terms)


def _best_passage(
    entry: Entry, candidate: Candidate, ranking: Ranking
) -> tuple[int, str, set[str]]:
    """The passage closest in meaning, unless another has clearly more of the question's words."""
    question, passages = ranking.question, passages_of(entry)
    closest = min(candidate.closeness.passage, len(passages) - 1) if candidate.closeness else 0
    held = ranking.terms_held(candidate.text)
    if held is not None and (len(passages) == 1 or not held):
        return closest, passages[closest], held
    wanted = held or set(question.rarity)
    labels = " ".join((candidate.topic_name or "", *entry.tags, *entry.entities))
    everywhere, most = terms_among(labels, wanted), question.weight_held(question.words, wanted)
    best, best_terms, best_merit = closest, everywhere, -1.0
    for place in dict.fromkeys((closest, *range(len(passages)))):
        terms = everywhere | terms_among(passages[place], wanted)
        head_start = _HEAD_START if candidate.closeness and place == closest else 1
        if (merit := head_start * question.weight_held(question.words, terms)) > best_merit:
            best, best_terms, best_merit = place, terms, merit
        if best_merit >= most or not candidate.shared:
            break
    return best, passages[best], best_terms
