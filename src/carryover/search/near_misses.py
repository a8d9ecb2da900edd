"""Tells an answer from a near miss: an entry on the question's subject, without what was asked.

"Which font do invoices use?" is close to anything about invoices, and so is a paraphrase that an
entry does answer. But the other words of a paraphrase bring it closer, and "font" does not.
"""

import math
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
    algorithm approach big command convention deadline directory duration folder format framework
    frequency kind language large largest length library limit location max maximum method minimum
    mode name path period platform policy procedure process provider rule rules schedule service
    setting settings size smallest sort threshold tool type value vendor version
"""
# Verbs that only tie a subject to its answer, so that any of them may stand for another.
_LINKS = """
    allowed built choose chose chosen configured defined enabled found go goes handle handled
    handles hosted kept live lives located made maintain maintains managed manages ok okay own owns
    pick picked prefer preferred required responsible run runs saved set store stored support
    supported supports
"""
_GENERAL = EVERYDAY_WORDS.union(_SORT_WORDS.split(), _LINKS.split())
_NO_LIMIT = r"no (?:\w+ )*limit"
_AMOUNT = (
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty"
    rf"|dozen|hundred|thousand|million|twice|once|half|single|unlimited|any number|{_NO_LIMIT})"
)
_TIME = (
    r"\d ?(?:ms|s|m|h|d)\b|\d:\d\d|\b(?:every|each|daily|annually|until|forever|never|after|when)"
    r"|\b(?:(?:milli)?sec|min|hour|[a-z]*day|week|month|year|quarter|night|on demand|indefinite)"
)
_LENGTH = rf"\b(?:char|digit|letter|word|line|byte|[kmg]b\b|{_NO_LIMIT})"
# How a question begins, and what its answer must have.
_AMOUNTS = (
    (r"how often\b", _TIME),
    (r"how long\b", f"{_TIME}|{_LENGTH}"),
    (r"how (?:many|much|big|large)\b|wh\w+ (?:\w+ )?(?:version|port|percentage)\b", _AMOUNT),
)
_QUESTION = r"[?？]$|^(?:wh(?:at|ich|o|ere|en)|how)\b"
# A question of this many words is half brief.
_BRIEF_WORDS = 8
_FAR_BEHIND, _MOST_LACKED = 3, 3
# Where a model has no vectors for single words: the cosine of a near miss, and the share of a
# question's cosine that one of the words which an entry lacks has.
_USUAL_NEAR_MISS, _USUAL_SHARE = 0.37, 0.55


class Signs(NamedTuple):
    """What speaks for an answer, or against one. General words aren't counted as had or lacked."""

    names_subject: float
    # By how much one word that it has is closer to it than the whole question is.
    subject_alone: float
    # Whether it lacks any, and how many.
    lacks_word: float
    words_lacked: float
    # How close the words that it lacks are to it, as those of a paraphrase are.
    lacking_closeness: float
    lacks_name: float
    # "How long" or "how many", and whether it then has no such thing.
    asks_amount: float
    lacks_amount: float
    # Its score's distance from that of a better row, which is no answer either.
    behind: float
    # In a brief question every word counts, so the one that is lacking is what was asked.
    is_brief: float
    question_length: float
    is_question: float
    # A task is served by anything that bears on it.
    is_task: float


# Logistic. `python -m benchmarks.fit_near_misses` prints them.
_BIAS = 10.82
_WEIGHTS = Signs(
    names_subject=-2.35,
    subject_alone=-7.93,
    lacks_word=-0.33,
    words_lacked=-0.57,
    lacking_closeness=6.36,
    lacks_name=-2.04,
    asks_amount=-0.8,
    lacks_amount=-2.38,
    behind=-2.44,
    is_brief=-7.48,
    question_length=-1.08,
    is_question=-0.46,
    is_task=6.38,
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
        names = re.findall(r"(?<=[^.?!:\s] )(?!OK\b)[A-Z][\w-]+", text) if shows_names else ()
        # Each word, whether it is more than a general one, and whether it is a name.
        self._words = [
            (w, w.written.lower() not in _GENERAL, w.written in names) for w in question.subject
        ]
        self.names_a_stranger = any(
            is_name and not _has(question.worth.keys(), word) for word, _, is_name in self._words
        )
        self._amount = next((answer for start, answer in _AMOUNTS if re.match(start, lower)), None)
        has_statement = bool(re.search(r"[.!](?:\s|$)", lower))
        self._manner = (
            1 / (1 + (len(question.words) / _BRIEF_WORDS) ** 4),
            math.log(min(max(len(question.words), 1), 2 * _BRIEF_WORDS)),
            not has_statement and bool(re.search(_QUESTION, lower)),
            has_statement,
        )

    def signs(self, evidence: Evidence, as_usual: Callable[[float], float], behind: float) -> Signs:
        """`as_usual` turns this model's cosines into the default model's."""
        whole, held, lacking = as_usual(evidence.cosine or 0), list[float](), list[float]()
        names_subject, lacks_name, lacked = False, False, 0
        for word, is_telling, is_name in self._words:
            own = evidence.by_word.get(word.whole)
            if _has(evidence.terms, word):
                names_subject |= is_telling
                held.append((whole + _USUAL_NEAR_MISS) / 2 if own is None else as_usual(own))
            else:
                lacked, lacks_name = lacked + is_telling, lacks_name or is_name
                lacking.append(_USUAL_SHARE * whole if own is None else as_usual(own))
        return Signs(
            names_subject,
            max(held, default=whole) - whole,
            lacked > 0,
            min(lacked, _MOST_LACKED),
            sum(lacking) / len(lacking) if lacking else whole,
            lacks_name,
            bool(self._amount),
            bool(self._amount and not re.search(self._amount, evidence.passage.lower())),
            min(behind, _FAR_BEHIND),
            *self._manner,
        )


def _has(terms: Set[str], word: Word) -> bool:
    return word.whole in terms or not terms.isdisjoint(word.parts)
