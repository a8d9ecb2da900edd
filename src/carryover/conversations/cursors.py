"""How far each transcript has been captured. A cursor commits together with what it has passed."""

import os
from datetime import datetime
from hashlib import blake2b
from pathlib import Path
from typing import BinaryIO, NamedTuple

from carryover.model.codec import pack, unpack
from carryover.store.transaction import Transaction

_CURSORS = "capture-cursors"
_SEALED_BYTES = 256


class Cursor(NamedTuple):
    offset: int = 0
    # A hash of the bytes before the offset, which shows when a file has been rewritten.
    seal: str = ""
    # The starts and ends of stretches that were passed over, to get to the latest first.
    backlog: tuple[tuple[int, int], ...] = ()
    # The time of the project's newest turn when reading began. Nothing later can be a repeat.
    seen_until: datetime | None = None
    # Where the store's log stood after the last batch.
    number: int = 0

    def moved_to(self, file: BinaryIO, offset: int) -> "Cursor":
        return self._replace(offset=offset, seal=_seal(file, offset))

    def fits(self, file: BinaryIO) -> bool:
        return self.seal == _seal(file, self.offset)


def read_cursor(tx: Transaction, path: Path) -> Cursor | None:
    fields = tx.state.get(_CURSORS, _name(path))
    return None if fields is None else unpack(Cursor, fields)


def write_cursor(tx: Transaction, path: Path, cursor: Cursor) -> None:
    tx.state.put(_CURSORS, _name(path), pack(cursor))


def _name(path: Path) -> str:
    """A hash, because a transcript's path names its project."""
    return blake2b(os.fsencode(os.path.realpath(path)), digest_size=16).hexdigest()


def _seal(file: BinaryIO, offset: int) -> str:
    start = file.seek(max(0, offset - _SEALED_BYTES))
    return blake2b(file.read(offset - start), digest_size=8).hexdigest()
