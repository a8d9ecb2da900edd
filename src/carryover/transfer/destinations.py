"""Where an export goes: a file that appears whole or not at all, or a folder of notes."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from hashlib import sha256
from pathlib import Path
from typing import TextIO

from carryover.model.errors import InvalidInput
from carryover.system.whole_files import replacing
from carryover.transfer.markdown_export import Page

# Lists the notes of the last export, which are the only files that the next may replace or delete.
_LISTING = ".carryover-export"
_SEAL = "\n<!-- carryover-export "


@contextmanager
def new_file(path: Path) -> Iterator[TextIO]:
    """Only its owner can read it."""
    is_pipe = path.exists() and not path.is_file()
    with (
        nullcontext(path) if is_pipe else replacing(path) as draft,
        draft.open("w", encoding="utf-8", newline="\n") as file,
    ):
        yield file


def write_note(path: Path, parts: Iterable[str]) -> None:
    """It ends in its own checksum, by which the next export tells whether it has been edited."""
    digest = sha256()
    with new_file(path) as file:
        for part in parts:
            digest.update(part.encode())
            file.write(part)
        file.write(f"{_SEAL}{digest.hexdigest()[:16]} -->\n")


def is_edited(note: Path, exported: float = math.inf) -> bool:
    """A note with no checksum goes by whether it was written after the time `exported`."""
    if not note.is_file():
        return False
    text, seal, rest = note.read_text("utf-8-sig", "replace").rpartition(_SEAL)
    if not seal:
        return note.stat().st_mtime > exported
    return rest.strip() != f"{sha256(text.encode()).hexdigest()[:16]} -->"


def write_notes(folder: Path, paths: list[str], pages: Iterable[Page]) -> list[str]:
    """The notes of topics that are gone go too, or they would keep what was forgotten.

    Returns the notes that are left as they are, since the user has edited them.
    """
    listing = folder / _LISTING
    before = set(listing.read_text("utf-8").splitlines()) if listing.exists() else set()
    # Some file systems take a renamed topic's note for the one that it had.
    ours = set(map(str.casefold, before))
    for path in paths:
        if path.casefold() not in ours and (folder / f"{path}.md").exists():
            raise InvalidInput(f"{folder / path}.md is not from an export. Choose another folder.")
    notes = {path: folder / f"{path}.md" for path in before}
    notes = {
        p: note for p, note in notes.items() if note.resolve().is_relative_to(folder.resolve())
    }
    edited = {path for path, note in notes.items() if is_edited(note, listing.stat().st_mtime)}
    for path in edited:
        _mark_edited(notes[path])
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _list(listing, before.union(paths))
    for path in notes.keys() - edited - set(paths):
        notes[path].unlink(missing_ok=True)
        with suppress(OSError):
            notes[path].parent.rmdir()
    kept = set(map(str.casefold, edited))
    for page in pages:
        if page.path.casefold() not in kept:
            (folder / page.path).parent.mkdir(mode=0o700, exist_ok=True)
            write_note(folder / f"{page.path}.md", [page.text])
    _list(listing, edited.union(paths))
    return sorted(f"{path}.md" for path in edited)


def _mark_edited(note: Path) -> None:
    """A checksum that fits nothing, for a note that only its time shows to be edited."""
    if not is_edited(note):
        with note.open("a", encoding="utf-8") as file:
            file.write(f"{_SEAL}edited -->\n")


def _list(listing: Path, paths: Iterable[str]) -> None:
    with new_file(listing) as file:
        file.writelines(f"{path}\n" for path in sorted(paths))
