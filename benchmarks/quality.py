"""Measures what recall finds, and whether it knows when it has no answer.

    python -m benchmarks.quality [--locomo PATH] [--ablation] [--postgres] [--output FILE]

The coding sets are saved through `Memory.learn`, and LoCoMo through `Memory.import_file`. All are
asked through `Memory.recall`.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import count, product, repeat
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from benchmarks import corpora
from benchmarks.corpora import Corpus
from benchmarks.quality_tables import tables
from carryover import Memory
from carryover.search.weights import Weights
from tests.support.inside import context_of

__all__ = ["measure", "tables"]

Scores = dict[str, float]

# The ways to search, each with its value of the setting `models`.
WAYS = {"default": "default", "keywords": "off", "multilingual": "multilingual"}
_TRACKS = ("turns", "facts")
PARTS = {
    "keywords": "Keywords",
    "meaning": "Vectors",
    "coverage": "Keywords scaled by coverage",
    "rare_words": "Rare words lead the vector",
    "common_ground": "What entries share is discounted",
    "each_word": "Meaning word by word",
    "words_around": "Words of the turns around",
    "meaning_around": "Meaning of the turns around",
    "substance": "A turn that tells something",
    "answer": "A turn answers the question before it",
    "same_day": "Entries of the same occasion",
    "period": "Dates in the question",
    "author": "Author in the question",
    "topic": "Topic in the question",
    "time_told": '"When" prefers a stated time',
    "length": "Length",
}


class Store(NamedTuple):
    memory: Memory
    corpus: Corpus

    def ask(self, question: str, limit: int = 5) -> dict[str, Any]:
        kinds = ["turn"] if self.corpus.rows[0].get("kind") == "turn" else None
        return self.memory.recall(question, limit=limit, kind=kinds)


@contextmanager
def stored(corpus: Corpus, models: str, database_url: str = "") -> Iterator[Store]:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        with Memory(home, folder=scratch, models=models, database_url=database_url) as memory:
            # Without its models a store would quietly be measured on keywords.
            memory.admin.fetch_models()
            if not corpus.name.endswith(_TRACKS):
                for row in corpus.rows:
                    memory.learn(**row)
            else:
                lines = Path(scratch, "entries.jsonl")
                lines.write_text("".join(f"{json.dumps(row)}\n" for row in corpus.rows), "utf-8")
                memory.import_file(lines)
            yield Store(memory, corpus)


@contextmanager
def scratch_databases(postgres: bool) -> Iterator[Iterator[str]]:
    """A `database_url` for each store: none, or an empty database in a cluster of its own."""
    if not postgres:
        yield repeat("")
        return
    from tests.support.postgres import Cluster

    def create(number: int) -> str:
        cluster.sql(f"CREATE DATABASE quality_{number}")
        return cluster.url(f"quality_{number}")

    with Cluster(fsync="off") as cluster:
        yield map(create, count())


def ranked_ids(reply: dict[str, Any]) -> list[str]:
    rows = [*reply["results"], *reply.get("possibly_stale", ())]
    return [row["external_id"] for row in sorted(rows, key=lambda row: row["rank"])]


def evidence_recall(store: Store) -> Scores:
    rows = []
    for question in store.corpus.questions:
        reply = store.ask(question.text, limit=10)
        found = [store.corpus.recall_at(question, ranked_ids(reply), k) for k in (5, 10)]
        rows.append([*found, reply.get("no_answer", False)])
    return _means(("at5", "at10", "no_answer"), rows)


def hit_rates(store: Store, questions: Sequence[corpora.Question]) -> Scores:
    rows = []
    for question in questions:
        reply = store.ask(question.text)
        hits = [store.corpus.hit_at(question, ranked_ids(reply), k) for k in (1, 5)]
        rows.append([*hits, reply.get("no_answer", False)])
    return _means(("at1", "at5", "no_answer"), rows)


def silence(store: Store, kinds: Mapping[str, Sequence[str]]) -> Scores:
    """How often each kind of prompt that has no answer is told so."""
    return {
        kind: fmean(store.ask(prompt).get("no_answer", False) for prompt in prompts)
        for kind, prompts in kinds.items()
    }


def measure(
    locomo: Path | None,
    ways: Sequence[str] = tuple(WAYS),
    ablation: bool = False,
    postgres: bool = False,
    workers: int | None = None,
) -> dict[str, Any]:
    """The scores of each way of searching, and of the default less each part, by set."""
    sets = {
        "coding": [corpora.coding()],
        "second": [corpora.coding("coding_second")],
        "third": [corpora.coding("coding_third")],
        "plain": corpora.plain(tuned=True),
        "untuned": corpora.plain(tuned=False),
        "tagged": [corpora.tagged()],
        "second tagged": [corpora.tagged("coding_second")],
    }
    if locomo:
        sets |= {track: corpora.locomo(locomo, track) for track in _TRACKS}
    jobs = [
        (name, corpus, way)
        for way, name in product(ways, sets)
        # LoCoMo is in English, so it has nothing to add about other languages.
        if way != "multilingual" or name not in _TRACKS
        for corpus in sets[name]
    ]
    with (
        scratch_databases(postgres) as urls,
        ProcessPoolExecutor(workers, get_context("spawn")) as pool,
    ):
        running = [pool.submit(_measure_store, *job, ablation, next(urls)) for job in jobs]
        sizes = [len(corpus.questions) for _, corpus, _ in jobs]
        merged = _merged([(size, job.result()) for size, job in zip(sizes, running, strict=True)])
    return merged | {"ways": {way: merged["ways"][way] for way in ways}}


def _measure_store(name: str, corpus: Corpus, way: str, ablation: bool, url: str) -> dict[str, Any]:
    with stored(corpus, WAYS[way], url) as store:
        scores = _scores(name, store)
        if name == "coding":
            scores["silence"] = silence(store, corpora.unanswerable())
        elif name in ("second", "third", "plain", "untuned"):
            scores["silence"] = silence(store, {name: corpora.near_misses(corpus.name)})
        without = _without_each_part(name, store) if ablation and way == "default" else ()
        return {"ways": {way: scores}, "without": dict(without)}


def _merged(results: Sequence[tuple[int, Any]]) -> Any:
    """Nested figures, each the mean over the stores that have it, weighted by their questions."""
    sizes, found = zip(*results, strict=True)
    if not isinstance(found[0], dict):
        return fmean(found, sizes)
    return {
        key: _merged([(size, each[key]) for size, each in results if key in each])
        for key in dict.fromkeys(key for each in found for key in each)
    }


def _scores(name: str, store: Store) -> dict[str, Scores]:
    if name in _TRACKS:
        return {name: evidence_recall(store)}
    if name != "coding":
        return {name: hit_rates(store, store.corpus.questions)}
    return {
        "coding": hit_rates(store, store.corpus.questions),
        "more": hit_rates(store, corpora.more_questions()),
        "foreign": hit_rates(store, corpora.foreign_questions()),
    }


def _without_each_part(name: str, store: Store) -> Iterator[tuple[str, dict[str, Scores]]]:
    searcher = context_of(store.memory).searcher
    # No weight changes what the model makes of a question, and that is half of the time.
    embedder = searcher.models.embedder()
    embedder.embed_tokens = cache(embedder.embed_tokens)  # type: ignore
    for weight, part in PARTS.items():
        searcher.weights = Weights()._replace(**{weight: 0})
        yield part, _scores(name, store)


def _means(names: Sequence[str], rows: Sequence[Sequence[float]]) -> Scores:
    return dict(zip(names, map(fmean, zip(*rows, strict=True)), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure what recall finds.")
    parser.add_argument("--locomo", type=Path, help="LoCoMo's JSON file, or a part of it")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    parser.add_argument("--ablation", action="store_true", help="also leave out each part in turn")
    parser.add_argument("--postgres", action="store_true", help="needs `make postgres`")
    parser.add_argument("--output", type=Path, help="where to save the figures as JSON")
    given = parser.parse_args()
    results = measure(given.locomo, given.ways, given.ablation, given.postgres)
    if given.output:
        given.output.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    print("\n\n".join(filter(None, tables(results).values())))


if __name__ == "__main__":
    main()
