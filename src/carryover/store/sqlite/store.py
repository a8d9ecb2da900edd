"""The SQLite store: its file, its connections and its transactions."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from carryover.domain.errors import StoreDamaged, StoreError
from carryover.store.indexes import KeywordIndex, VectorIndex
from carryover.store.migrations import migrate, refuse_if_newer, stored_version
from carryover.store.protocol import Analyzer, Carry
from carryover.store.records.access import Access, Stamp, create_workspace, find_workspace
from carryover.store.sqlite.connection import SqliteConnection, translated_errors
from carryover.store.sqlite.keywords import SqliteKeywords
from carryover.store.sqlite.mounts import on_network_drive
from carryover.store.sqlite.purge import purge_backup, rewrite
from carryover.store.sqlite.schema import MIGRATIONS
from carryover.store.sqlite.vectors import LoadedVectors, SqliteVectors
from carryover.store.transaction import Transaction


class SqliteStore:
    def __init__(self, home: Path, analyze: Analyzer, wait_ms: int) -> None:
        self.path = home / "memory.db"
        self._analyze = analyze
        self._wait_ms = wait_ms
        # Each with the identity of the file that it opened.
        self._idle: list[tuple[int, SqliteConnection]] = []
        self._vectors = LoadedVectors()

    @property
    def location(self) -> str:
        return str(self.path)

    @contextmanager
    def read(self, workspace: str) -> Iterator[Transaction]:
        with self._connection() as connection:
            key = self._workspace(connection, workspace)
            with connection.transaction(write=False):
                yield self._transaction(connection, key, None)

    @contextmanager
    def write(
        self, workspace: str, clock: Callable[[], datetime], actor: str | None = None
    ) -> Iterator[Transaction]:
        with self._connection() as connection:
            key = self._workspace(connection, workspace)
            with connection.transaction(write=True):
                yield self._transaction(connection, key, Stamp(clock(), actor))

    def purge(
        self, workspace: str, clock: Callable[[], datetime], erase: Callable[[Transaction], object]
    ) -> list[str]:
        from carryover.store.sqlite.copies import discard_unfinished

        def erase_in(backup: SqliteConnection) -> None:
            migrate(backup, MIGRATIONS)
            if key := find_workspace(backup, workspace):
                erase(self._transaction(backup, key, Stamp(clock(), None)))

        folder = self.path.parent / "backups"
        discard_unfinished(folder)
        backups = sorted(folder.glob("*.db"))
        left = [str(path) for path in backups if not purge_backup(path, self._wait_ms, erase_in)]
        left += map(str, sorted(folder.glob("*.damaged")))
        with self._connection() as connection:
            return left if rewrite(connection) else [self.location, *left]

    def backup(self, target: Path) -> None:
        from carryover.store.sqlite.copies import write_backup

        with self._connection() as connection:
            write_backup(connection.raw, target)

    def restore(
        self, source: Path, keep_at: Path, clock: Callable[[], datetime], carry: Carry
    ) -> Path | None:
        from carryover.store.sqlite import copies

        with copies.scratch_beside(keep_at) as scratch:
            copies.read_backup(source, scratch)
            # Opening it as a store brings an older format up to date.
            with closing(SqliteStore(scratch.parent, self._analyze, self._wait_ms)) as restored:
                with restored._connection() as copy, copy.transaction(write=True):
                    refuse_if_newer(stored_version(copy), MIGRATIONS)
                    copies.start_new_epoch(copy)
                kept = self._make_way(restored, keep_at, Stamp(clock(), None), carry)
                with restored._connection() as copy, self._connection() as live:
                    copies.overwrite(live, copy, self._wait_ms)
        return kept

    def check(self) -> list[str]:
        from carryover.store.sqlite.copies import damage_in

        with self._connection() as connection:
            return damage_in(connection.raw, thorough=True)

    def warnings(self) -> list[str]:
        if not on_network_drive(self.path.parent):
            return []
        return [
            f"The store at {self.path} is on a network drive, where SQLite's locks may fail and "
            "use from two machines can damage it. Set CARRYOVER_HOME to a local folder."
        ]

    def close(self) -> None:
        self._vectors = LoadedVectors()
        while self._idle:
            self._idle.pop()[1].raw.close()

    def _make_way(
        self, restored: "SqliteStore", keep_at: Path, stamp: Stamp, carry: Carry
    ) -> Path | None:
        """Keep the present store. If it is damaged, that is done by moving it, byte for byte."""
        from carryover.store.sqlite.copies import set_aside

        if not self.path.exists():
            return None
        # As much as can still be read.
        with suppress(StoreDamaged):
            self._carry_to(restored, stamp, carry)
        with suppress(StoreDamaged):
            if not self.check():
                self.backup(keep_at)
                return keep_at
        self.close()
        set_aside(self.path, keep_at.with_suffix(".damaged"))
        return keep_at.with_suffix(".damaged")

    def _carry_to(self, restored: "SqliteStore", stamp: Stamp, carry: Carry) -> None:
        from carryover.store.sqlite.copies import copy_keys

        with restored._connection() as copy, self._connection() as live:
            for key, name in live.rows("SELECT key, name FROM workspaces"):
                there = restored._workspace(copy, name)
                with live.transaction(write=False), copy.transaction(write=True):
                    carry(
                        self._transaction(live, key, None),
                        restored._transaction(copy, there, stamp),
                    )
            with copy.transaction(write=True):
                copy_keys(live, copy)
            rewrite(copy)

    def _transaction(
        self, connection: SqliteConnection, workspace: int, stamp: Stamp | None
    ) -> Transaction:
        # Clients keep old servers running across an upgrade.
        refuse_if_newer(stored_version(connection), MIGRATIONS)
        return Transaction(Access(connection, workspace, stamp), self._indexes, self._analyze)

    def _indexes(self, access: Access) -> tuple[KeywordIndex, VectorIndex]:
        return SqliteKeywords(access), SqliteVectors(access, self._vectors)

    def _workspace(self, connection: SqliteConnection, name: str) -> int:
        return find_workspace(connection, name) or create_workspace(connection, name)

    @contextmanager
    def _connection(self) -> Iterator[SqliteConnection]:
        with translated_errors(self.path):
            file, connection = self._take_idle() or self._connect_anew()
            try:
                yield connection
            finally:
                self._idle.append((file, connection))

    def _take_idle(self) -> tuple[int, SqliteConnection] | None:
        """Never one whose file has been moved away, where its writes would be lost."""
        with suppress(IndexError):
            while (idle := self._idle.pop())[0] != _identity(self.path):
                idle[1].raw.close()
            return idle
        return None

    def _connect_anew(self) -> tuple[int, SqliteConnection]:
        self._create_privately(self.path)
        return _identity(self.path), self._connect()

    def _connect(self) -> SqliteConnection:
        connection = SqliteConnection(self.path, self._wait_ms)
        try:
            if _version(connection) < MIGRATIONS[-1].version:
                self._upgrade(connection)
        except BaseException:
            connection.raw.close()
            raise
        return connection

    def _upgrade(self, connection: SqliteConnection) -> None:
        if not on_network_drive(self.path.parent):
            connection.use_write_ahead_log()
        with connection.transaction(write=True):
            # Read again under the lock: another process may have just done this.
            version = _version(connection)
            if 0 < version < MIGRATIONS[-1].version:
                self._copy_to(self.path.parent / "backups" / f"before-format-{version + 1}.db")
            migrate(connection, MIGRATIONS)

    def _copy_to(self, target: Path) -> None:
        from carryover.store.sqlite.copies import write_backup

        # The connection that holds the write lock can't be copied from.
        with closing(sqlite3.connect(self.path)) as source:
            write_backup(source, target)

    @staticmethod
    def _create_privately(path: Path) -> None:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Only if missing: closing any descriptor of a file drops this process's locks on it.
            if not path.exists():
                path.touch(mode=0o600)
        except OSError as error:
            raise StoreError(
                f"Can't create {path}: {error.strerror}. "
                "Set CARRYOVER_HOME to a folder that you can write to."
            ) from error


def _version(connection: SqliteConnection) -> int:
    has_ledger = connection.rows("SELECT 1 FROM sqlite_master WHERE name = 'migrations'")
    return stored_version(connection) if has_ledger else 0


def _identity(path: Path) -> int:
    try:
        return path.stat().st_ino
    except OSError:
        return -1
