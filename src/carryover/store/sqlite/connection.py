"""Opening SQLite connections, and saying what their failures mean."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from carryover.domain.errors import StoreDamaged, StoreError
from carryover.store.protocol import Row

# For RETURNING.
_OLDEST_SQLITE = (3, 35)
_DAMAGED = "is damaged, and was left as it is. Run `carryover doctor`"
_ADVICE = {
    sqlite3.SQLITE_BUSY: "stayed locked by another process. Try again",
    sqlite3.SQLITE_FULL: "can't grow, because the disk is full. Free some space and try again",
    sqlite3.SQLITE_READONLY: "is read-only. Check its permissions and its folder's",
    sqlite3.SQLITE_CANTOPEN: "can't be opened. Check its permissions and its folder's",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


class SqliteConnection:
    """Used by one thread at a time."""

    def __init__(self, path: Path, wait_ms: int) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise StoreError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and Carryover needs 3.35 or "
                "later. Install it with a newer Python."
            )
        self._wait_seconds = wait_ms / 1000
        self.raw = sqlite3.connect(
            path,
            timeout=self._wait_seconds,
            isolation_level=None,
            check_same_thread=False,
            cached_statements=256,
        )
        # A reply that says "saved" must survive a power cut, and deleted text must leave the file.
        self.execute("PRAGMA synchronous = FULL")
        self.execute("PRAGMA secure_delete = ON")

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> None:
        self.raw.execute(sql, parameters)

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        return self.raw.execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[None]:
        self.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            yield
            self.raw.commit()
        finally:
            self.raw.rollback()

    def use_write_ahead_log(self) -> None:
        """SQLite doesn't wait for this lock by itself, and new processes race for it."""
        deadline = time.monotonic() + self._wait_seconds
        while True:
            try:
                self.rows("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)


@contextmanager
def translated_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        advice = _ADVICE.get(_code(error), f"failed ({error}). Run `carryover doctor`")
        family = StoreDamaged if advice == _DAMAGED else StoreError
        raise family(f"The store at {path} {advice}. Nothing was changed.") from error


def _code(error: sqlite3.Error) -> int:
    """The primary result code, without the detail that extends it."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
