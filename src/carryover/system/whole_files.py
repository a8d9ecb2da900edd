"""Writing a file so that it appears whole or not at all, even if the power fails."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(path: Path, mode: int = 0o600) -> Iterator[Path]:
    """Gives an empty draft to write, which takes the file's place if the block succeeds."""
    # A link stays one: dotfiles are often links into a repository.
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=".carryover-draft-")
    draft = Path(name)
    try:
        with open(descriptor, "wb") as file:
            yield draft
            os.fsync(file)
        draft.chmod(mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def discard(folder: Path) -> bool:
    """Delete a folder. False if some of it is left."""
    if os.name == "nt":
        # Git makes its objects read-only, which on Windows keeps them from being deleted.
        for path in folder.rglob("*"):
            with suppress(OSError):
                path.chmod(stat.S_IWRITE)
    shutil.rmtree(folder, ignore_errors=True)
    return not folder.exists()
