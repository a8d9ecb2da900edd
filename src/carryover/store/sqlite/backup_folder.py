"""What the folder of backups holds."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path

from carryover.store.protocol import Backup
from carryover.store.records.columns import from_micros
from carryover.store.sqlite.copies import SIDE_FILES, UNFINISHED

# The time of the latest change in any workspace.
LAST_CHANGE = (
    "SELECT COALESCE(MAX((SELECT at FROM log WHERE workspace = w.key AND number = w.last_number)),"
    " 0) FROM workspaces w"
)


def files_in(folder: Path) -> list[Path]:
    """Whatever may be a copy of the store: the user can give a backup any name."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not path.name.endswith((*SIDE_FILES, ".lock", ".DS_Store"))
        and not path.relative_to(folder).parts[0].startswith(UNFINISHED)
    )


def is_set_aside(path: Path) -> bool:
    """Such a file is kept byte for byte, so it is never opened."""
    return path.suffix == ".damaged"


def salts_of(database: sqlite3.Connection) -> set[str]:
    """A store shares these with its backups, and with no other store."""
    return {salt for (salt,) in database.execute("SELECT salt FROM workspaces")}


def backups_in(folder: Path, salts: Collection[str] | None) -> Iterator[Backup]:
    """Those that can be read. `salts` are the store's own, if they are known."""
    for path in files_in(folder):
        if not is_set_aside(path):
            with suppress(sqlite3.Error, TypeError, OverflowError):
                yield _describe(path, salts)


def _describe(path: Path, salts: Collection[str] | None) -> Backup:
    # As immutable, it gets no side files.
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as backup:
        [(changed,)] = backup.execute(LAST_CHANGE)
        [(changes,)] = backup.execute("SELECT TOTAL(last_number) FROM workspaces")
        theirs = salts_of(backup)
    is_own = salts is None or not theirs or not theirs.isdisjoint(salts)
    return Backup(path, from_micros(changed), int(changes), is_own)
