"""What the rest of Carryover may ask of a store."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from threading import Event
from typing import Literal, NamedTuple, Protocol

from carryover.model.records import Key
from carryover.store.transaction import Transaction

Clock = Callable[[], datetime]
# Takes from the present store to a restored one whatever a restore must not undo.
Carry = Callable[[Transaction, Transaction], None]


class Gap(NamedTuple):
    """An entry that damage touched."""

    outcome: Literal["from backup", "incomplete", "lost"]
    # Its id, and whatever else is known of it.
    entry: str


class Repaired(NamedTuple):
    entries: int
    backup: Path | None
    gaps: list[Gap]
    # The tables of which some row could not be read.
    tables: list[str]

    @property
    def is_whole(self) -> bool:
        return not (self.gaps or self.tables)


class Backup(NamedTuple):
    path: Path
    # The time of the latest change that it holds, and how many it holds.
    changed: datetime
    changes: int
    # False if it is of another store, such as one that was lost and then begun afresh.
    is_own: bool


class Restored(NamedTuple):
    # Where the store as it was is kept, if there was one.
    previous: Path | None
    # Whether that store was sound and the backup's own, so that all was carried from it.
    is_carried: bool


class Store(Protocol):
    """Safe to share between threads. A workspace comes into being when it is first used."""

    @property
    def location(self) -> str:
        """Where the data is, fit to show: it holds no password."""

    @property
    def has_large_copy(self) -> Event:
        """Set whenever a search begins a new copy in memory of a large keyword index."""

    def read(self, workspace: str) -> AbstractContextManager[Transaction]:
        """One consistent view, which blocks nobody."""

    def write(
        self, workspace: str, clock: Clock, actor: str | None = None
    ) -> AbstractContextManager[Transaction]:
        """The workspace's only writer until the block ends, durably committed or rolled back.

        The clock is read once the lock is held, so that times follow the order of commits.
        """

    def find_key(self, digest: str) -> Key | None:
        """A key of the HTTP server, in whichever workspace."""

    def purge(self, workspace: str, erase: Callable[[Transaction], object]) -> list[str]:
        """After a committed erasure: repeat it in each backup, and clear the deleted bytes.

        Returns the places that may still hold them.
        """

    def backup(self, target: Path) -> None:
        """A consistent copy of every workspace, made while others read and write."""

    def backups(self) -> list[Backup]:
        """Those in the folder of backups that can be read."""

    def restore(
        self, source: Path, keep_at: Path, clock: Clock, carries: Sequence[Carry]
    ) -> Restored:
        """Replace everything with a backup, in a new epoch, or else change nothing.

        The store as it was is kept at `keep_at`, or beside it if it was damaged. A write by
        another process is either in that copy or made to the restored store.
        """

    def check(self) -> str | None:
        """Damage to the records or to the file. An index can also be wrong within a sound file."""

    def repair(self, keep_at: Path, backups: Sequence[Path], clock: Clock) -> Repaired:
        """Rebuild a damaged store from what can be read of it, or else change nothing.

        The first of `backups` that is sound and its own fills the gaps. The damaged file is kept.
        """

    def warnings(self) -> list[str]:
        """What is unsafe about where or how the data is kept, each with its remedy."""

    def close(self) -> None: ...
