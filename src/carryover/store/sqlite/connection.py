"""Opening SQLite connections, and saying what their failures mean."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar

from carryover.model.errors import StoreDamaged, StoreError
from carryover.store.answers import Answers
from carryover.store.engine import Row

# For RETURNING.
_OLDEST_SQLITE = (3, 35)
_DAMAGED = "is damaged, and was left as it is. Run `carryover doctor`"
_ADVICE = {
    sqlite3.SQLITE_BUSY: "stayed locked by another process. Try again",
    sqlite3.SQLITE_FULL: "can't grow, because the disk is full. Free some space and try again",
    sqlite3.SQLITE_READONLY: "is read-only. Check its permissions and its folder's",
    sqlite3.SQLITE_CANTOPEN: "can't be opened. Check its permissions and its folder's",
}
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# Damage that has no result code of its own.
_DAMAGE_SIGNS = (
    "unsupported file format", "no such table", "no such column", "already exists",
    "duplicate column", "has no column", "no such module", "no such tokenizer", "parse error",
    "malformed", "Could not decode", "invalid fts5 file format", "vtable constructor failed",
)  # fmt: skip


class SqliteConnection:
    """Used by one thread at a time."""

    GIVEN_NUMBERS: ClassVar = "JSON_EACH(?) given"
    JSON_ARRAY: ClassVar = "JSON_GROUP_ARRAY({})"

    def __init__(self, path: Path, wait_ms: int) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise StoreError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and Carryover needs 3.35 or "
                "later. Install it with a newer Python."
            )
        self._wait_seconds = wait_ms / 1000
        self._answers, self._is_reading = Answers(None), False
        self.raw = sqlite3.connect(
            path,
            timeout=self._wait_seconds,
            isolation_level=None,
            check_same_thread=False,
            cached_statements=256,
        )
        # A reply that says "saved" must survive a power cut, and deleted text must leave the file.
        try:
            self.execute("PRAGMA synchronous = FULL")
            # On macOS a plain sync stops at the drive's cache.
            self.execute("PRAGMA fullfsync = ON")
            self.execute("PRAGMA secure_delete = ON")
        except sqlite3.Error:
            self.raw.close()
            raise
        except UnicodeDecodeError as error:
            # SQLite's message quotes the damaged bytes.
            self.raw.close()
            raise sqlite3.DatabaseError("malformed database schema") from error

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> None:
        self.raw.execute(sql, parameters)

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        if self._is_reading:
            return self._answers.rows(self.shared_rows, sql, parameters)
        return self.shared_rows(sql, parameters)

    def shared_rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        return self.raw.execute(sql, parameters).fetchall()

    def columns(self, table: str) -> list[str]:
        described = self.raw.execute(f"SELECT * FROM {table} LIMIT 0").description
        return [column[0] for column in described]

    @contextmanager
    def reading(self) -> Iterator[None]:
        self.execute("BEGIN")
        try:
            # The first counts the commits of other connections, and the second this one's rows.
            version = (self.rows("PRAGMA data_version"), self.raw.total_changes)
            if version != self._answers.version:
                self._answers = Answers(version)
            self._is_reading = True
            yield
        finally:
            self._is_reading = False
            self.raw.rollback()

    @contextmanager
    def writing(self) -> Iterator[None]:
        self.execute("BEGIN IMMEDIATE")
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
                if not is_busy(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def leave_write_ahead_log(self) -> None:
        """It can't be done while others have the store open, and is then left for next time."""
        with suppress(sqlite3.OperationalError):
            self.rows("PRAGMA journal_mode = DELETE")


@contextmanager
def translated_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        advice = _ADVICE.get(_code(error), f"failed ({error}). Run `carryover doctor`")
        family, advice = (StoreDamaged, _DAMAGED) if is_damage(error) else (StoreError, advice)
        raise family(f"The store at {path} {advice}. Nothing was changed.") from error


def is_busy(error: sqlite3.Error) -> bool:
    return _code(error) == sqlite3.SQLITE_BUSY


def is_damage(error: sqlite3.Error) -> bool:
    return _code(error) in _DAMAGE_CODES or any(sign in str(error) for sign in _DAMAGE_SIGNS)


def _code(error: sqlite3.Error) -> int:
    """The primary result code, without the detail that extends it."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
