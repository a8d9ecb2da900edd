"""A large PostgreSQL store, made in minutes: one workspace is saved, and the others are its copies.

Copies of a text get its vector, slightly moved, since embedding them all would take an hour.
"""

import json
import shutil
from collections.abc import Sequence
from contextlib import closing
from hashlib import sha256
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from benchmarks import first_release
from benchmarks.large_stores import makings
from benchmarks.ours import environment
from benchmarks.places import CACHE
from benchmarks.workload import Workload
from carryover.admin.keys import Keys
from carryover.entries.context import Context, open_context
from carryover.entries.save import Draft, new_entry, save
from carryover.store.postgres.schema import MIGRATIONS
from carryover.system.config import load_config
from tests.support.postgres import Cluster

PROJECT = "shop"

_BATCH = 500
_NOISE = 0.02
# Further apart than the keys of one workspace, and than any that the run goes on to add.
_KEY_STEP = 10**8


def kept_database(
    workload: Workload, entries: int, clients: int, *, first: bool
) -> tuple[Path, list[str]]:
    """A database's files, and a key for each workspace. With `first`, the first release's."""
    folder = CACHE / "databases" / ("first release" if first else "today")
    recipe = [workload.rows] if first else [makings(workload, MIGRATIONS)]
    keys = folder / f"{sha256(repr([*recipe, entries, clients]).encode()).hexdigest()}.json"
    if not keys.exists():
        shutil.rmtree(folder, ignore_errors=True)
        make = _make_first_release if first else _make
        with TemporaryDirectory() as home, Cluster() as database:
            made = make(settings_for(database, Path(home)), database, workload, entries, clients)
            database.save(folder / "data")
        keys.write_text(json.dumps(made))
    return folder / "data", json.loads(keys.read_bytes())


def settings_for(database: Cluster, folder: Path) -> dict[str, str]:
    return environment(folder, "default") | {"CARRYOVER_DATABASE_URL": database.url("postgres")}


def _make(
    settings: dict[str, str], database: Cluster, workload: Workload, entries: int, clients: int
) -> list[str]:
    context = open_context(load_config(None, settings), None)
    names = [f"user {number}" for number in range(clients)]
    with closing(context.store):
        _fill(context, database, names, entries // clients, workload)
        return [Keys(context).create(name, workspace=name) for name in names]


def _make_first_release(
    settings: dict[str, str], database: Cluster, workload: Workload, entries: int, clients: int
) -> list[str]:
    code = """
from benchmarks.servers import Cluster, _users
database = Cluster.__new__(Cluster)
database.port = port
result = [user.key for user in _users(dict(os.environ), database, workload, entries, clients)]
"""
    given = {"port": database.port, "entries": entries, "clients": clients}
    return first_release.evaluate(code, workload, settings, **given)


def _fill(
    context: Context, database: Cluster, workspaces: Sequence[str], each: int, workload: Workload
) -> None:
    """The database must be new, so that the first workspace's key is 1."""
    noise = np.random.default_rng(0)
    _save(context._replace(workspace=workspaces[0]), each, workload, noise)
    for key, name in enumerate(workspaces[1:], 2):
        _copy(database, key, name, noise)
    # Texts are embedded in the order of their keys, so new ones must come after all the copies.
    for table in ("texts", "entries", "versions", "vector_sets", "workspaces"):
        last = f"(SELECT MAX(key) FROM {table})"
        database.sql(f"SELECT setval(pg_get_serial_sequence('{table}', 'key'), {last})")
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
