"""A large PostgreSQL store, made in minutes: one workspace is saved, and the others are its copies.

Copies of a text get its vector, slightly moved, since embedding them all would take an hour.
"""

from collections.abc import Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from benchmarks.workload import Workload
from carryover.entries.context import Context
from carryover.entries.save import Draft, new_entry, save
from tests.support.postgres import Cluster

PROJECT = "shop"

_BATCH = 500
_NOISE = 0.02
# Further apart than the keys of one workspace, and than any that the run goes on to add.
_KEY_STEP = 10**8


def fill(
    context: Context, database: Cluster, workspaces: Sequence[str], each: int, workload: Workload
) -> None:
    """The database must be new, so that the first workspace's key is 1."""
    with context._replace(workspace=workspaces[0]).read():
        graphs = database.sql("SELECT indexname, indexdef FROM pg_indexes WHERE indexdef ~ 'hnsw'")
    # Building a graph once is several times quicker than adding to it.
    for name, _ in graphs:
        database.sql(f"DROP INDEX {name}")
    noise = np.random.default_rng(0)
    _save(context._replace(workspace=workspaces[0]), each, workload, noise)
    for key, name in enumerate(workspaces[1:], 2):
        _copy(database, key, name, noise)
    # Texts are embedded in the order of their keys, so new ones must come after all the copies.
    for table in ("texts", "entries", "versions", "vector_sets", "workspaces"):
        last = f"(SELECT MAX(key) FROM {table})"
        database.sql(f"SELECT setval(pg_get_serial_sequence('{table}', 'key'), {last})")
    for _, definition in graphs:
        database.sql(f"SET maintenance_work_mem = '1GB'; {definition}")
    database.sql("VACUUM ANALYZE")


def _save(context: Context, size: int, workload: Workload, noise: np.random.Generator) -> None:
    embedder, model = context.searcher.models.embedder(), context.searcher.models.identity
    texts = [row["content"] for row in workload.rows[:size]]
    vectors = embedder.embed_passages(texts) if embedder else None
    facts = workload.facts(size)
    for start in range(0, size, _BATCH):
        with context.write(PROJECT) as work:
            for fact in islice(facts, _BATCH):
                entry = new_entry(work, fact["content"], "fact")
                save(work, Draft(entry, fact["topic"], dedup=False), search=False)
            if vectors is not None:
                waiting = work.tx.texts.after(work.tx.vectors.filled_through(model), _BATCH)
                theirs = vectors[np.arange(start, start + len(waiting)) % len(vectors)]
                work.tx.vectors.add(model, [each.text for each in waiting], _moved(theirs, noise))


def _moved(vectors: NDArray[np.float32], noise: np.random.Generator) -> NDArray[np.float32]:
    moved = vectors + _NOISE * noise.standard_normal(vectors.shape, np.float32)
    return moved / np.linalg.norm(moved, axis=1, keepdims=True)


def _copy(database: Cluster, workspace: int, name: str, noise: np.random.Generator) -> None:
    def shifted(*columns: str) -> dict[str, str]:
        return {column: f"{column} + {workspace * _KEY_STEP}" for column in columns}

    [(dimensions,)] = database.sql("SELECT COALESCE(MAX(dimensions), 1) FROM vector_sets")
    shift = (_NOISE * noise.standard_normal(dimensions)).round(4).tolist()
    changes = {
        "workspaces": {"key": str(workspace), "name": f"'{name}'"},
        **{table: {} for table in ("log", "projects", "project_aliases", "topics")},
        "texts": shifted("key"),
        "entries": shifted("key", "version", "text"),
        "versions": shifted("key", "entry", "text"),
        "keywords": shifted("text")
        | {"terms": f"REPLACE(terms::text, '''1:', '''{workspace}:')::tsvector"},
        "term_counts": {"term": f"'{workspace}' || SUBSTR(term, 2)"},
        "keyword_totals": {},
        "vector_sets": shifted("filled_through") | {"key": str(workspace)},
        "vectors": shifted("text")
        | {"vector_set": str(workspace), "embedding": f"l2_normalize(embedding + '{shift}')"},
    }
    originals = {
        "workspaces": "key = 1",
        "term_counts": "term ^@ '1:'",
        "vectors": "vector_set = 1",
    }
    for table, changed in changes.items():
        columns = database.sql(
            "SELECT column_name FROM information_schema.columns"
            f" WHERE table_schema = 'public' AND table_name = '{table}' ORDER BY ordinal_position"
        )
        values = ({"workspace": str(workspace)} | changed).get
        selected = ", ".join(values(column, column) for (column,) in columns)
        original = originals.get(table, "workspace = 1")
        database.sql(f"INSERT INTO {table} SELECT {selected} FROM {table} WHERE {original}")
