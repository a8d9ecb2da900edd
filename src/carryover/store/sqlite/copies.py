"""Copying a database that others may be using, and putting a copy in its place."""

import math
import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from carryover.model.errors import StoreDamaged
from carryover.store.sqlite.connection import SqliteConnection

# The folders in which copies are made. A killed process leaves one behind.
UNFINISHED = ".carryover-unfinished-"
_ABANDONED_SECONDS = 3600
SIDE_FILES = ("-wal", "-shm", "-journal")


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """A private, empty `memory.db` on the same disk, so that it can be moved into place."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    discard_unfinished(path.parent, _ABANDONED_SECONDS)
    with TemporaryDirectory("", UNFINISHED, path.parent, ignore_cleanup_errors=True) as folder:
        scratch = Path(folder, "memory.db")
        scratch.touch(mode=0o600)
        yield scratch


def discard_unfinished(folder: Path, older_than_seconds: float = -math.inf) -> None:
    """A copy that is still being made then fails, which is right if it holds forgotten text."""
    for scratch in folder.glob(f"{UNFINISHED}*"):
        with suppress(OSError):
            if time.time() - scratch.stat().st_mtime > older_than_seconds:
                shutil.rmtree(scratch)


def write_backup(
    source: sqlite3.Connection, target: Path, damage: Callable[[sqlite3.Connection], str | None]
) -> None:
    """The target is replaced only by a whole copy, in which `damage` finds nothing."""
    with scratch_beside(target) as scratch:
        with closing(sqlite3.connect(scratch)) as copy:
            copy.execute("PRAGMA fullfsync = ON")
            source.backup(copy)
            # One file, which can be read from a drive that can't be written to.
            copy.execute("PRAGMA journal_mode = DELETE")
            if finding := damage(copy):
                raise StoreDamaged(f"The store is damaged ({finding}). Run `carryover doctor`.")
        os.replace(scratch, target)


def read_backup(source: Path, scratch: Path) -> str | None:
    """Copy a backup, which is never written to. If it is no store at all, say why."""
    try:
        with (
            closing(sqlite3.connect(f"{source.absolute().as_uri()}?mode=ro", uri=True)) as backup,
            closing(sqlite3.connect(scratch)) as copy,
        ):
            backup.backup(copy)
            copy.execute("SELECT version, epoch FROM migrations, workspaces LIMIT 0")
    except sqlite3.Error as error:
        return str(error)
    return None


def overwrite(live: SqliteConnection, restored: Path) -> None:
    """Within the caller's transaction, which SQLite's backup interface can't write in."""
    live.execute("ATTACH ? AS restored", (str(restored),))
    tables = "SELECT name FROM {}.sqlite_master WHERE type = 'table' AND rootpage > 0"
    in_both = live.rows(f"{tables.format('main')} INTERSECT {tables.format('restored')}")
    # Filling the other tables changes the one that holds their last keys.
    for (table,) in sorted(in_both, key=lambda row: row[0] == "sqlite_sequence"):
        live.execute(f"DELETE FROM main.{table}")
        live.execute(f"INSERT INTO main.{table} SELECT * FROM restored.{table}")


def copy_files(path: Path, target: Path) -> None:
    """Copy a database byte for byte, with its log, which may hold its latest writes."""
    remove_side_files(target)
    for suffix in ("", "-wal", "-journal"):
        with suppress(FileNotFoundError):
            shutil.copy(f"{path}{suffix}", f"{target}{suffix}")


def remove_side_files(path: Path) -> None:
    for suffix in SIDE_FILES:
        Path(f"{path}{suffix}").unlink(missing_ok=True)
