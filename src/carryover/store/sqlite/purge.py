"""Getting deleted text out of a database's bytes.

A DELETE leaves it in three places: the keyword index's older segments, the spare room of pages that
were once rebalanced, and the write-ahead log.
"""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from carryover.model.errors import StoreError
from carryover.store.sqlite.backup_folder import files_in, is_set_aside
from carryover.store.sqlite.connection import SqliteConnection
from carryover.store.sqlite.copies import discard_unfinished

_Erase = Callable[[SqliteConnection], object]


def rewrite(connection: SqliteConnection) -> bool:
    """Rewrite the file from its live rows. False if it stayed busy, or the disk is full."""
    try:
        with connection.writing():
            connection.execute("INSERT INTO keywords (keywords) VALUES ('optimize')")
        connection.execute("VACUUM")
        # A checkpoint waits for readers, but gives up at once while another checkpoint runs.
        return any(_empty_log(connection) for _ in range(3))
    except sqlite3.OperationalError:
        return False


def purge_backups(folder: Path, wait_ms: int, erase: _Erase) -> list[str]:
    """Erase in each backup and rewrite it. Returns the files that can't be read or written."""
    discard_unfinished(folder)
    return [
        str(path)
        for path in files_in(folder)
        if is_set_aside(path) or not _purge_backup(path, wait_ms, erase)
    ]


def _purge_backup(path: Path, wait_ms: int, erase: _Erase) -> bool:
    try:
        connection = SqliteConnection(path, wait_ms)
        with closing(connection.raw):
            # Another program's database must not be migrated into a store.
            connection.execute("SELECT epoch, salt FROM workspaces LIMIT 0")
            with connection.writing():
                erase(connection)
            return rewrite(connection)
    except (sqlite3.Error, StoreError):
        return False


def _empty_log(connection: SqliteConnection) -> bool:
    [(busy, _, _)] = connection.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    if busy:
        time.sleep(0.1)
    return not busy
