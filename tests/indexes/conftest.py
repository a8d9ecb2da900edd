from datetime import UTC, datetime

import pytest

from carryover.model.ids import new_id
from carryover.model.records import Entry
from carryover.store import open_store
from carryover.system.config import load_config

NOW = datetime(2026, 5, 8, tzinfo=UTC)


class Shelf:
    """A store whose keywords are the words as typed. Two on one home stand for two processes."""

    def __init__(self, home, database_url=None, **settings):
        self.home = home
        self.now = NOW
        config = load_config(home, {}, database_url=database_url, **settings)
        self.store = open_store(config, lambda entry, _: entry.content.split())

    def read(self, workspace="main"):
        return self.store.read(workspace)

    def write(self, workspace="main"):
        return self.store.write(workspace, lambda: self.now)

    def add(self, rows, workspace="main"):
        """Stores an entry for each text or dict of fields, and returns {text key: entry}."""
        with self.write(workspace) as tx:
            last = max((w.text for w in tx.texts.after(0, 10**6)), default=0)
            for row in rows:
                fields = {"content": row} if isinstance(row, str) else row
                tx.versions.create(Entry(id=new_id(), at=NOW, **fields))
            return {wording.text: wording.entry for wording in tx.texts.after(last, 10**6)}


@pytest.fixture(scope="session")
def open_shelf(request):
    """On the engine that `--engine` names. On PostgreSQL each home stands for a database."""
    on_postgres = request.config.getoption("engine") == "postgres"
    cluster = request.getfixturevalue("cluster") if on_postgres else None
    shelves, urls = [], {}

    def open_at(home, **settings):
        if cluster and home not in urls:
            name = f"shelf_{len(urls)}"
            cluster.sql(f"CREATE DATABASE {name}")
            urls[home] = cluster.url(name)
        shelves.append(Shelf(home, urls.get(home), **settings))
        return shelves[-1]

    yield open_at
    for shelf in shelves:
        shelf.store.close()


@pytest.fixture
def shelf(open_shelf, tmp_path):
    return open_shelf(tmp_path / "store")
