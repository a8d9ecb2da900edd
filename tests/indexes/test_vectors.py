import sqlite3
from contextlib import closing, suppress
from datetime import timedelta

import numpy as np
import pytest

from carryover.model.filters import EntryFilter
from carryover.model.ids import new_id
from carryover.model.records import Entry

ALL = EntryFilter()


def unit_vectors(count, dimensions=32, seed=0):
    rows = np.random.default_rng(seed).normal(size=(count, dimensions)).astype(np.float32)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def fill(shelf, rows, model="a", seed=0, workspace="main"):
    entries = shelf.add(rows, workspace)
    vectors = unit_vectors(len(entries), seed=seed)
    with shelf.write(workspace) as tx:
        tx.vectors.add(model, list(entries), vectors)
    return entries, dict(zip(entries, vectors, strict=True))


def nearest(shelf, vector, where=ALL, limit=5, model="a"):
    with shelf.read() as tx:
        return [match.text for match in tx.vectors.nearest(model, vector, where, limit)]


def run_sql(shelf, sql):
    with closing(sqlite3.connect(shelf.home / "memory.db")) as connection, connection:
        return connection.execute(sql).fetchall()


@pytest.fixture(scope="module")
def large(open_shelf, tmp_path_factory):
    shelf = open_shelf(tmp_path_factory.mktemp("large"))
    channels = [("rare", 400), ("few", 40), ("some", 4), ("most", 1)]
    rows = [
        {"content": f"text {n}", "channel": next(name for name, nth in channels if n % nth == 0)}
        for n in range(2000)
    ]
    return shelf, *fill(shelf, rows)


@pytest.mark.parametrize("channel", [None, "most", "some", "few", "rare", "none"])
@pytest.mark.parametrize("limit", [3, 10])
def test_the_closest_texts_that_pass_are_found_however_narrow_the_filter(large, channel, limit):
    shelf, entries, vectors = large
    passing = [text for text, entry in entries.items() if channel in (None, entry.channel)]
    for query in unit_vectors(5, seed=1):
        with shelf.read() as tx:
            found = tx.vectors.nearest("a", query, EntryFilter(channel=channel), limit)
        best = sorted((vectors[text] @ query for text in passing), reverse=True)[:limit]
        assert {match.text for match in found} <= set(passing)
        assert [vectors[match.text] @ query for match in found] == pytest.approx(best, abs=0.02)
        assert [match.score for match in found] == pytest.approx(best, abs=0.02)


