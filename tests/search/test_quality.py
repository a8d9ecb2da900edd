"""Fails if recall gets worse on the coding set, saved through `learn` as a user's memories are.

The floors are two questions or so below what is measured, since quantised models round differently
on other processors.
"""

import pytest

from benchmarks import corpora, quality


@pytest.fixture
def learned(open_memory):
    def store(corpus=None, **settings):
        memory, corpus = open_memory(**settings), corpus or corpora.coding()
        memory.admin.fetch_models()
        for row in corpus.rows:
            memory.learn(**row)
        return quality.Store(memory, corpus)

    return store


def test_the_coding_set_is_answered_and_other_prompts_are_not(any_mode, learned):
    store = learned()
    keywords = store.ask("postgres").get("mode") == "keyword"
    found = quality.hit_rates(store, store.corpus.questions)
    silent = quality.silence(store, corpora.unanswerable())
    assert found["at1"] >= (0.6 if keywords else 0.75)
    assert found["at5"] >= (0.72 if keywords else 0.93)
    assert found["no_answer"] <= (0.36 if keywords else 0.1)
    assert silent["unanswerable"] >= (0.57 if keywords else 0.75)
    assert silent["near"] >= (0.5 if keywords else 0.65)
    assert silent["unrelated"] >= 0.92
    assert silent["chatter"] >= 0.92


def test_plain_questions_are_seldom_told_that_there_is_no_answer(real_models, learned):
    store = learned(corpus := corpora.coding("plain/vets"))
    assert quality.hit_rates(store, corpus.questions)["no_answer"] <= 0.17
    assert quality.silence(store, {"near": corpora.near_misses(corpus.name)})["near"] >= 0.6


def test_tags_find_what_other_words_ask_for(real_models, learned):
    store = learned(corpora.tagged())
    found = quality.hit_rates(store, store.corpus.questions)
    assert found["at1"] >= 0.89
    assert found["at5"] >= 0.97


def test_questions_in_other_languages_are_answered_by_the_multilingual_model(real_models, learned):
    found = quality.hit_rates(learned(models="multilingual"), corpora.foreign_questions())
    assert found["at5"] >= 0.85
    assert found["no_answer"] <= 0.17
