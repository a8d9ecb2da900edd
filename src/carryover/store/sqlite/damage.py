"""Finding damage, and telling that to the records from that to what is derived from them."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from carryover.model.errors import StoreDamaged
from carryover.model.records import Entry, Key, Link, Project, Session, Topic
from carryover.store.migrations import migrate
from carryover.store.protocol import Damage
from carryover.store.records.columns import from_json, load
from carryover.store.sqlite.connection import SqliteConnection, is_damage
from carryover.store.sqlite.schema import MIGRATIONS

VECTOR_TABLES = ("vector_sets", "vector_blocks")
_DERIVED = ("keywords", "sqlite_stat", *VECTOR_TABLES)
# Each table's column of JSON, and what reads it.
_JSON: dict[str, tuple[str, Callable[[str], Any]]] = {
    "projects": ("record", partial(load, Project)),
    "sessions": ("record", partial(load, Session)),
    "topics": ("record", partial(load, Topic)),
    "links": ("record", partial(load, Link)),
    "keys": ("record", partial(load, Key)),
    "versions": ("details", partial(load, Entry, content="")),
    "state": ("value", from_json),
}
# A table and column, each of whose values must be in another.
_REFERENCES = (
    ("entries", "workspace", "workspaces", "key"),
    ("entries", "version", "versions", "key"),
    ("versions", "entry", "entries", "key"),
    ("versions", "text", "texts", "key"),
    ("texts", "key", "versions", "text"),
)


class Layout(NamedTuple):
    """What a new store has."""

    # The tables that can't be rebuilt, each with its columns.
    records: dict[str, list[str]]
    names: set[str]


def fresh_layout() -> Layout:
    fresh = SqliteConnection(Path(":memory:"), 0)
    with closing(fresh.raw):
        migrate(fresh, MIGRATIONS)
        objects = fresh.rows("SELECT name, type FROM sqlite_master")
        records = {
            name: [column[1] for column in fresh.rows(f"PRAGMA table_info({name})")]
            for name, kind in objects
            if kind == "table" and not name.startswith(_DERIVED)
        }
    return Layout(records, {name for name, _ in objects if not name.startswith("sqlite_stat")})


def damage_in(database: sqlite3.Connection) -> Damage | None:
    """The database is in the latest format, and nothing changes it meanwhile."""
    layout = fresh_layout()
    if finding := _first(_in_records(database, layout)):
        return Damage(finding)
    if finding := damage_to_pages(database):
        for table in layout.records:
            # Every row was read, so an unreadable page is an index's. If a table and its index
            # merely disagree, either may be the one that is wrong.
            if (fault := damage_to_pages(database, table)) and not _is_unreadable_page(fault):
                return Damage(fault)
    finding = finding or _first(_missing_indexes(database, layout))
    return Damage(finding, is_derived=True) if finding else None


def damage_to_pages(database: sqlite3.Connection, table: str | None = None) -> str | None:
    """By SQLite's own check, of the whole file or of one table with its indexes."""

    def findings() -> Iterator[str]:
        for (line,) in database.execute(f"PRAGMA integrity_check({table or 20})"):
            # Newer versions check the keyword index's contents too, as `is_damaged` does.
            if line != "ok" and "fts5" not in line.lower():
                yield line.removeprefix("*** in database main ***\n")

    return _first(findings())


def _in_records(database: sqlite3.Connection, layout: Layout) -> Iterator[str]:
    for table, columns in layout.records.items():
        column, read = _JSON.get(table, (columns[0], str))
        position = columns.index(column)
        try:
            # Fetching a row is what shows that its text is UTF-8.
            for row in database.execute(f"SELECT {', '.join(columns)} FROM {table} NOT INDEXED"):
                read(row[position])
        except StoreDamaged:
            yield f"a row of {table} can't be read"
    for table, column, other, key in _REFERENCES:
        # Without the `+`, IN would use an index all the same.
        known = f"SELECT +{key} FROM {other} NOT INDEXED"
        strays = f"SELECT 1 FROM {table} NOT INDEXED WHERE {column} NOT IN ({known}) LIMIT 1"
        if database.execute(strays).fetchall():
            yield f"rows of {other} are missing"


def _missing_indexes(database: sqlite3.Connection, layout: Layout) -> Iterator[str]:
    present = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    for name in sorted(layout.names - present):
        yield f"{name} is missing"
    database.execute("SELECT rowid FROM keywords LIMIT 1").fetchall()


def _first(findings: Iterator[str]) -> str | None:
    try:
        return next(findings, None)
    except sqlite3.Error as error:
        if not is_damage(error):
            raise
        # Leave out the stored text that a decoding error quotes.
        return str(error).partition(" with text ")[0]


def _is_unreadable_page(finding: str) -> bool:
    return "btreeInitPage" in finding or "malformed" in finding
