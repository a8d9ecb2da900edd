import random
from contextlib import suppress

import pytest

from carryover.model.filters import EntryFilter
from carryover.model.ids import new_id
from carryover.model.records import Entry

ALL = EntryFilter()
SIZE = 6000


@pytest.fixture(scope="module")
def crowded(open_shelf, tmp_path_factory):
    """More texts hold `every`, `even` or `odd` than an engine's own search will score."""
    shelf = open_shelf(tmp_path_factory.mktemp("large"))
    oldest = [
        "rare even odd",
        "rare filler filler",
        "even odd filler",
        {"content": "every filler filler", "channel": "narrow"},
    ]
    crowd = [f"every {('even', 'odd')[n % 2]} n{n}" for n in range(SIZE)]
    return shelf, shelf.add([*oldest, *crowd])


@pytest.fixture(scope="module", params=["default", "off"])
def large(request, crowded, open_shelf):
    """A process with a model searches in memory, and one without leaves it to the engine."""
    return open_shelf(crowded[0].home, models=request.param), crowded[1]


def search(large, words, where=ALL, limit=10):
    shelf, entries = large
    with shelf.read() as tx:
        return [entries[m.text].content for m in tx.keywords.search(words.split(), where, limit)]


def test_an_old_text_with_a_rare_word_beats_thousands_with_common_ones(large):
    found = search(large, "every even rare odd unknown")
    assert found[:2] == ["rare even odd", "rare filler filler"]
    assert len(set(found)) == 10


def test_an_old_text_that_joins_two_common_words_is_found(large):
    assert set(search(large, "even odd")[:2]) == {"rare even odd", "even odd filler"}


def test_a_common_word_alone_fills_the_limit(large):
    assert len(search(large, "every", limit=200)) == 200


def test_a_narrow_filter_applies_before_the_limit(large):
    assert search(large, "every even", EntryFilter(channel="narrow")) == ["every filler filler"]
    assert search(large, "rare every", EntryFilter(kinds=["turn"])) == []


def test_frequencies_are_exact_for_rare_words_and_close_for_common_ones(large):
    with large[0].read() as tx:
        counts, total = tx.keywords.frequencies(["rare", "unknown", "even"])
    assert counts == {"rare": 2, "unknown": 0, "even": pytest.approx(SIZE / 2, rel=0.02)}
    assert total == pytest.approx(SIZE, rel=0.02)


def test_frequencies_can_leave_out_the_texts_that_hold_a_term(large):
    with large[0].read() as tx:
        counts, total = tx.keywords.frequencies(["rare", "even"], unless="every")
        assert (counts, total) == ({"rare": 2, "even": 2}, 3)
        assert tx.keywords.frequencies(["rare"], "unknown") == tx.keywords.frequencies(["rare"])


@pytest.mark.parametrize("term", ['"', "NOT", "a*", "terms:x", "(", "^"])
def test_a_term_is_never_query_syntax(large, term):
    assert len(search(large, f"{term} rare")) == 2


def test_the_terms_that_a_text_holds_are_whole_terms(shelf):
    first, second, third = shelf.add(["cat sat mat", "concat mats", "mat"])
    with shelf.read() as tx:
        held = tx.keywords.held(["cat", "mat", "dog"], [first, second])
    assert (held[first], held.get(second, set()), third in held) == ({"cat", "mat"}, set(), False)


def test_another_workspace_is_not_searched(shelf):
    shelf.add(["secret"], workspace="other")
    with shelf.read() as tx:
        assert tx.keywords.search(["secret"], ALL, 5) == []


@pytest.mark.parametrize("listed", [0, 20_000])
@pytest.mark.parametrize("models", ["default", "off"])
def test_a_wide_filter_that_passes_only_old_texts_fills_the_limit(
    open_shelf, tmp_path, monkeypatch, listed, models
):
    shelf = open_shelf(tmp_path, models=models)
    monkeypatch.setattr("carryover.store.sqlite.keywords._SCORED", 40)
    monkeypatch.setattr("carryover.store.sqlite.keywords._LISTED", listed)
    old = shelf.add([{"content": f"every n{n}", "channel": "old"} for n in range(50)])
    shelf.add([f"every n{n}" for n in range(50)])
    with shelf.read() as tx:
        found = tx.keywords.search(["every"], EntryFilter(channel="old"), 10)
    assert len({match.text for match in found} & set(old)) == 10


def answers(shelf, terms):
    with shelf.read() as tx:
        found = dict(tx.keywords.search(terms, ALL, 1000))
        held = tx.keywords.held(terms, list(found))
        counts = tx.keywords.frequencies(terms), tx.keywords.frequencies(terms, unless="w1")
        return found, held, counts


def test_the_copy_in_memory_answers_as_the_engine_does_after_any_change(
    open_shelf, tmp_path, monkeypatch
):
    monkeypatch.setattr("carryover.store.loaded.postings._MOST_ADDED", 12)
    monkeypatch.setattr("carryover.store.loaded.keywords._SCORED", 16)
    server, hook = open_shelf(tmp_path), open_shelf(tmp_path, models="off")
    chance, words, entries = random.Random(0), [f"w{n}" for n in range(40)], []

    def text():
        return " ".join(chance.choices(words, range(40, 0, -1), k=chance.choice([1, 3, 9, 140])))

    for _ in range(60):
        entries += hook.add([text() for _ in range(chance.choice([1, 1, 2, 5]))]).values()
        with hook.write() as tx:
            if chance.random() < 0.1:
                tx.erasure.erase([entries.pop(0).id], tombstones=False)
            elif chance.random() < 0.1:
                tx.erasure.rewrite(entries[0].id, lambda old: old._replace(content=text()))
            elif chance.random() < 0.2:
                tx.versions.revise(entries[-1]._replace(content=text()), "amended")
        terms = [*chance.sample(words, 3), "unknown"]
        (found, *rest), (expected, *expected_rest) = answers(server, terms), answers(hook, terms)
        assert (found, rest) == (pytest.approx(expected), expected_rest)


def test_a_reader_sees_nothing_that_came_after_it_began(shelf):
    shelf.add(["alpha", "beta"])
    answers(shelf, ["beta"])
    with shelf.read() as early:
        early.log.cursor()
        shelf.add(["alpha gamma"])
        assert len(answers(shelf, ["alpha"])[1]) == 2
        assert early.keywords.frequencies(["alpha", "gamma"]) == ({"alpha": 1, "gamma": 0}, 2)
    assert len(answers(shelf, ["gamma"])[1]) == 1


def test_a_write_that_was_rolled_back_leaves_no_words_behind(shelf):
    shelf.add(["alpha"])
    with suppress(ZeroDivisionError), shelf.write() as tx:
        tx.versions.create(Entry(new_id(), "undone"))
        raise ZeroDivisionError(tx.keywords.search(["undone"], ALL, 5))
    [kept] = shelf.add(["kept"])
    assert answers(shelf, ["undone", "kept"])[1] == {kept: {"kept"}}


def test_another_workspace_does_not_make_a_word_common(shelf):
    shelf.add(["alpha"] * 3, workspace="other")
    shelf.add(["alpha", "beta"])
    assert answers(shelf, ["alpha"])[2][0] == ({"alpha": 1}, 2)
