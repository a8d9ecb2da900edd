"""Tells an answer from a near miss: an entry on the question's subject, without what was asked.

"Which font do invoices use?" is close to anything about invoices, and so is a paraphrase that an
entry does answer. But the other words of a paraphrase bring it closer, and "font" does not.
"""

import re
from collections.abc import Callable, Set
from operator import mul
from typing import NamedTuple

from carryover.search.evidence import Evidence
from carryover.search.question import Question
from carryover.search.stop_words import EVERYDAY_WORDS
from carryover.search.text import Word

# What sort of answer is wanted. The answer has "RabbitMQ" or "4 MB" in the place of these.
_SORT_WORDS = """
    approach big command convention deadline format framework kind large largest library limit
    maximum method minimum mode name policy procedure process provider rule rules schedule service
    setting settings size smallest sort threshold tool type value vendor
"""
_GENERAL = EVERYDAY_WORDS.union(_SORT_WORDS.split())
_NUMBER = r"(?<![a-z])\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twice|once|half)\b"
_SPAN = (
    r"\d ?(?:ms|s|m|h|d)\b|\d:\d\d|\b(?:every|each|daily|annually|until|forever|never)\b"
    r"|\b(?:(?:milli)?sec|min|hour|[a-z]*day|week|month|year|quarter|night)"
)
# How a question begins, and what its answer must have.
_AMOUNTS = (
    (r"how (?:long|often)\b", _SPAN),
    (r"how (?:many|much|big|large)\b|wh\w+ (?:\w+ )?(?:version|port|percentage)\b", _NUMBER),
)
_QUESTION = r"[?？]$|^(?:wh(?:at|ich|o|ere|en)|how)\b"
# A question of this many words is half brief.
_BRIEF_WORDS = 8
_FAR_BEHIND = 3
# The cosine of a near miss. It stands in for its words' where a model has no vectors for them.
_USUAL_NEAR_MISS = 0.37


class Signs(NamedTuple):
    """What speaks for an answer, or against one."""

    # It has a word of the question that isn't a general one.
    names_subject: float
    # By how much one word that it has is closer to it than the whole question is.
    subject_alone: float
    # The share of the words that it has, the general ones aside.
    coverage: float
    lacks_name: float
    lacks_amount: float
    # Its score's distance from that of a better row, which is no answer either.
    behind: float
    # In a brief question every word counts, so the one that is lacking is what was asked.
    is_brief: float
    is_question: float
    # A task, or a "why", is served by anything that bears on it.
    is_open: float


# Logistic, fitted to model-written questions and near misses on three code bases, and to LoCoMo's.
_BIAS = 10.45
_WEIGHTS = Signs(
    names_subject=-2.7,
    subject_alone=-14.3,
    coverage=1.9,
    lacks_name=-1.1,
    lacks_amount=-4.2,
    behind=-1.2,
    is_brief=-8.2,
    is_question=-1.6,
    is_open=1.9,
)


def odds_of_an_answer(signs: Signs) -> float:
    """In log odds, for an entry that bears on the question."""
    return _BIAS + float(sum(map(mul, _WEIGHTS, signs)))


class Asked:
    """What a question asks of an entry."""

    def __init__(self, question: Question) -> None:
        text, lower = question.text, question.text.strip().lower()
        # In German, and in a heading, a capital letter makes no name.
        shows_names = question.in_english and not text.istitle() and not text.isupper()
        names = re.findall(r"(?<=[^.?!:\s] )[A-Z][\w-]+", text) if shows_names else ()
        # Each word, its weight unless it is a general one, and whether it is a name.
        self._words = [
            (w, 0 if w.written.lower() in _GENERAL else question.weight([w]), w.written in names)
            for w in question.subject
        ]
        self.names_a_stranger = any(
            is_name and not _has(question.worth.keys(), word) for word, _, is_name in self._words
        )
        self._amount = next((answer for start, answer in _AMOUNTS if re.match(start, lower)), None)
        has_statement = bool(re.search(r"[.!](?:\s|$)", lower))
        self._manner = (
            1 / (1 + (len(question.words) / _BRIEF_WORDS) ** 4),
            not has_statement and bool(re.search(_QUESTION, lower)),
            has_statement or lower.startswith("why"),
        )

    def signs(self, evidence: Evidence, as_usual: Callable[[float], float], behind: float) -> Signs:
        """`as_usual` turns this model's cosines into the default model's."""
        cosine, cosines = evidence.cosine or 0, []
        held = lacking = 0.0
        lacks_name = False
        for word, weight, is_name in self._words:
            if _has(evidence.terms, word):
                held += weight
                cosines.append(evidence.by_word.get(word.whole, cosine))
            else:
                lacking += weight
                lacks_name |= is_name
        if evidence.by_word:
            subject_alone = as_usual(max(cosines, default=cosine)) - as_usual(cosine)
        else:
            subject_alone = (_USUAL_NEAR_MISS - as_usual(cosine)) / 2
        return Signs(
            held > 0,
            subject_alone,
            held / (held + lacking) if lacking else 1,
            lacks_name,
            bool(self._amount and not re.search(self._amount, evidence.passage.lower())),
            min(behind, _FAR_BEHIND),
            *self._manner,
        )


def _has(terms: Set[str], word: Word) -> bool:
    return word.whole in terms or not terms.isdisjoint(word.parts)
