"""PostgreSQL connections, and saying what their failures mean."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, ClassVar

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import PoolTimeout

from carryover.model.errors import InvalidInput, StoreError
from carryover.store.engine import Row

Raw = psycopg.Connection[Row]


class PostgresConnection:
    GIVEN_NUMBERS: ClassVar = "UNNEST(TRANSLATE(?::text, '[]', '{}')::bigint[]) given (value)"
    JSON_ARRAY: ClassVar = "JSON_AGG({})::text"

    def __init__(self, raw: Raw) -> None:
        self._cursor = psycopg.RawCursor(raw)

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> None:
        self._cursor.execute(_numbered(sql), parameters or None)

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        self.execute(sql, parameters)
        return self._cursor.fetchall() if self._cursor.rownumber is not None else []

    def columns(self, table: str) -> list[str]:
        self.execute(f"SELECT * FROM {table} LIMIT 0")
        return [column.name for column in self._cursor.description or ()]


@lru_cache(maxsize=512)
def _numbered(sql: str) -> bytes:
    """`?` as `$1`, `$2` and so on. Statements hold no text of a user's, so none is in a string."""
    first, *rest = sql.split("?")
    return "".join([first, *(f"${place}{part}" for place, part in enumerate(rest, 1))]).encode()


def describe(url: str) -> str:
    """The database's address, without the user or the password."""
    try:
        parts = conninfo_to_dict(url)
    except psycopg.Error:
        # The driver's message would quote the password.
        raise InvalidInput(
            "The setting database_url is malformed. Use postgresql://user:password@host/database, "
            "with any special characters in the password percent-encoded."
        ) from None
    port = f":{parts['port']}" if "port" in parts else ""
    return f"postgresql://{parts.get('host', '')}{port}/{parts.get('dbname', '')}"


@contextmanager
def translated_errors(location: str) -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise StoreError(f"The database at {location} {_advice(error)}") from error


def _advice(error: psycopg.Error) -> str:
    if isinstance(error, errors.LockNotAvailable):
        return "stayed locked by another writer. Nothing was changed. Try again."
    if isinstance(error, PoolTimeout):
        return "is down, or has no connection to spare. Nothing was changed. Try again."
    # Only the first line: the detail after it may quote stored text.
    cause = str(error).partition("\n")[0].rstrip(".")
    if '"vector"' in cause or "halfvec" in cause:
        return (
            f"lacks pgvector 0.8 or later ({cause}). "
            "Install it, and run CREATE EXTENSION vector there as a superuser."
        )
    if isinstance(error, psycopg.OperationalError):
        return f"can't be reached ({cause}). Check that it is running, and try again."
    return f"failed ({cause}). Nothing was changed."
