"""Finding damage: to a file's pages, to its schema, or to what a row says."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from carryover.model.errors import StoreDamaged
from carryover.model.records import Entry, Key, Link, Project, Session, Topic
from carryover.store.migrations import migrate
from carryover.store.records.columns import checksum, from_json, load
from carryover.store.records.counts import miscounts
from carryover.store.records.schema import IDENTITIES
from carryover.store.sqlite.connection import SqliteConnection, is_damage
from carryover.store.sqlite.schema import MIGRATIONS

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
# The keys of the entries whose rows are not all there, or disagree.
BROKEN_ENTRIES = """
SELECT key FROM entries e WHERE version IS NOT (SELECT MAX(key) FROM versions WHERE entry = e.key)
    OR (text, number) IS NOT (SELECT text, number FROM versions WHERE key = e.version)
UNION SELECT entry FROM versions v
    WHERE entry NOT IN (SELECT key FROM entries) OR text NOT IN (SELECT key FROM texts)
    OR until IS NOT (SELECT since FROM versions WHERE entry = v.entry AND key > v.key ORDER BY key)
"""
_LOOSE_ENDS = {
    "an entry lacks a version or a text": BROKEN_ENTRIES,
    "a text has no entry": "SELECT 1 FROM texts WHERE key NOT IN (SELECT text FROM versions)",
    "a workspace is missing": "SELECT workspace FROM log EXCEPT SELECT key FROM workspaces",
    "the log's counter is wrong": "SELECT 1 FROM workspaces w"
    " WHERE last_number < (SELECT MAX(number) FROM log WHERE workspace = w.key)",
    "a count of entries is wrong": miscounts(),
}
# What FTS5 and the planner make for themselves depends on the version of SQLite.
_SCHEMA = (
    "SELECT name, IIF(name GLOB 'keywords_*', '', sql) FROM sqlite_master"
    " WHERE name NOT GLOB 'sqlite_stat*'"
)


def damage_in(database: sqlite3.Connection) -> str | None:
    """The database is in the latest format, and nothing changes it meanwhile."""
    return _first(_in_schema(database)) or damage_to_pages(database) or _first(_in_rows(database))


def damage_to_pages(database: sqlite3.Connection, table: str | None = None) -> str | None:
    """By SQLite's own check, of the whole file or of one table with its indexes."""

    def findings() -> Iterator[str]:
        for (line,) in database.execute(f"PRAGMA integrity_check({table or 20})"):
            # Newer versions check the keyword index's contents too, as `is_damaged` does.
            if line != "ok" and "fts5" not in line.lower():
                yield line.removeprefix("*** in database main ***\n")

    return _first(findings())


def is_as_written(row: Mapping[str, Any]) -> bool:
    try:
        return bool(checksum(row) == row["checksum"])
    except TypeError:
        return False


def is_well_formed(table: str, row: Mapping[str, Any]) -> bool:
    """All that can be asked of a row of version 1, which has no checksum."""
    try:
        if table in _JSON:
            column, read = _JSON[table]
            read(row[column])
    except StoreDamaged:
        return False
    return not any(isinstance(value, bytes) for value in row.values())


def _in_schema(database: sqlite3.Connection) -> Iterator[str]:
    fresh = SqliteConnection(Path(":memory:"), 0)
    with closing(fresh.raw):
        migrate(fresh, MIGRATIONS)
        for name, _ in sorted(set(fresh.rows(_SCHEMA)).difference(database.execute(_SCHEMA))):
            yield f"{name} is missing or altered"
    database.execute("SELECT rowid FROM keywords LIMIT 1").fetchall()


def _in_rows(database: sqlite3.Connection) -> Iterator[str]:
    for table in IDENTITIES:
        rows = database.execute(f"SELECT * FROM {table}")
        names = [column[0] for column in rows.description]
        if not all(is_as_written(dict(zip(names, row, strict=True))) for row in rows):
            yield f"a row of {table} is not as it was written"
    for finding, query in _LOOSE_ENDS.items():
        if database.execute(f"{query} LIMIT 1").fetchall():
            yield finding


def _first(findings: Iterator[str]) -> str | None:
    try:
        return next(findings, None)
    except UnicodeDecodeError:
        return "its schema can't be read"
    except sqlite3.Error as error:
        if not is_damage(error):
            raise
        # Leave out the stored text that a decoding error quotes.
        return str(error).partition(" with text ")[0]
