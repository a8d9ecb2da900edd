"""Writing a file so that it appears whole or not at all, even if the power fails."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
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
