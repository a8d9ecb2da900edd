"""PostgreSQL connections, and saying what their failures mean."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, ClassVar, get_args

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import PoolTimeout

from carryover.model.errors import InvalidInput, StoreError
from carryover.model.records import Kind, Role, Scope, Status
from carryover.store.answers import Answers
from carryover.store.engine import Row

Raw = psycopg.Connection[Row]

# The best plan depends on these: of one kind a store has none, and of another a million. Written
# into the statement, they let it be planned once. As parameters, it is planned at every call.
_WORDS = {word: word for words in (Kind, Role, Scope, Status) for word in get_args(words)}


class PostgresConnection:
    GIVEN_NUMBERS: ClassVar = "UNNEST(TRANSLATE(?::text, '[]', '{}')::bigint[]) given (value)"
    JSON_ARRAY: ClassVar = "JSON_AGG({})::text"

    def __init__(self, raw: Raw, answers: Answers | None = None) -> None:
        self._cursor, self._answers = psycopg.RawCursor(raw), answers

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> None:
        written = tuple(_WORDS.get(each) if type(each) is str else None for each in parameters)
        statement, passed = _statement(sql, written)
        self._cursor.execute(statement, [parameters[place] for place in passed] or None)

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        if self._answers:
            return self._answers.rows(self.shared_rows, sql, parameters)
        return self.shared_rows(sql, parameters)

    def shared_rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        self.execute(sql, parameters)
        return self._cursor.fetchall() if self._cursor.rownumber is not None else []

    def columns(self, table: str) -> list[str]:
        self.execute(f"SELECT * FROM {table} LIMIT 0")
        return [column.name for column in self._cursor.description or ()]


@lru_cache(maxsize=1024)
def _statement(sql: str, written: tuple[str | None, ...]) -> tuple[bytes, list[int]]:
    """Each `?` as its word, or else as `$1`, `$2` and so on, with the places of the latter.

    Statements hold no text of a user's, so no `?` is in a string.
    """
    statement, *parts = sql.split("?")
    passed = []
    for place, (word, part) in enumerate(zip(written, parts, strict=True)):
        if word and sql.startswith("SELECT"):
            statement += f"'{word}'{part}"
        else:
            passed.append(place)
            statement += f"${len(passed)}{part}"
    return statement.encode(), passed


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
