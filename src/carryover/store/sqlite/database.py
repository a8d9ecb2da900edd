"""One SQLite file: its connections, its transactions and its upgrade."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from carryover.model.errors import StoreError
from carryover.store.engine import Analyzer, BeforeUpgrade
from carryover.store.loaded.cache import Cache
from carryover.store.loaded.indexes import Engine, Indexes, Loading
from carryover.store.migrations import UPGRADING, migrate, refuse_if_newer, stored_version
from carryover.store.records.access import Access, Stamp, create_workspace, find_workspace
from carryover.store.sqlite.connection import SqliteConnection, is_busy, translated_errors
from carryover.store.sqlite.keywords import SqliteKeywords
from carryover.store.sqlite.mounts import on_network_drive
from carryover.store.sqlite.schema import MIGRATIONS
from carryover.store.sqlite.vectors import SqliteVectors
from carryover.store.transaction import Transaction

_ENGINE = Engine(SqliteKeywords, SqliteVectors)


class Database:
    def __init__(
        self,
        home: Path,
        analyze: Analyzer,
        wait_ms: int,
        before_upgrade: BeforeUpgrade,
        loading: Loading,
    ) -> None:
        self.path = home / "memory.db"
        self._backups = home / "backups"
        self._analyze = analyze
        self.wait_ms = wait_ms
        self._before_upgrade = before_upgrade
        # Each with the identity of the file that it opened.
        self._idle: list[tuple[int, SqliteConnection]] = []
        self._loading, self._cache = loading, Cache(loading.megabytes)

    @contextmanager
    def read(self, workspace: str) -> Iterator[Transaction]:
        with self._connection() as connection:
            # A workspace's key is looked up within the transaction, as a restore may change it.
            while True:
                with connection.reading():
                    if key := find_workspace(connection, workspace):
                        yield self.transaction_on(connection, key, None)
                        return
                create_workspace(connection, workspace)

    @contextmanager
    def write(
        self, workspace: str, clock: Callable[[], datetime], actor: str | None = None
    ) -> Iterator[Transaction]:
        with self._connection() as connection, connection.writing():
            key = find_workspace(connection, workspace) or create_workspace(connection, workspace)
            yield self.transaction_on(connection, key, Stamp(clock(), actor))

    def check(self) -> str | None:
        from carryover.store.sqlite.damage import damage_in

        with self.new_connection() as connection:
            connection.execute("BEGIN")
            refuse_if_newer(stored_version(connection), MIGRATIONS)
            return damage_in(connection.raw)

    def close(self) -> None:
        self._cache.clear()
        while self._idle:
            self._idle.pop()[1].raw.close()

    def at(self, home: Path) -> "Database":
        return Database(home, self._analyze, self.wait_ms, lambda texts: None, self._loading)

    @contextmanager
    def new_connection(self) -> Iterator[SqliteConnection]:
        """One that has nothing cached, and is not used again."""
        with translated_errors(self.path):
            _, connection = self._connect_anew()
            with closing(connection.raw):
                yield connection

    def copy_while_locked(self, target: Path) -> None:
        """Only its pages are checked, since the records may be of an older format."""
        from carryover.store.sqlite.copies import write_backup
        from carryover.store.sqlite.damage import damage_to_pages

        # The connection that holds the write lock can't be copied from.
        with closing(sqlite3.connect(self.path)) as source:
            write_backup(source, target, damage_to_pages)

    def migrate(self, connection: SqliteConnection) -> bool:
        """The store or a copy, in the caller's transaction. True if it took out a credential."""
        if not 0 < (version := migrate(connection, MIGRATIONS)) < MIGRATIONS[-1].version:
            return False
        from carryover.store.upgrade import upgrade_rows

        return upgrade_rows(connection, version, partial(self.transaction_on, connection))

    def transaction_on(
        self, connection: SqliteConnection, workspace: int, stamp: Stamp | None
    ) -> Transaction:
        # Clients keep old servers running across an upgrade.
        refuse_if_newer(stored_version(connection), MIGRATIONS)
        indexes = Indexes(_ENGINE, self._cache, self._loading)
        return Transaction(Access(connection, workspace, stamp), indexes, self._analyze)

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
        # Only a store that nobody has open can leave its log, so no other pays for the look.
        is_unused = not Path(f"{self.path}-shm").exists()
        connection = SqliteConnection(self.path, self.wait_ms)
        try:
            if is_unused and on_network_drive(self.path.parent):
                connection.leave_write_ahead_log()
            if _version(connection) < MIGRATIONS[-1].version:
                self._upgrade(connection)
        except BaseException:
            connection.raw.close()
            raise
        return connection

    def _upgrade(self, connection: SqliteConnection) -> None:
        if not on_network_drive(self.path.parent):
            connection.use_write_ahead_log()
        try:
            with connection.writing():
                # Read again under the lock: another process may have just done this.
                if 0 < (version := _version(connection)) < MIGRATIONS[-1].version:
                    self._before_upgrade(connection.rows("SELECT COUNT(*) FROM texts")[0][0])
                    self.copy_while_locked(self._backups / f"before-format-{version + 1}.db")
                if not self.migrate(connection):
                    return
                from carryover.store.sqlite.purge import purge_backups, rewrite

                # The backups have those credentials too. Before the commit, so no kill skips it.
                purge_backups(self._backups, self.wait_ms, self.migrate)
        except sqlite3.OperationalError as error:
            if is_busy(error) and _version(connection):
                raise StoreError(UPGRADING) from error
            raise
        rewrite(connection)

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
