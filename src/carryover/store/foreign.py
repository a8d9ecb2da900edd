"""Reading a table of another program's SQLite file."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from carryover.model.errors import InvalidInput


def rows_of(database: Path, table: str) -> Iterator[dict[str, Any]]:
    """From a copy: even opening it to read would leave files beside it, or replay its log."""
    with TemporaryDirectory() as folder:
        copy = Path(folder, "copy")
        for suffix in ("", "-wal", "-journal"):
            if (part := Path(f"{database}{suffix}")).exists():
                shutil.copyfile(part, f"{copy}{suffix}")
        try:
            with closing(sqlite3.connect(copy)) as connection:
                connection.row_factory = sqlite3.Row
                connection.text_factory = lambda raw: raw.decode(errors="replace")
                yield from map(dict, connection.execute(f'SELECT * FROM "{table}" ORDER BY rowid'))
        except sqlite3.Error as error:
            raise InvalidInput(f"Can't read {database.name}: {error}.") from error
