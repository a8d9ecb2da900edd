"""Fits the weights of `search/near_misses.py` to the code bases that are tuned on."""

import math
from collections.abc import Iterator, Sequence
from unittest.mock import patch

import numpy as np

from benchmarks import corpora, quality
from carryover.search.near_misses import Signs

_STEPS, _RATE, _PENALTY = 30, 0.5, 0.01
# A false `no_answer` makes the user say it again, and a false match only has to be read.
_ANSWER_WEIGHT = 1.15


def examples() -> Iterator[tuple[list[Signs], bool]]:
    """The signs of each reply's rows, if its `no_answer` hangs on them, and whether it has one."""
    unanswerable = corpora.unanswerable()
    first = corpora.coding()
    first = first._replace(questions=[*first.questions, *corpora.more_questions()])
    others = [*map(corpora.coding, ("coding_second", "coding_third")), *corpora.plain(tuned=True)]
    sets = [(first, [*unanswerable["unanswerable"], *unanswerable["near"]])]
    for corpus, misses in [*sets, *((one, corpora.near_misses(one.name)) for one in others)]:
        asked = [(question.text, True) for question in corpus.questions]
        with quality.stored(corpus, "default") as store:
            for text, has_answer in [*asked, *((miss, False) for miss in misses)]:
                judge = "carryover.search.confidence.odds_of_an_answer"
                with patch(judge, return_value=-math.inf) as judged:
                    reply = store.ask(text)
                if judged.called and reply.get("no_answer"):
                    yield [call.args[0] for call in judged.call_args_list], has_answer


def fit(replies: Sequence[tuple[list[Signs], bool]]) -> np.ndarray:
    """The bias and the weights, by Newton's method. A reply is as sure as its surest row."""
    rows = [np.array([(1, *one) for one in signs], float) for signs, _ in replies]
    wanted = np.array([has_answer for _, has_answer in replies])
    worth = np.where(wanted, _ANSWER_WEIGHT, 1)
    weights = np.zeros(rows[0].shape[1])
    for _ in range(_STEPS):
        surest = np.array([each[np.argmax(each @ weights)] for each in rows])
        chance = 1 / (1 + np.exp(-surest @ weights))
        slope = surest.T @ (worth * (chance - wanted)) + _PENALTY * weights
        curve = (surest.T * worth * chance * (1 - chance)) @ surest
        weights -= _RATE * np.linalg.solve(curve + _PENALTY * np.eye(len(weights)), slope)
    return weights


if __name__ == "__main__":
    bias, *others = fit(list(examples())).round(2).tolist()
    print(f"_BIAS = {bias}\n_WEIGHTS = {Signs(*others)}")
