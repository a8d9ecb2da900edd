"""Laying a store out afresh from its records, where an index is too damaged to be dropped."""

from collections.abc import Callable
from contextlib import suppress
from sqlite3 import OperationalError

from carryover.model.errors import StoreDamaged
from carryover.store.migrations import migrate
from carryover.store.sqlite.connection import SqliteConnection
from carryover.store.sqlite.copies import replace_rows
from carryover.store.sqlite.damage import VECTOR_TABLES, damage_to_pages, fresh_layout
from carryover.store.sqlite.schema import MIGRATIONS


def rebuild(connection: SqliteConnection, reindex: Callable[[], None]) -> None:
    """One transaction, so others may go on using the store. The connection must be a new one."""
    tables = list(fresh_layout().records)
    # Beforehand, since SQLite lets no transaction write that has met damage.
    if not any(damage_to_pages(connection.raw, table) for table in VECTOR_TABLES):
        tables += VECTOR_TABLES
    with connection.transaction(write=True):
        for table in tables:
            connection.execute(
                f"CREATE TEMP TABLE kept_{table} AS SELECT * FROM {table} NOT INDEXED"
            )
        # DROP would have to read the damaged pages. This abandons them to the VACUUM below.
        connection.execute("PRAGMA writable_schema = ON")
        connection.execute("DELETE FROM sqlite_master")
        connection.execute("PRAGMA writable_schema = RESET")
        migrate(connection, MIGRATIONS)
        replace_rows(connection, tables, "temp.kept_")
        reindex()
        if any(damage_to_pages(connection.raw, table) for table in tables):
            raise StoreDamaged("The store's indexes can't be rebuilt. Nothing was changed.")
    # If it is busy, the store works all the same, and `doctor` finds the abandoned pages.
    with suppress(OperationalError):
        connection.execute("VACUUM")
