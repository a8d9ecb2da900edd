"""The SQLite store: its file, its connections and its transactions."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from carryover.domain.errors import StoreError
from carryover.store.indexes import KeywordIndex, VectorIndex
from carryover.store.migrations import migrate, refuse_if_newer, stored_version
from carryover.store.protocol import Analyzer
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
        self._idle: list[SqliteConnection] = []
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
        def erase_in(backup: SqliteConnection) -> None:
            migrate(backup, MIGRATIONS)
            if key := find_workspace(backup, workspace):
                erase(self._transaction(backup, key, Stamp(clock(), None)))

        backups = sorted((self.path.parent / "backups").glob("*.db"))
        left = [str(path) for path in backups if not purge_backup(path, self._wait_ms, erase_in)]
        with self._connection() as connection:
            return left if rewrite(connection) else [self.location, *left]

    def check(self) -> list[str]:
        with self._connection() as connection:
            findings = [finding for (finding,) in connection.rows("PRAGMA integrity_check(20)")]
        # Newer versions of SQLite check the keyword index as well, which can be rebuilt.
        return [line for line in findings if line != "ok" and "fts5" not in line.lower()]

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
            self._idle.pop().raw.close()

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
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self._connect()
            try:
                yield connection
            finally:
                self._idle.append(connection)

    def _connect(self) -> SqliteConnection:
        self._create_privately(self.path)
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
        self._create_privately(target)
        with (
            closing(sqlite3.connect(self.path)) as source,
            closing(sqlite3.connect(target)) as copy,
        ):
            source.backup(copy)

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
