"""Copying every sound row of a damaged file into a new, empty store."""

import sqlite3
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from carryover.store.migrations import migrate
from carryover.store.records.schema import IDENTITIES
from carryover.store.sqlite.connection import SqliteConnection
from carryover.store.sqlite.damage import damage_to_pages, is_as_written, is_well_formed
from carryover.store.sqlite.pages import Cell, Pages
from carryover.store.sqlite.schema import MIGRATIONS

_VECTOR_TABLES = ("vector_sets", "vector_blocks")


class Salvage:
    def __init__(self, target: SqliteConnection) -> None:
        # How many rows or pages of each table could not be saved.
        self.losses = Counter[str]()
        self.version = MIGRATIONS[-1].version
        self._target = target
        self._columns = {table: target.columns(table) for table in IDENTITIES}
        self._first_columns = _columns_of_version_1()
        self._doubted: set[tuple[str, int]] = set()

    def read(self, damaged: Path) -> None:
        """The file is a copy that nobody else has open."""
        counts = self._read_with_sqlite(damaged)
        with damaged.open("rb") as file:
            pages = Pages(file)
            roots = pages.roots()
            for table in filter(roots.__contains__, IDENTITIES):
                for cell in pages.table(roots[table]):
                    self.losses[table] += not (cell and self._keep(table, cell))
            self._keep_last_keys(pages, roots)
            for cell in pages.strays():
                # Only a checksum can tell whose such a row is.
                for table, columns in self._columns.items():
                    if len(columns) == len(cell.values) and self._keep(table, cell):
                        break
        for table, key in self._doubted:
            self._target.execute(f"DELETE FROM {table} WHERE rowid = ?", (key,))
        for table in IDENTITIES:
            [(kept,)] = self._target.rows(f"SELECT COUNT(*) FROM {table}")
            vanished = counts.get(table, table not in roots and not kept) - kept
            self.losses[table] = max(self.losses[table], vanished)

    def _read_with_sqlite(self, damaged: Path) -> dict[str, int]:
        """Take the vectors if they are whole, and count rows as the indexes have them.

        Closing it also moves the write-ahead log into the file.
        """
        counts, failures = {}, (sqlite3.Error, UnicodeDecodeError)
        with closing(sqlite3.connect(damaged)) as database:
            for table in IDENTITIES:
                with suppress(*failures):
                    [(counts[table],)] = database.execute(f"SELECT COUNT(*) FROM {table}")
            try:
                if not any(damage_to_pages(database, table) for table in _VECTOR_TABLES):
                    for table in _VECTOR_TABLES:
                        rows = database.execute(f"SELECT * FROM {table}")
                        self._target.raw.executemany(f"INSERT INTO {table} VALUES (?,?,?,?)", rows)
            except failures:
                for table in _VECTOR_TABLES:
                    self._target.execute(f"DELETE FROM {table}")
        return counts

    def _keep(self, table: str, cell: Cell) -> bool:
        is_old = len(cell.values) == len(self._first_columns[table])
        columns = (self._first_columns if is_old else self._columns)[table]
        if len(columns) != len(cell.values):
            return False
        row: dict[str, Any] = dict(zip(columns, cell.values, strict=True))
        if "key" in row:
            row["key"] = cell.rowid
        if not (is_well_formed(table, row) if is_old else is_as_written(row)):
            return False
        self.version = 1 if is_old else self.version
        try:
            names, values = ", ".join(row), ", ".join("?" * len(row))
            self._target.execute(
                f"INSERT INTO {table} ({names}) VALUES ({values})", [*row.values()]
            )
        except sqlite3.IntegrityError:
            # No checksum covers a key. Of two rows with the same one, either may be the stranger.
            if "key" in row:
                self._doubted.add((table, cell.rowid))
            return False
        return True

    def _keep_last_keys(self, pages: Pages, roots: dict[str, int]) -> None:
        """So that no key is given twice, which would give a new text an old one's vector."""
        for cell in filter(None, pages.table(roots.get("sqlite_sequence", 0))):
            if [*map(type, cell.values)] == [str, int] and cell.values[1] < 2**40:
                raise_to = "UPDATE sqlite_sequence SET seq = MAX(seq, ?2) WHERE name = ?1"
                self._target.execute(raise_to, cell.values)


def _columns_of_version_1() -> dict[str, list[str]]:
    first = SqliteConnection(Path(":memory:"), 0)
    with closing(first.raw):
        migrate(first, MIGRATIONS[:1])
        return {table: first.columns(table) for table in IDENTITIES}
