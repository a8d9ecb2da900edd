"""Fails if recall gets worse on the coding set.

The floors are two questions or so below what is measured, since quantised models round differently
on other processors.
"""

import pytest

from benchmarks import corpora, quality


@pytest.fixture
def coding_store(any_mode, memory, fill):
    corpus = corpora.coding()
    fill(memory, corpus.rows)
    return quality.Store(memory, corpus)


def test_the_coding_set_is_answered_and_other_prompts_are_not(coding_store):
    keywords = coding_store.ask("postgres", "fast").get("mode") == "keyword"
    found = quality.hit_rates(coding_store, coding_store.corpus.questions, "fast")
    silent = quality.silence(coding_store, "fast")
    assert found["at1"] >= (0.62 if keywords else 0.73)
    assert found["at5"] >= (0.72 if keywords else 0.93)
    assert found["no_answer"] <= (0.36 if keywords else 0.13)
    assert silent["unanswerable"] >= (0.57 if keywords else 0.67)
    assert silent["unrelated"] >= 0.92
    assert silent["chatter"] >= 0.92
