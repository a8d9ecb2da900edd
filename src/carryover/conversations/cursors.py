"""How far each conversation has been captured. A cursor commits with what it has passed."""

import os
from datetime import datetime, timedelta
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from carryover.entries.context import Context, Work
from carryover.model.codec import pack, unpack
from carryover.store.transaction import Transaction

_CURSORS = "capture-cursors"
_UNREADABLE = ("capture-counts", "unreadable lines")
_SEALED_BYTES = 256
_WATCHED = "capture-watched"
_WATCHED_FOR = timedelta(days=2)
_WATCHED_AT_ONCE = 20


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

    def moved_to(self, path: Path, offset: int) -> "Cursor":
        return self._replace(offset=offset, seal=_seal(path, offset))

    def fits(self, path: Path) -> bool:
        return self.seal == _seal(path, self.offset)


def read_cursor(tx: Transaction, source: Path | str) -> Cursor | None:
    """Of a transcript, or by the alias of a conversation that has none."""
    fields = tx.state.get(_CURSORS, _name(source))
    if fields is None:
        return None
    return unpack(Cursor, {name: fields[name] for name in Cursor._fields if name in fields})


def write_cursor(tx: Transaction, source: Path | str, cursor: Cursor) -> None:
    tx.state.put(_CURSORS, _name(source), pack(cursor))


def watch(work: Work, path: Path) -> None:
    """Note the caller's session as one that may leave something unread."""
    caller = work.context
    work.tx.state.put(_WATCHED, caller.conversation, [str(path), str(caller.folder), caller.client])
    work.tx.state.expire(_WATCHED, work.now - _WATCHED_FOR)


def watched(work: Work) -> list[tuple[Context, Path]]:
    """The sessions of the last days, each with its transcript."""
    sessions = work.tx.state.latest(_WATCHED, _WATCHED_AT_ONCE).items()
    return [
        (work.context._replace(conversation=name, folder=Path(folder), client=client), Path(path))
        for name, (path, folder, client) in sessions
    ]


def unreadable_lines(tx: Transaction) -> int:
    """How many lines of transcripts capture has had to skip."""
    return int(tx.state.get(*_UNREADABLE) or 0)


def count_unreadable(tx: Transaction, lines: int) -> None:
    if lines:
        tx.state.put(*_UNREADABLE, unreadable_lines(tx) + lines)


def _name(source: Path | str) -> str:
    """A hash, because a transcript's path names its project."""
    name = os.path.realpath(source) if isinstance(source, Path) else source
    return blake2b(os.fsencode(name), digest_size=16).hexdigest()


def _seal(path: Path, offset: int) -> str:
    with path.open("rb") as file:
        start = file.seek(max(0, offset - _SEALED_BYTES))
        return blake2b(file.read(offset - start), digest_size=8).hexdigest()
