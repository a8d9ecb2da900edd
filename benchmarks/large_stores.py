"""Stores of 10,000 entries and more, which are kept from run to run.

The smallest is imported. Importing a million would take an hour, so the larger ones are copies of
its rows, each with a suffix of its own and a slightly moved vector.
"""

import hashlib
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks import first_release
from benchmarks.ours import environment, import_rows, store_home
from benchmarks.places import CACHE
from benchmarks.workload import Workload
from carryover.entries.context import open_context
from carryover.search.models import Models
from carryover.search.text import index_terms
from carryover.store.sqlite.schema import MIGRATIONS
from carryover.system.config import load_config

IMPORTED = 10_000
_BLOCK = 250
_INDEXES = (
    "SELECT name, sql FROM sqlite_master"
    " WHERE sql GLOB '* INDEX *' AND tbl_name IN ('entries', 'versions')"
)


def store_of(size: int, workload: Workload) -> Path:
    """The folder of a store with this many entries, a multiple of `IMPORTED`."""
    folder = _stores(workload) / str(size)
    if not (folder / "ready").exists():
        shutil.rmtree(folder, ignore_errors=True)
        # A project of its own, or it would be part of this checkout and follow its branches.
        subprocess.run(["git", "init", "--quiet", folder], check=True)
        if size == IMPORTED:
            import_rows(folder, workload.facts(size))
        else:
            _multiply(store_of(IMPORTED, workload), folder, size // IMPORTED)
        (folder / "ready").touch()
    return folder


def first_release_store_of(size: int, workload: Workload) -> Path:
    """The same, as the first release's own benchmark makes and keeps it."""
    code = "from benchmarks.large_stores import store_of\nresult = str(store_of(size, workload))"
    return Path(first_release.evaluate(code, workload, environment(CACHE, "default"), size=size))


def makings(workload: Workload, *more: object) -> str:
    """A digest that changes with the texts, their keywords or the model."""
    texts = [row["content"] for row in workload.rows]
    model = Models(load_config(CACHE, models="default")).identity
    parts = [model, texts, [index_terms(text) for text in texts], *more]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def database(folder: Path) -> Path:
    return store_home(folder) / "memory.db"


def _stores(workload: Workload) -> Path:
    """Stores are made anew when their tables, texts, keywords or model would be different."""
    stores, digest = CACHE.resolve() / "stores", makings(workload, MIGRATIONS)
    if not (stores / digest).exists():
        shutil.rmtree(stores, ignore_errors=True)
        stores.mkdir(parents=True)
        (stores / digest).touch()
    return stores


def _multiply(source: Path, target: Path, copies: int) -> None:
    shutil.copytree(store_home(source), store_home(target))
    with closing(sqlite3.connect(database(target))) as db:
        db.executescript(
            "PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-1000000"
        )
        # The copy's folder is the same project as the source's.
        db.execute(
            "UPDATE project_aliases SET alias = REPLACE(alias, ?, ?)", (str(source), str(target))
        )
        db.execute("UPDATE projects SET record = JSON_REMOVE(record, '$.clones')")
        [(last,)] = db.execute("SELECT MAX(key) FROM versions")
        # Made afterwards, the indexes take a fraction of the time.
        indexes = dict(db.execute(_INDEXES))
        statistics = db.execute("SELECT * FROM sqlite_stat1").fetchall()
        for name in indexes:
            db.execute(f"DROP INDEX {name}")
        for copy in range(1, copies):
            _copy_rows(db, copy, offset=last + (copy - 1) * IMPORTED)
        for statement in indexes.values():
            db.execute(statement)
        db.execute("DELETE FROM sqlite_stat1")
        db.executemany("INSERT INTO sqlite_stat1 VALUES (?, ?, ?)", statistics)
        db.commit()
        db.execute("PRAGMA journal_mode=WAL")
    _copy_vectors(target)


def _copy_rows(db: sqlite3.Connection, copy: int, offset: int) -> None:
    """The imported entries have one version and one text each, so all three share a key."""
    key = f"key + {offset}"
    new_id = "LOWER(HEX(RANDOMBLOB(16)))"
    entry_id = f"(SELECT id FROM entries WHERE key = versions.{key})"
    changes = {
        "texts": {"content": f"content || ' c{copy}'"},
        "entries": {"id": new_id, "version": key, "text": key, "fingerprint": new_id},
        "versions": {
            "id": new_id,
            "entry": key,
            "text": key,
            "details": f"JSON_SET(details, '$.id', {entry_id})",
        },
    }
    for table, changed in changes.items():
        columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
        values = ", ".join(({"key": key} | changed).get(name, name) for name in columns)
        db.execute(f"INSERT INTO {table} SELECT {values} FROM {table} WHERE key <= {IMPORTED}")
    db.execute(
        f"INSERT INTO keywords (rowid, terms) SELECT id + {offset}, c0 || ' c{copy}'"
        f" FROM keywords_content WHERE id <= {IMPORTED}"
    )


def _copy_vectors(folder: Path) -> None:
    context = open_context(load_config(store_home(folder), {}), folder)
    model, random = context.searcher.models.identity, np.random.default_rng(0)
    with closing(context.store), context.write_everywhere() as work:
        index = work.tx.vectors
        filled = index.filled_through(model)
        texts, vectors = index.passages(model, range(1, IMPORTED + 1))
        blocks = np.searchsorted(texts, range(_BLOCK + 1, IMPORTED, _BLOCK))
        for offset in range(filled, filled + work.tx.texts.count_after(filled), IMPORTED):
            moved = vectors + 0.01 * random.standard_normal(vectors.shape, np.float32)
            keys = np.add(texts, offset)
            for some, theirs in zip(np.split(keys, blocks), np.split(moved, blocks), strict=True):
                index.add(model, some.tolist(), theirs)
