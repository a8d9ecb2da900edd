"""Notes of how far a transcript was written while memory was off.

They are files, because a hook that is off, or whose settings are wrong, opens no store. Every hook
looks for one, so this imports nothing slow.
"""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from carryover.system.hook_files import file_name, folder_of, newest_first, replace

_UUID_CHARS = 36
_SEALED_BYTES = 256
_CHECKED_EVERY = 30 * 86_400


class OffNote(NamedTuple):
    transcript: str
    # None while the session may still be writing, and then all of it counts.
    end: int | None = None
    seal: int = 0
    written: float = 0


def note_off(home: Path, transcript: Path, *, is_over: bool) -> None:
    """`is_over` says that nothing more will be written before another hook has fired."""
    note = OffNote(str(transcript), written=time.time())
    if is_over:
        if not transcript.is_file():
            # It may be in the client's archive, where any note that it has still holds.
            return
        end = transcript.stat().st_size
        note = note._replace(end=end, seal=seal_of(transcript, end))
    replace(_file(home, transcript), json.dumps(note))


def note_on(home: Path, transcript: Path) -> None:
    """What is written from here on may be captured."""
    note = note_of(home, transcript)
    if not note or note.end is not None:
        return
    if transcript.is_file():
        note_off(home, transcript, is_over=True)
    else:
        _file(home, transcript).unlink(missing_ok=True)


def drop_idle_notes(home: Path, folder: Path, patterns: Sequence[str]) -> None:
    """Those of a client's folder whose transcripts are gone from it, or were never written."""
    checked = time.time() - _CHECKED_EVERY
    old = [file for written, file in newest_first(folder_of(home, "off")) if written < checked]
    own = [file for file in old if Path(_read(file).transcript).is_relative_to(folder)]
    transcripts = (path for pattern in patterns for path in folder.glob(pattern))
    needed = {_file(home, path) for path in transcripts} if own else set()
    for file in own:
        if file in needed or os.path.exists(_read(file).transcript):
            os.utime(file)
        else:
            file.unlink()


def note_of(home: Path, transcript: Path) -> OffNote | None:
    try:
        return _read(_file(home, transcript))
    except (FileNotFoundError, NotADirectoryError):
        return None


def all_notes(home: Path) -> Iterator[OffNote]:
    for _, path in newest_first(folder_of(home, "off")):
        with suppress(FileNotFoundError):
            yield _read(path)


def seal_of(transcript: Path, offset: int) -> int:
    """A checksum of the bytes before an offset, which shows when a file has been rewritten."""
    with transcript.open("rb") as file:
        start = file.seek(max(0, offset - _SEALED_BYTES))
        return crc32(file.read(offset - start))


def _read(path: Path) -> OffNote:
    """A damaged note still says that memory was off."""
    try:
        return OffNote(*json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        return OffNote("")


def _file(home: Path, transcript: Path) -> Path:
    """A client names a transcript for its session, and may move it to an archive."""
    is_unique = len(transcript.stem) >= _UUID_CHARS
    name = transcript.stem if is_unique else os.path.realpath(transcript)
    return folder_of(home, "off") / file_name(name)
