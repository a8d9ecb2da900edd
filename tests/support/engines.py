"""A pytest plugin: `--engine postgres` runs any test on PostgreSQL instead of SQLite."""

import itertools

import pytest

from tests.support.postgres import PROGRAMS, Cluster

_numbers = itertools.count()


def pytest_addoption(parser):
    parser.addoption("--engine", choices=["sqlite", "postgres"], default="sqlite")


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "sqlite: about SQLite's own files, so run on no other engine"
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("engine") != "sqlite":
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("sqlite")])
        items[:] = [item for item in items if not item.get_closest_marker("sqlite")]


@pytest.fixture(scope="session")
def cluster():
    if not PROGRAMS.exists():
        pytest.skip("PostgreSQL is not installed. Run `make postgres`.")
    with Cluster(fsync="off") as running:
        yield running


@pytest.fixture
def new_database(cluster):
    """Makes an empty database, and gives its URL."""
    names = []

    def create():
        names.append(f"test_{next(_numbers)}")
        cluster.sql(f"CREATE DATABASE {names[-1]}")
        return cluster.url(names[-1])

    yield create
    for name in names:
        cluster.sql(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def on_postgres(new_database, user_home, monkeypatch):
    """Ask for this before `memory`."""
    url = new_database()
    monkeypatch.setenv("CARRYOVER_DATABASE_URL", url)
    return url


@pytest.fixture(autouse=True)
def engine(request, user_home):
    if request.config.getoption("engine") == "postgres":
        request.getfixturevalue("on_postgres")
    return request.config.getoption("engine")
