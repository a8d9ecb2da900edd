"""The stores that earlier releases wrote, put where this one will open them."""

import lzma
import os
import sqlite3
from contextlib import closing
from pathlib import Path

RELEASES = sorted(Path(__file__).with_name("stores").iterdir())
PROJECT = "git.example/acme/shop"


def unpack(release, path, script=""):
    """The script changes the copy, to give it what the release's own store lacks."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(lzma.decompress((release / "memory.db.xz").read_bytes()))
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
    return path


def install(release, home, script=""):
    path = unpack(release, home / "memory.db", script)
    if url := os.environ.get("CARRYOVER_DATABASE_URL"):
        _copy_to_postgres(path, url)
        path.unlink()


def _copy_to_postgres(path, url):
    """The record tables are the same on both engines."""
    import psycopg

    from carryover.store.migrations import migrate
    from carryover.store.postgres.connection import PostgresConnection
    from carryover.store.postgres.schema import MIGRATIONS
    from carryover.store.records.schema import IDENTITIES

    with closing(sqlite3.connect(path)) as old, psycopg.connect(url) as new:
        [(version,)] = old.execute("SELECT MAX(version) FROM migrations")
        migrate(PostgresConnection(new), MIGRATIONS[:version])
        for table, identity in IDENTITIES.items():
            for row in old.execute(f"SELECT * FROM {table}"):
                new.execute(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(row))})", row)
            if identity == ("key",):
                sequence = f"pg_get_serial_sequence('{table}', 'key')"
                new.execute(f"SELECT setval({sequence}, MAX(key)) FROM {table}")
