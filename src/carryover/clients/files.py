"""Reading and replacing other programs' files, with their encoding, mode and links kept."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from carryover.model.errors import InvalidInput
from carryover.system.whole_files import replacing
from carryover.text.decoding import reading_of


class TextFile(NamedTuple):
    path: Path
    # None if there is no such file.
    text: str | None = None
    encoding: str = "utf_8"
    newline: str = "\n"

    @classmethod
    def read(cls, path: Path) -> "TextFile":
        try:
            raw = path.read_bytes()
        except FileNotFoundError:
            return cls(path)
        reading = reading_of(raw)
        if reading is None:
            raise UnicodeError("it is not text")
        text, encoding = str(reading), reading.encoding
        encoding += "_sig" if reading.bom and encoding == "utf_8" else ""
        newline = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
        return cls(path, text.replace(newline, "\n"), encoding, newline)

    def replace_with(self, text: str, new_mode: int = 0o600) -> None:
        """All at once, since the file's owner may be reading it."""
        raw = text.replace("\n", self.newline).encode(self.encoding)
        mode = self.path.stat().st_mode if self.path.exists() else new_mode
        with replacing(self.path, mode) as draft:
            draft.write_bytes(raw)


def is_read_only(path: Path) -> bool:
    """Replacing a file would get round its permissions, so they are asked first."""
    return path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222)


def back_up(path: Path, folder: Path, now: datetime) -> Path:
    """The copy is private: settings hold other servers' keys."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    prefix = f"{path.name.lstrip('.')}.{now:%Y%m%d-%H%M%S}."
    descriptor, name = tempfile.mkstemp(".bak", prefix, folder)
    with os.fdopen(descriptor, "wb") as copy, path.open("rb") as original:
        shutil.copyfileobj(original, copy)
    return Path(name)


def last_backup(path: Path, folder: Path) -> TextFile | None:
    copies = folder.glob(f"{path.name.lstrip('.')}.*.bak")
    return (
        TextFile.read(last) if (last := max(copies, key=os.path.getmtime, default=None)) else None
    )


@contextmanager
def refusing(path: Path) -> Iterator[None]:
    """Says which file a failure is about."""
    try:
        yield
    except InvalidInput:
        raise
    except ValueError as error:
        raise InvalidInput(
            f"Can't understand {shown(path)}, so it was left alone: {error}. "
            "Correct it and try again."
        ) from error
    except OSError as error:
        raise InvalidInput(
            f"Can't change {shown(path)}: {error.strerror}. Check its permissions and try again."
        ) from error


def shown(path: Path) -> str:
    """A path as people write it."""
    is_in_home = path.is_relative_to(Path.home())
    return ("~" / path.relative_to(Path.home())).as_posix() if is_in_home else str(path)
