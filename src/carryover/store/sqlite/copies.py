"""Copying a database that others may be using, through SQLite's own backup interface."""

import math
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from carryover.domain.errors import InvalidInput, StoreError
from carryover.domain.ids import new_id
from carryover.store.sqlite.connection import SqliteConnection

# The folders in which copies are made. A killed process leaves one behind.
_UNFINISHED = ".carryover-unfinished-"
_ABANDONED_SECONDS = 3600
_SIDE_FILES = ("-wal", "-shm", "-journal")


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """A private, empty `memory.db` on the same disk, so that it can be moved into place."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    discard_unfinished(path.parent, _ABANDONED_SECONDS)
    with TemporaryDirectory("", _UNFINISHED, path.parent, ignore_cleanup_errors=True) as folder:
        scratch = Path(folder, "memory.db")
        scratch.touch(mode=0o600)
        yield scratch


def discard_unfinished(folder: Path, older_than_seconds: float = -math.inf) -> None:
    """A copy that is still being made then fails, which is right if it holds forgotten text."""
    for scratch in folder.glob(f"{_UNFINISHED}*"):
        with suppress(OSError):
            if time.time() - scratch.stat().st_mtime > older_than_seconds:
                shutil.rmtree(scratch)


def write_backup(source: sqlite3.Connection, target: Path) -> None:
    """The target is replaced only by a whole and sound copy."""
    with scratch_beside(target) as scratch:
        with closing(sqlite3.connect(scratch)) as copy:
            source.backup(copy)
            # One file, which can be read from a drive that can't be written to.
            copy.execute("PRAGMA journal_mode = DELETE")
            if damage := damage_in(copy, thorough=False):
                raise StoreError(f"The store is damaged ({damage[0]}). Run `carryover doctor`.")
        os.replace(scratch, target)


def read_backup(source: Path, scratch: Path) -> None:
    """Copy a backup, which is never written to, and refuse it unless it is a sound store."""
    try:
        with (
            closing(sqlite3.connect(f"{source.absolute().as_uri()}?mode=ro", uri=True)) as backup,
            closing(sqlite3.connect(scratch)) as copy,
        ):
            backup.backup(copy)
            copy.execute("SELECT version, epoch FROM migrations, workspaces LIMIT 0")
            problem = next(iter(damage_in(copy, thorough=True)), None)
    except sqlite3.Error as error:
        problem = str(error)
    if problem:
        raise InvalidInput(
            f"{source} is not a sound Carryover backup ({problem}). Nothing was changed. "
            "For an export, use `carryover import`."
        )


def damage_in(database: sqlite3.Connection, *, thorough: bool) -> list[str]:
    check = "integrity_check" if thorough else "quick_check"
    findings = [finding for (finding,) in database.execute(f"PRAGMA {check}(20)")]
    # Newer versions of SQLite check the keyword index as well, which can be rebuilt.
    return [line for line in findings if line != "ok" and "fts5" not in line.lower()]


def start_new_epoch(restored: SqliteConnection) -> None:
    for (key,) in restored.rows("SELECT key FROM workspaces"):
        restored.execute("UPDATE workspaces SET epoch = ? WHERE key = ?", (new_id(), key))


def copy_keys(present: SqliteConnection, restored: SqliteConnection) -> None:
    """A key that has been revoked since the backup must stay revoked."""
    restored.execute("DELETE FROM keys")
    for row in present.rows("SELECT name, digest, record FROM keys"):
        restored.execute("INSERT INTO keys (name, digest, record) VALUES (?, ?, ?)", row)


def overwrite(live: SqliteConnection, restored: SqliteConnection, wait_ms: int) -> None:
    """One transaction on the live file, which other processes see as they would any other."""
    deadline = time.monotonic() + wait_ms / 1000

    def give_up_if_late(status: int, remaining: int, total: int) -> None:
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED) and time.monotonic() > deadline:
            raise StoreError("The store stayed locked by another process. Nothing was changed.")

    restored.raw.backup(live.raw, progress=give_up_if_late)


def set_aside(path: Path, target: Path) -> None:
    """Move a database with its log, which may hold its latest writes."""
    for suffix in (*_SIDE_FILES, ""):
        if os.path.exists(f"{path}{suffix}"):
            os.replace(f"{path}{suffix}", f"{target}{suffix}")
