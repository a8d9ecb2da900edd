"""The `hooks` folder of the home.

Hooks keep their notes in files because they must work, at once, when the store is locked or
damaged. No file here holds memory text, since `forget` doesn't look in them.
"""

import os
import time
from contextlib import suppress
from pathlib import Path
from zlib import crc32

_NAME_CHARS = 100


def folder_of(home: Path, name: str) -> Path:
    return home / "hooks" / name


def file_name(name: str) -> str:
    """A name from a client, as one that is safe and distinct on every file system."""
    plain = "".join(c if c.isascii() and c.isalnum() else "-" for c in name[:_NAME_CHARS])
    return f"{plain}-{crc32(name.encode(errors='replace')):08x}"


def make_private(folder: Path) -> None:
    """`folder_of`'s folder and the two above it, so that a new home is private too."""
    if not folder.is_dir():
        for each in (folder.parent.parent, folder.parent, folder):
            each.mkdir(mode=0o700, parents=True, exist_ok=True)


def replace(path: Path, text: str) -> None:
    """A reader sees the old text or the new, never a part."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    _write(draft, text, os.O_TRUNC)
    os.replace(draft, path)


def append(path: Path, text: str) -> None:
    _write(path, text, os.O_APPEND)


def newest_first(folder: Path) -> list[tuple[float, Path]]:
    """Its files, with when each was last written."""
    found = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            # Another process may be tidying up.
            with suppress(OSError):
                if not entry.name.startswith("."):
                    found.append((entry.stat().st_mtime, Path(entry.path)))
    return sorted(found, reverse=True)


def expire(folder: Path, seconds: float) -> None:
    for written, path in newest_first(folder):
        if written < time.time() - seconds:
            with suppress(OSError):
                path.unlink()


def _write(path: Path, text: str, how: int) -> None:
    make_private(path.parent)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | how, 0o600), "wb") as file:
        file.write(text.encode())
