"""The migration runner, the same for every engine.

A version's statements change the tables. What it does to their rows is in `upgrade.py`.
"""

from collections.abc import Sequence
from typing import NamedTuple

from carryover.model.errors import StoreError
from carryover.store.engine import Connection

UPGRADING = "The store is being upgraded by another process. Nothing was lost. Try again shortly."


class Migration(NamedTuple):
    version: int
    name: str
    statements: Sequence[str]


def stored_version(connection: Connection) -> int:
    """The schema's version. The ledger must exist."""
    return int(connection.rows("SELECT COALESCE(MAX(version), 0) FROM migrations")[0][0])


def refuse_if_newer(version: int, migrations: Sequence[Migration]) -> None:
    known = migrations[-1].version
    if version > known:
        raise StoreError(
            f"The store has format {version}, and this process knows only up to {known}. Restart "
            "the client so that it runs the newer Carryover, or upgrade this one. Nothing was lost."
        )


def migrate(connection: Connection, migrations: Sequence[Migration]) -> int:
    """Apply the missing statements in the caller's exclusive transaction.

    Returns the version that it found, with which the caller goes on to `upgrade.upgrade_rows`.
    """
    connection.execute(
        "CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY, name TEXT NOT NULL)"
    )
    version = stored_version(connection)
    refuse_if_newer(version, migrations)
    for migration in migrations:
        if migration.version > version:
            for statement in migration.statements:
                connection.execute(statement)
            connection.execute("INSERT INTO migrations VALUES (?, ?)", migration[:2])
    return version


def statements(script: str) -> list[str]:
    """Split a schema script, which has no semicolons but those that end its statements."""
    return [statement.strip() for statement in script.split(";") if statement.strip()]