@pytest.mark.parametrize("dimensions", [100, 384])
def test_vectors_that_outgrow_their_bytes_are_still_found(
    large, open_shelf, monkeypatch, dimensions
):
    """Thresholds are lowered, so that a small store takes the paths of a large one."""
    monkeypatch.setattr("carryover.store.loaded.matrix.MOST_AS_BYTES", 600)
    monkeypatch.setattr("carryover.store.loaded.matrix._FOR_CENTRE", 400)
    monkeypatch.setattr("carryover.store.loaded.scan._AT_LEAST", 1)
    monkeypatch.setattr("carryover.store.loaded.scan._FOR_EACH_WANTED", 4)
    shelf, entries, model = open_shelf(large[0].home), large[1], f"of {dimensions}"
    # Some models' vectors all point nearly the same way.
    vectors = unit_vectors(2000, dimensions) + unit_vectors(1, dimensions, seed=1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    texts = list(entries)
    for part in (slice(500), slice(500, 900), slice(900, 2000)):
        with shelf.write() as tx:
            tx.vectors.add(model, texts[part], vectors[part])
        with shelf.read() as tx:
            kept = tx.vectors.passages(model, texts)[1]
        assert np.linalg.norm(kept - vectors[: part.stop], axis=1).max() < 0.08
    for row in range(0, 2000, 37):
        query = vectors[row] + unit_vectors(1, dimensions, seed=row + 2)[0] / 2
        query /= np.linalg.norm(query)
        for where in (ALL, EntryFilter(channel=entries[texts[row]].channel)):
            with shelf.read() as tx:
                best, *_ = found = tx.vectors.nearest(model, query, where, 3)
            assert best == (texts[row], pytest.approx(vectors[row] @ query, abs=0.02))
            assert len(found) == 3
            assert all(where.channel in (None, entries[text].channel) for text, _ in found)


def test_a_write_that_was_rolled_back_leaves_no_vector_behind(shelf):
    fill(shelf, ["first"])
    [undone] = unit_vectors(1, seed=5)
    with suppress(ZeroDivisionError), shelf.write() as tx:
        tx.versions.create(Entry(new_id(), "undone"))
        tx.vectors.add("a", [2], undone[None])
        raise ZeroDivisionError(tx.vectors.nearest("a", undone, ALL, 1))
    [(text, vector)] = fill(shelf, ["kept"], seed=6)[1].items()
    with shelf.read() as tx:
        assert tx.vectors.nearest("a", vector, ALL, 1) == [(text, pytest.approx(1, abs=0.01))]


@pytest.mark.parametrize(("channel", "least"), [("most", 50), ("few", 45), ("rare", 5)])
def test_a_sample_holds_only_vectors_that_pass(large, channel, least):
    shelf, entries, vectors = large
    passing = np.stack([vectors[text] for text, e in entries.items() if e.channel == channel])
    with shelf.read() as tx:
        sample = tx.vectors.sample("a", EntryFilter(channel=channel), size=101)
    assert least <= len(sample) <= 101
    assert (sample @ passing.T).max(axis=1).min() > 0.999


def test_a_long_text_counts_once_by_its_closest_passage(shelf):
    long, short = shelf.add(["long", "short"])
    vectors = unit_vectors(41)
    with shelf.write() as tx:
        tx.vectors.add("a", [long] * 40 + [short], vectors)
    assert nearest(shelf, vectors[17], limit=2) == [long, short]
    with shelf.read() as tx:
        texts, found = tx.vectors.passages("a", [short, 999, long])
    assert sorted(texts) == [long] * 40 + [short]
    assert found[np.argsort(texts, kind="stable")] == pytest.approx(vectors, abs=0.01)


def test_what_another_process_adds_and_retracts_is_seen_at_once(shelf, open_shelf):
    other = open_shelf(shelf.home)
    for number in range(30):
        entries, vectors = fill(other, [f"text {number}"], seed=number)
        [(text, vector)] = vectors.items()
        assert nearest(shelf, vector, limit=1) == [text]
    assert len(nearest(shelf, vector, limit=100)) == 30

    before = other.now
    other.now += timedelta(days=1)
    with other.write() as tx:
        tx.versions.revise(entries[text]._replace(status="retracted"), "retracted")
    assert text not in nearest(shelf, vector)
    assert nearest(shelf, vector, EntryFilter(as_of=before), limit=1) == [text]


def test_models_and_workspaces_are_never_mixed(shelf):
    _, first = fill(shelf, ["one"])
    fill(shelf, ["theirs"], workspace="other")
    [(text, vector)] = first.items()
    assert nearest(shelf, vector) == [text]
    assert nearest(shelf, vector, model="b") == []

    wide = unit_vectors(1, dimensions=768)
    with shelf.write() as tx:
        tx.vectors.add("c", [text], wide)
        tx.vectors.clear(keep="c")
    assert nearest(shelf, wide[0], model="c") == [text]
    assert nearest(shelf, vector) == []


def test_a_vector_that_comes_twice_or_for_an_erased_text_is_left_out(shelf):
    entries = shelf.add(["kept", "erased"])
    kept, erased = entries
    with shelf.write() as tx:
        tx.erasure.erase([entries[erased].id], tombstones=True)
        for _ in range(2):
            tx.vectors.add("a", [kept, erased], unit_vectors(2))
    with shelf.read() as tx:
        assert tx.vectors.passages("a", [kept, erased])[0] == [kept]


def test_erasing_takes_the_vectors_out_of_the_store(shelf, open_shelf):
    entries = {}
    for seed in range(3):
        entries |= fill(shelf, [f"text {seed} {n}" for n in range(400)], seed=seed)[0]
    erased = [1, 400, 401, 1200]
    with shelf.write() as tx:
        tx.erasure.erase([entries[text].id for text in erased], tombstones=False)
    with open_shelf(shelf.home).read() as tx:
        assert tx.vectors.passages("a", list(entries))[0] == sorted(entries.keys() - erased)
        assert tx.vectors.filled_through("a") == 1200
        assert not tx.vectors.is_damaged("a")


@pytest.mark.sqlite
@pytest.mark.parametrize("junk", ["randomblob(length(vectors))", "x'00'", "'text'"])
def test_damaged_vectors_are_passed_over_reported_and_can_be_rebuilt(shelf, open_shelf, junk):
    entries, spoilt = fill(shelf, ["one", "two"])
    run_sql(shelf, f"UPDATE vector_blocks SET vectors = {junk}")
    _, later = fill(shelf, ["three"], seed=1)
    reader = open_shelf(shelf.home)
    assert nearest(reader, spoilt[2]) == list(later)
    with shelf.write() as tx:
        tx.erasure.erase([entries[1].id], tombstones=False)
        assert tx.vectors.is_damaged("a")
        tx.vectors.clear()
        assert tx.vectors.filled_through("a") == 0
        tx.vectors.add("a", [2, 3], np.stack([spoilt[2], later[3]]))
        assert not tx.vectors.is_damaged("a")
    assert nearest(reader, spoilt[2]) == [2, 3]


@pytest.mark.sqlite
@pytest.mark.parametrize(("megabytes", "is_kept"), [(0, False), (1, True)])
def test_a_workspace_is_let_go_once_memory_runs_out(open_shelf, tmp_path, megabytes, is_kept):
    """Its vectors are spoilt in the file, so only a copy in memory can still find them."""
    shelf = open_shelf(tmp_path, index_memory_mb=megabytes)
    [vector] = fill(shelf, ["ours"])[1].values()
    fill(shelf, ["theirs"], workspace="other")
    assert nearest(shelf, vector) == [1]
    run_sql(shelf, "UPDATE vector_blocks SET checksum = 0 WHERE last_text = 1")
    assert nearest(shelf, vector) == [1]
    with shelf.read("other") as tx:
        assert tx.vectors.nearest("a", vector, ALL, 1)
    assert bool(nearest(shelf, vector)) == is_kept
