"""Ways to spoil an SQLite store that no process has open."""

import sqlite3
from contextlib import closing


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def write_junk(path, offset, length):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(b"\x07" * length)


def spoil_page(path, name):
    """Fill the first page of a table or index with junk."""
    where = "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = ?"
    with closing(sqlite3.connect(path)) as database:
        [(page, size)] = database.execute(where, (name,))
    write_junk(path, (page - 1) * size, size)
