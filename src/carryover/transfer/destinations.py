"""Where an export goes: a file that appears whole or not at all, or a folder of notes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TextIO

from carryover.model.errors import InvalidInput
from carryover.system.whole_files import replacing
from carryover.transfer.markdown_export import Page

# Lists the notes of the last export, which are the only files that the next may replace or delete.
_LISTING = ".carryover-export"


@contextmanager
def new_file(path: Path) -> Iterator[TextIO]:
    """Only its owner can read it."""
    is_pipe = path.exists() and not path.is_file()
    with (
        nullcontext(path) if is_pipe else replacing(path) as draft,
        draft.open("w", encoding="utf-8", newline="\n") as file,
    ):
        yield file


def write_notes(folder: Path, paths: list[str], pages: Iterable[Page]) -> None:
    """The notes of topics that are gone go too, or they would keep what was forgotten."""
    listing = folder / _LISTING
    before = set(listing.read_text("utf-8").splitlines()) if listing.exists() else set()
    # Some file systems take a renamed topic's note for the one that it had.
    ours = set(map(str.casefold, before))
    for path in paths:
        if path.casefold() not in ours and (folder / f"{path}.md").exists():
            raise InvalidInput(f"{folder / path}.md is not from an export. Choose another folder.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _list(listing, before.union(paths))
    for path in before.difference(paths):
        old = folder / f"{path}.md"
        if old.resolve().is_relative_to(folder.resolve()):
            old.unlink(missing_ok=True)
            with suppress(OSError):
                old.parent.rmdir()
    for page in pages:
        note = folder / f"{page.path}.md"
        note.parent.mkdir(mode=0o700, exist_ok=True)
        note.write_text(page.text, "utf-8", newline="\n")
    _list(listing, paths)


def _list(listing: Path, paths: Iterable[str]) -> None:
    with new_file(listing) as file:
        file.writelines(f"{path}\n" for path in sorted(paths))
