"""Putting a sound store in the place of a damaged one that others may be using."""

import os
import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from carryover.model.errors import StoreDamaged, StoreError
from carryover.model.ids import new_id
from carryover.store.protocol import Clock, Gap, Repaired
from carryover.store.records.access import EVERYWHERE, Stamp, insert, start_new_epochs
from carryover.store.sqlite import copies
from carryover.store.sqlite.backup_folder import salts_of
from carryover.store.sqlite.connection import SqliteConnection, is_busy, is_damage
from carryover.store.sqlite.database import Database
from carryover.store.sqlite.gaps import Gaps
from carryover.store.sqlite.salvage import Salvage
from carryover.store.transaction import Transaction
from carryover.store.upgrade import upgrade_rows

_ATTEMPTS = 3


class _Overtaken(Exception):
    """Another process wrote to the damaged store after it was read."""


def repair(store: Database, keep_at: Path, backups: Sequence[Path], clock: Clock) -> Repaired:
    """The store is not written to until its replacement is whole and has been checked."""
    store.close()
    for _ in range(_ATTEMPTS):
        with (
            suppress(_Overtaken),
            copies.scratch_beside(keep_at) as scratch,
            closing(store.at(scratch.parent)) as rebuilt,
        ):
            damaged = scratch.with_name("damaged")
            # Before the store is opened, since closing a descriptor of it drops its locks.
            copies.copy_files(store.path, keep_at)
            with closing(_Lock(store)) as lock:
                if not lock.copy_to(damaged):
                    copies.copy_files(keep_at, damaged)
                repaired = _rebuild(rebuilt, damaged, backups, Stamp(clock(), None))
                is_replaced = lock.overwrite_with(scratch)
            if not is_replaced or finding_in(store):
                store.close()
                copies.remove_side_files(store.path)
                os.replace(scratch, store.path)
            return repaired
    raise StoreError("Other processes kept writing to the damaged store. Stop them and try again.")


def finding_in(store: Database) -> str | None:
    try:
        return store.check()
    except StoreDamaged as error:
        return str(error.__cause__ or error)


class _Lock:
    """Holds off the store's writers. If it is too damaged to be locked, they can't write either."""

    def __init__(self, store: Database) -> None:
        connect = partial(sqlite3.connect, store.path, store.wait_ms / 1000, isolation_level=None)
        self._writer, self._reader = connect(), connect()
        try:
            self._writer.execute("BEGIN IMMEDIATE")
            self._seen: int | None = self._writes()
        except sqlite3.Error as error:
            if not is_damage(error):
                self.close()
                raise
            self._seen = None
        self._has_log = Path(f"{store.path}-wal").exists()

    def copy_to(self, target: Path) -> bool:
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(target)) as copy:
            self._reader.backup(copy)
            return True
        return False

    def overwrite_with(self, source: Path) -> bool:
        """In one transaction, which running servers follow as they would any other."""

        def check_once_locked(status: int, remaining: int, total: int) -> None:
            is_stale = self._has_log and remaining and self._writes() != self._seen
            if is_stale or status == sqlite3.SQLITE_BUSY:
                raise _Overtaken

        if self._seen is None:
            return False
        # SQLite's backup interface can't write in our transaction. Without a write-ahead log the
        # lock can be kept past its end. With one, a write in between can be seen.
        if not self._has_log:
            self._writer.execute("PRAGMA locking_mode = EXCLUSIVE")
        self._writer.rollback()
        try:
            with closing(sqlite3.connect(source)) as rebuilt:
                rebuilt.backup(self._writer, pages=16, progress=check_once_locked)
        except sqlite3.Error as error:
            if is_busy(error):
                raise
            return False
        return True

    def close(self) -> None:
        self._reader.close()
        self._writer.close()

    def _writes(self) -> int:
        return int(self._reader.execute("PRAGMA data_version").fetchone()[0])


def _rebuild(store: Database, damaged: Path, backups: Sequence[Path], stamp: Stamp) -> Repaired:
    with store.new_connection() as connection:
        salvage = Salvage(connection)
        with connection.writing():
            salvage.read(damaged)
        saved = store.path.parent / "saved" / store.path.name
        backup = _copy_a_backup(store, backups, saved, salts_of(connection.raw))
        connection.execute("ATTACH ? AS saved", (str(saved),))
        with connection.writing():
            open_on = partial(store.transaction_on, connection)
            gaps: list[Gap] = []
            for key in _workspaces(connection, salvage.losses["workspaces"]):
                tx = open_on(key, stamp).seen_from(EVERYWHERE)
                gaps += Gaps(connection, key, tx, salvage.losses).fill()
            for key in _workspaces(connection, 0):
                _mend_indexes(connection, open_on(key, stamp))
            if gaps or +salvage.losses:
                start_new_epochs(connection)
            upgrade_rows(connection, salvage.version, open_on)
        connection.execute("DETACH saved")
        [(entries,)] = connection.rows("SELECT COUNT(*) FROM entries")
    if finding := finding_in(store):
        raise StoreDamaged(f"The store can't be repaired ({finding}). Use `carryover restore`.")
    return Repaired(entries, backup, gaps, sorted(+salvage.losses))


def _copy_a_backup(
    store: Database, backups: Sequence[Path], target: Path, salts: set[str]
) -> Path | None:
    """The first that is sound and this store's, in today's format. If none is, an empty store."""
    for backup in backups:
        target.parent.mkdir()
        with closing(store.at(target.parent)) as copy, suppress(StoreError):
            if not (copies.read_backup(backup, target) or finding_in(copy)):
                with copy.new_connection() as connection:
                    if not salts or salts & salts_of(connection.raw):
                        return backup
        shutil.rmtree(target.parent)
    with store.at(target.parent).new_connection():
        return None


def _workspaces(connection: SqliteConnection, lost: int) -> list[int]:
    """Their keys. One whose own row is lost gets the backup's, or else a new one."""
    if lost:
        connection.execute("INSERT OR IGNORE INTO workspaces SELECT * FROM saved.workspaces")
    for (key,) in connection.rows(
        "SELECT workspace FROM log UNION SELECT workspace FROM entries"
        " EXCEPT SELECT key FROM workspaces"
    ):
        for name in ("default", f"recovered-{key}"):
            row = {"key": key, "name": name, "epoch": new_id(), "salt": new_id(), "last_number": 0}
            insert(connection, "workspaces", row, "ON CONFLICT DO NOTHING")
    return [key for (key,) in connection.rows("SELECT key FROM workspaces")]


def _mend_indexes(connection: SqliteConnection, tx: Transaction) -> None:
    """The keywords are made afresh. Vectors take long to make, so those of sound texts stay."""
    tx.texts.reindex_all()
    [(last,)] = connection.rows("SELECT COALESCE(MAX(last_text), 0) FROM vector_blocks")
    [(highest,)] = connection.rows("SELECT TOTAL(seq) FROM sqlite_sequence WHERE name = 'texts'")
    if not (isinstance(last, int) and last <= highest):
        tx.vectors.clear()
        return
    present = {key for (key,) in connection.rows("SELECT key FROM texts")}
    tx.vectors.remove([key for key in range(1, last + 1) if key not in present])
