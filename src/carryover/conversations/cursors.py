"""How far each conversation has been captured. A cursor commits with what it has passed."""

import os
from datetime import datetime
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from carryover.entries.context import Context
from carryover.model.codec import pack, unpack
from carryover.remote.served import served
from carryover.store.records.state import Personal
from carryover.store.transaction import Transaction

_CURSORS = Personal("capture-cursors")
_UNREADABLE = ("capture-counts", "unreadable lines")
_SEALED_BYTES = 256


class Thread(NamedTuple):
    """What has to be known of a conversation to go on reading it. It holds none of its words."""

    # Of each prompt.
    parents: tuple[str, ...] = ()
    # Nothing is kept until the next prompt.
    muted: bool = False
    by_script: bool = False
    # The offsets of the messages with private words, from which those are read again.
    private: tuple[int, ...] = ()


class Cursor(NamedTuple):
    offset: int = 0
    # A hash of the bytes before the offset, which shows when a file has been rewritten. With no
    # transcript, it is of the prompt that awaits its answer.
    seal: str = ""
    # Whether the transcript has once been read to its end.
    was_whole: bool = False
    # The time of the project's newest turn when reading began. Nothing later can be a repeat.
    seen_until: datetime | None = None
    # Where the store's log stood after the last batch, and before each of the thread's prompts.
    number: int = 0
    numbers: tuple[int, ...] = ()
    thread: Thread = Thread()
    # The ids of the latest that a machine has sent, of a conversation with no transcript.
    parcels: tuple[str, ...] = ()

    def moved_to(self, path: Path, offset: int) -> "Cursor":
        return self._replace(offset=offset, seal=_seal(path, offset))

    def fits(self, path: Path) -> bool:
        return self.seal == _seal(path, self.offset)


def read_cursor(tx: Transaction, name: str) -> Cursor | None:
    fields = tx.state.get(_CURSORS, name)
    if fields is None:
        return None
    return unpack(Cursor, {field: fields[field] for field in Cursor._fields if field in fields})


def write_cursor(tx: Transaction, name: str, cursor: Cursor) -> None:
    tx.state.put(_CURSORS, name, pack(cursor))


@served()
def offsets_of(context: Context, names: list[str]) -> list[int]:
    with context.read_everywhere() as work:
        return [(read_cursor(work.tx, name) or Cursor()).offset for name in names]


def unreadable_lines(tx: Transaction) -> int:
    """How many lines of transcripts capture has had to skip."""
    return int(tx.state.get(*_UNREADABLE) or 0)


def count_unreadable(tx: Transaction, lines: int) -> None:
    if lines:
        tx.state.put(*_UNREADABLE, unreadable_lines(tx) + lines)


def name_of(source: Path | str) -> str:
    """Of a transcript's cursor, or by its alias, that of a conversation which has none.

    It is a hash, because a transcript's path names its project.
    """
    name = os.path.realpath(source) if isinstance(source, Path) else source
    return blake2b(os.fsencode(name), digest_size=16).hexdigest()


def _seal(path: Path, offset: int) -> str:
    with path.open("rb") as file:
        start = file.seek(max(0, offset - _SEALED_BYTES))
        return blake2b(file.read(offset - start), digest_size=8).hexdigest()
