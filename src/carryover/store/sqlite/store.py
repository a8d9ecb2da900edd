"""The SQLite store, with its backups. Their code is imported on use, which spares a hook."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from carryover.model.errors import StoreDamaged
from carryover.model.records import Key
from carryover.store.migrations import refuse_if_newer, stored_version
from carryover.store.protocol import Backup, Carry, Repaired, Restored
from carryover.store.records.access import Stamp, find_workspace
from carryover.store.records.keys import find_key
from carryover.store.sqlite.connection import SqliteConnection, translated_errors
from carryover.store.sqlite.database import Database
from carryover.store.sqlite.mounts import on_network_drive
from carryover.store.sqlite.schema import MIGRATIONS
from carryover.store.transaction import Transaction


class SqliteStore(Database):
    @property
    def location(self) -> str:
        return str(self.path)

    @property
    def has_large_copy(self) -> threading.Event:
        return self._cache.has_large_copy

    def find_key(self, digest: str) -> Key | None:
        with self._connection() as connection:
            return find_key(connection, digest, MIGRATIONS)

    def purge(self, workspace: str, erase: Callable[[Transaction], object]) -> list[str]:
        from carryover.store.sqlite.purge import purge_backups, rewrite
        from carryover.store.upgrade import last_change

        def erase_in(backup: SqliteConnection) -> None:
            self.migrate(backup)
            if key := find_workspace(backup, workspace):
                # At its own time, by which it is told from newer backups.
                erase(self.transaction_on(backup, key, Stamp(last_change(backup), None)))

        left = purge_backups(self._backups, self.wait_ms, erase_in)
        with self._connection() as connection:
            return left if rewrite(connection) else [self.location, *left]

    def backup(self, target: Path) -> None:
        from carryover.store.sqlite.copies import write_backup
        from carryover.store.sqlite.damage import damage_in

        with self._connection() as connection:
            refuse_if_newer(stored_version(connection), MIGRATIONS)
            write_backup(connection.raw, target, damage_in)

    def backups(self) -> list[Backup]:
        from carryover.store.sqlite.backup_folder import backups_in, salts_of

        salts = None
        with suppress(StoreDamaged), self._connection() as connection:
            salts = salts_of(connection.raw)
        return list(backups_in(self._backups, salts))

    def restore(
        self, source: Path, keep_at: Path, clock: Callable[[], datetime], carries: Sequence[Carry]
    ) -> Restored:
        from carryover.store.sqlite.restoring import restore

        return restore(self, source, keep_at, clock, carries)

    def repair(
        self, keep_at: Path, backups: Sequence[Path], clock: Callable[[], datetime]
    ) -> Repaired:
        from carryover.store.sqlite.repair import repair

        with translated_errors(self.path):
            return repair(self, keep_at, backups, clock)

    def warnings(self) -> list[str]:
        if not on_network_drive(self.path.parent):
            return []
        return [
            f"The store at {self.path} is on a network drive, where SQLite's locks may fail and "
            "use from two machines can damage it. Set CARRYOVER_HOME to a local folder."
        ]
