"""Putting a backup in the place of a store that others may be using."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from carryover.model.errors import InvalidInput, StoreDamaged
from carryover.store.protocol import Carry, Clock, Restored
from carryover.store.records.access import Stamp, create_workspace, find_workspace, start_new_epochs
from carryover.store.sqlite import copies
from carryover.store.sqlite.backup_folder import salts_of
from carryover.store.sqlite.connection import SqliteConnection
from carryover.store.sqlite.database import Database
from carryover.store.sqlite.repair import finding_in, repair


def restore(
    store: Database, source: Path, keep_at: Path, clock: Clock, carries: Sequence[Carry]
) -> Restored:
    with copies.scratch_beside(keep_at) as scratch, closing(store.at(scratch.parent)) as restored:
        # Opening it as a store brings an older format up to date.
        if problem := copies.read_backup(source, scratch) or _loss_in(restored, clock):
            raise InvalidInput(
                f"{source} is not a sound Carryover backup ({problem}). Nothing was changed. "
                "For an export, use `carryover import`."
            )
        with restored.new_connection() as connection:
            copy = _Copy(restored, connection, Stamp(clock(), None))
            copy.prepare()
            damaged = keep_at.with_suffix(".damaged") if finding_in(store) else None
            is_whole = not damaged or _make_readable(store, damaged, clock)
            # Under one lock, so that no write falls between the copy kept and the overwriting.
            with store.new_connection() as live, live.writing():
                salts = salts_of(live.raw)
                is_carried = not salts.isdisjoint(salts_of(connection.raw))
                for carry in carries:
                    copy.take(store, live, carry)
                if salts:
                    store.copy_while_locked(keep_at)
                # The keyword index's older segments still hold what was erased.
                connection.execute("INSERT INTO keywords (keywords) VALUES ('optimize')")
                copies.overwrite(live, scratch)
    return Restored(damaged or (keep_at if salts else None), is_carried and is_whole)


class _Copy:
    """The backup's copy, which no other process knows of."""

    def __init__(self, store: Database, connection: SqliteConnection, stamp: Stamp) -> None:
        self._store, self._connection, self._stamp = store, connection, stamp

    def prepare(self) -> None:
        """Start new epochs, and see that the keyword index can be erased from."""
        connection = self._connection
        start_new_epochs(connection)
        for (key,) in connection.rows("SELECT key FROM workspaces"):
            tx = self._store.transaction_on(connection, key, self._stamp)
            if tx.keywords.is_damaged():
                with connection.writing():
                    tx.texts.reindex_all()

    def take(self, present: Database, live: SqliteConnection, carry: Carry) -> None:
        connection = self._connection
        for key, name in live.rows("SELECT key, name FROM workspaces"):
            here = find_workspace(connection, name) or create_workspace(connection, name)
            with connection.writing():
                carry(
                    present.transaction_on(live, key, None),
                    self._store.transaction_on(connection, here, self._stamp),
                )


def _make_readable(damaged: Database, keep_at: Path, clock: Clock) -> bool:
    """So that the user's decisions can be taken from it. Returns whether it lost nothing."""
    try:
        return repair(damaged, keep_at, (), clock).is_whole
    except (StoreDamaged, InvalidInput):
        # No row may stand in the way back, and the file has been kept.
        copies.remove_side_files(damaged.path)
        damaged.path.unlink()
        return False


def _loss_in(backup: Database, clock: Clock) -> str | None:
    """Damage that took nothing but an index is repaired. Returns any other."""
    finding = finding_in(backup)
    if finding and repair(backup, backup.path.with_name("unsound"), (), clock).is_whole:
        return None
    return finding
