"""The PostgreSQL store: its pool of connections and its transactions."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import TypeVar

import psycopg
from psycopg_pool import ConnectionPool

from carryover.model.errors import StoreError
from carryover.model.records import Key
from carryover.store.answers import Answers
from carryover.store.engine import Analyzer, BeforeUpgrade, Row
from carryover.store.loaded.cache import Cache
from carryover.store.loaded.indexes import Engine, Indexes, Loading
from carryover.store.migrations import UPGRADING, migrate, refuse_if_newer
from carryover.store.postgres.connection import PostgresConnection, Raw, describe, translated_errors
from carryover.store.postgres.keywords import PostgresKeywords
from carryover.store.postgres.schema import INCARNATION, MIGRATIONS
from carryover.store.postgres.vectors import PostgresVectors
from carryover.store.protocol import Backup, Carry, Repaired, Restored
from carryover.store.records.access import Access, Stamp, create_workspace
from carryover.store.records.keys import find_key
from carryover.store.transaction import Transaction
from carryover.store.upgrade import upgrade_rows

_ENGINE = Engine(PostgresKeywords, PostgresVectors)
_CONNECT_SECONDS = 10
_PREPARED = 300
_VERSIONS_KEPT = 256
# Any number will do, as long as every version uses the same.
_MIGRATION_LOCK = 0x6361727279
# Clients keep old servers running across an upgrade, hence the version.
_FORMAT = "(SELECT MAX(version) FROM migrations)"
# In pairs, since two statements that are sent as one are planned anew each time.
_BEGIN_READING = (
    "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    f"SELECT key, {_FORMAT}, xmin || ' ' || {INCARNATION} FROM workspaces WHERE name = ?",
)
# The row stays locked until the commit, so log numbers and keys are taken in the order of commits.
_BEGIN_WRITING = (
    "BEGIN ISOLATION LEVEL READ COMMITTED",
    "UPDATE workspaces SET last_number = last_number WHERE name = ?"
    f" RETURNING key, {_FORMAT}, NULL",
)

_Opened = TypeVar("_Opened")


class PostgresStore:
    def __init__(
        self,
        url: str,
        analyze: Analyzer,
        wait_ms: int,
        before_upgrade: BeforeUpgrade,
        loading: Loading,
        pool_size: int,
    ) -> None:
        self._url, self._location = url, describe(url)
        self._analyze, self._wait_ms, self._pool_size = analyze, wait_ms, pool_size
        self._before_upgrade = before_upgrade
        self._loading, self._cache = loading, Cache(loading.megabytes)
        # Every write begins by touching its workspace's row, whose version so stands for it all.
        self._answers = lru_cache(_VERSIONS_KEPT)(Answers)
        self._pool: ConnectionPool[Raw] | None = None
        self._opening = threading.Lock()

    @property
    def location(self) -> str:
        return self._location

    @property
    def has_large_copy(self) -> threading.Event:
        return self._cache.has_large_copy

    @contextmanager
    def read(self, workspace: str) -> Iterator[Transaction]:
        with self._begun(workspace, _BEGIN_READING) as (raw, key, version):
            answers = self._answers((key, version))
            yield self._transaction(PostgresConnection(raw, answers), key, None)

    @contextmanager
    def write(
        self, workspace: str, clock: Callable[[], datetime], actor: str | None = None
    ) -> Iterator[Transaction]:
        with self._begun(workspace, _BEGIN_WRITING) as (raw, key, _):
            yield self._transaction(PostgresConnection(raw), key, Stamp(clock(), actor))

    def find_key(self, digest: str) -> Key | None:
        with self._lent(lambda raw: find_key(PostgresConnection(raw), digest, MIGRATIONS)) as lent:
            return lent[1]

    def purge(self, workspace: str, erase: Callable[[Transaction], object]) -> list[str]:
        """Rewriting the tables would lock out every workspace, so that is left to the operator."""
        return [
            f"{self._location}: its write-ahead log, replicas and backups, "
            "and its files' free space until VACUUM FULL"
        ]

    def backup(self, target: Path) -> None:
        raise StoreError(
            "PostgreSQL is backed up by its own tools. Use pg_dump, or `carryover export`."
        )

    def backups(self) -> list[Backup]:
        return []

    def restore(
        self, source: Path, keep_at: Path, clock: Callable[[], datetime], carries: Sequence[Carry]
    ) -> Restored:
        raise StoreError(
            "PostgreSQL is restored by its own tools. Use pg_restore, or `carryover import`."
        )

    def check(self) -> str | None:
        [(failures,)] = self._ask(
            "SELECT checksum_failures FROM pg_stat_database WHERE datname = current_database()"
        )
        return f"PostgreSQL has met {failures} pages with a wrong checksum." if failures else None

    def repair(
        self, keep_at: Path, backups: Sequence[Path], clock: Callable[[], datetime]
    ) -> Repaired:
        raise StoreError("PostgreSQL is repaired by its own tools. Use REINDEX or pg_restore.")

    def warnings(self) -> list[str]:
        unsafe = self._ask(
            "SELECT name FROM pg_settings WHERE setting = 'off'"
            " AND name IN ('fsync', 'synchronous_commit', 'full_page_writes')"
        )
        return [
            f"PostgreSQL's {name} is off, so a crash can lose saved entries. Turn it on."
            for (name,) in unsafe
        ]

    def close(self) -> None:
        self._cache.clear()
        with self._opening:
            pool, self._pool = self._pool, None
        if pool:
            pool.close()

    def _ask(self, sql: str) -> list[Row]:
        with self._lent(lambda raw: PostgresConnection(raw).rows(sql)) as (_, rows):
            return rows

    def _transaction(
        self, connection: PostgresConnection, workspace: int, stamp: Stamp | None
    ) -> Transaction:
        indexes = Indexes(_ENGINE, self._cache, self._loading)
        return Transaction(Access(connection, workspace, stamp), indexes, self._analyze)

    @contextmanager
    def _begun(self, workspace: str, begin: tuple[str, str]) -> Iterator[tuple[Raw, int, str]]:
        def opening(raw: Raw) -> list[Row]:
            connection = PostgresConnection(raw)
            connection.execute(begin[0])
            return connection.rows(begin[1], (workspace,))

        while True:
            with self._lent(opening) as (raw, rows):
                for key, its_format, version in rows:
                    refuse_if_newer(its_format, MIGRATIONS)
                    yield raw, key, version
                    return
                raw.commit()
                create_workspace(PostgresConnection(raw), workspace)

    @contextmanager
    def _lent(self, opening: Callable[[Raw], _Opened]) -> Iterator[tuple[Raw, _Opened]]:
        """A connection that `opening` has shown to be alive, with what that returned.

        The pool commits when the block ends, or rolls back if it fails.
        """
        with translated_errors(self._location):
            pool = self._opened()
            for tries_left in range(pool.max_size, -1, -1):
                with pool.connection() as raw:
                    try:
                        opened = opening(raw)
                    except psycopg.OperationalError:
                        if not (raw.broken and tries_left):
                            raise
                    else:
                        yield raw, opened
                        return
                # The database has probably restarted, so the others are dead too.
                pool.check()

    def _opened(self) -> ConnectionPool[Raw]:
        with self._opening:
            if self._pool is None:
                self._migrate()
                self._pool = ConnectionPool(
                    self._url,
                    kwargs={"autocommit": True, "connect_timeout": _CONNECT_SECONDS},
                    min_size=1,
                    max_size=max(self._pool_size, 1),
                    configure=self._configure,
                    timeout=max(self._wait_ms / 1000, 1),
                    # Past this the pool starts afresh, rather than waiting ever longer to retry.
                    reconnect_timeout=4,
                    # Only a new call would start it again, and every caller may be waiting already.
                    reconnect_failed=ConnectionPool.check,
                    open=True,
                )
            return self._pool

    def _migrate(self) -> None:
        """On a connection of its own, whose failure says why, as the pool's would not."""
        with psycopg.connect(self._url, connect_timeout=_CONNECT_SECONDS) as raw:
            connection = PostgresConnection(raw)
            connection.execute(f"SET lock_timeout = {max(self._wait_ms, 1)}")
            try:
                connection.execute("SELECT pg_advisory_xact_lock(?)", (_MIGRATION_LOCK,))
            except psycopg.errors.LockNotAvailable as error:
                raise StoreError(UPGRADING) from error
            if 0 < (version := migrate(connection, MIGRATIONS)) < MIGRATIONS[-1].version:
                self._before_upgrade(connection.rows("SELECT COUNT(*) FROM texts")[0][0])
                upgrade_rows(connection, version, partial(self._transaction, connection))

    def _configure(self, raw: Raw) -> None:
        raw.prepare_threshold, raw.prepared_max = 1, _PREPARED
        PostgresConnection(raw).execute(
            f"SET lock_timeout = {max(self._wait_ms, 1)};"
            # A server that vanishes in mid-write must not hold its workspace's lock for ever.
            " SET idle_in_transaction_session_timeout = '10min';"
            " SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10;"
            " SET client_encoding = 'UTF8';"
            # Every query reads a few rows through an index, and many run at once.
            " SET jit = off; SET random_page_cost = 1.1; SET max_parallel_workers_per_gather = 0;"
            " SET enable_seqscan = off; SET plan_cache_mode = force_generic_plan"
        )
