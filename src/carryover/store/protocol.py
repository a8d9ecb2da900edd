"""What the rest of Carryover may ask of a store, and what an engine must supply to be one.

A transaction's verbs are written once, in SQL that every engine takes (`records/`). An engine adds
its connections, its locking, its schema and its two search indexes (`indexes.py`).
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from carryover.domain.records import Entry

if TYPE_CHECKING:
    from carryover.store.transaction import Transaction

# Gives the keywords of an entry, from the entry and its topic's name.
Analyzer = Callable[[Entry, str | None], list[str]]
# Takes from the present store to a restored one whatever a restore must not undo.
Carry = Callable[["Transaction", "Transaction"], None]
Row = tuple[Any, ...]


class Store(Protocol):
    """Safe to share between threads. A workspace comes into being when it is first used."""

    @property
    def location(self) -> str:
        """Where the data is, fit to show: it holds no password."""

    def read(self, workspace: str) -> AbstractContextManager["Transaction"]:
        """One consistent view, which blocks nobody."""

    def write(
        self, workspace: str, clock: Callable[[], datetime], actor: str | None = None
    ) -> AbstractContextManager["Transaction"]:
        """The workspace's only writer until the block ends, durably committed or rolled back.

        The clock is read once the lock is held, so that times follow the order of commits.
        """

    def purge(
        self,
        workspace: str,
        clock: Callable[[], datetime],
        erase: Callable[["Transaction"], object],
    ) -> list[str]:
        """After a committed erasure: repeat it in each backup, and clear the deleted bytes.

        Returns the places that may still hold them.
        """

    def backup(self, target: Path) -> None:
        """A consistent copy of every workspace, made while others read and write."""

    def restore(
        self, source: Path, keep_at: Path, clock: Callable[[], datetime], carry: Carry
    ) -> Path | None:
        """Replace everything with a backup, in a new epoch, or else change nothing.

        Returns where the store as it was is kept: `keep_at`, or beside it if it was damaged.
        """

    def check(self) -> list[str]:
        """The damage to the records themselves, as opposed to the indexes made from them."""

    def warnings(self) -> list[str]:
        """What is unsafe about where or how the data is kept, each with its remedy."""

    def close(self) -> None: ...


class Connection(Protocol):
    """An open transaction of an engine. Parameters are written `?`."""

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> None: ...

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]: ...
