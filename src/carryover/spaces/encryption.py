"""A space whose files are encrypted with age, so that its host can neither read nor change them.

Age lets anyone encrypt who knows the key's public half, so that half is never written anywhere: a
file that opens was made by someone who has the key. The seal is such a file. It holds a hash of the
list of all the others, which shows any that is added, changed, moved or taken away.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any

from carryover.entries.context import Context
from carryover.entries.membership import Space
from carryover.model.errors import InvalidArgument
from carryover.spaces.clone import Clone, File
from carryover.spaces.format import MARKER, Marker
from carryover.spaces.git import Deadline, Unsynced
from carryover.system.whole_files import replacing

_SEAL = "seal.age"
_SEAL_BYTES = 4096
_KEY = re.compile(r"AGE-SECRET-KEY-1[A-Z0-9]{58}", re.IGNORECASE)
_ALTERED = (
    "The remote's files were changed by someone without the key, so nothing was taken in or sent. "
    "Revert that commit on the remote."
)


def open_clone(context: Context, space: Space, deadline: Deadline) -> Clone:
    kind = EncryptedClone if space.encrypted else Clone
    return kind(space.folder(context), space.remote, deadline)


def new_key() -> str:
    return str(_age().x25519.Identity.generate())


def keep_key(folder: Path, text: str) -> None:
    """Save the key that a text holds beside a space's clone, where only the user can read it."""
    key = _identity(text)
    if key is None:
        raise InvalidArgument("key: give the whole line that starts with AGE-SECRET-KEY-1.")
    with replacing(key_file(folder)) as draft:
        draft.write_text(f"{key}\n", "ascii")


def key_file(folder: Path) -> Path:
    return folder.with_suffix(".key")


class EncryptedClone(Clone):
    """Encrypts what it pushes and decrypts what it reads. The marker alone stays readable."""

    def marker(self, tip: Sequence[File]) -> Marker | None:
        """Raises `Unsynced` unless the files are just as a holder of the key left them."""
        marker = self._read_marker(tip)
        if marker is None:
            return None
        if not marker.encrypted:
            raise Unsynced("error", "The space on the remote is not encrypted, but was to be.")
        seals = [file for file in tip if file.path == _SEAL and file.size <= _SEAL_BYTES]
        if [seal for _, seal in self.read(seals)] != [_seal({f.path: f.blob for f in tip})]:
            raise Unsynced("error", _ALTERED)
        return marker

    def read(self, files: Sequence[File]) -> Iterator[tuple[File, bytes]]:
        key = self._key()
        for file, data in super().read(files):
            try:
                yield file, data if file.path == MARKER else _age().decrypt(data, [key])
            except (_age().DecryptError, OSError):
                raise Unsynced(
                    "error",
                    f"The key doesn't open {file.path}: it is the wrong key, or the file was "
                    "altered on the remote.",
                ) from None

    def push(
        self, branch: str, changes: Mapping[str, bytes], author: str, *, first: bool = False
    ) -> bool:
        files = {
            path if path == MARKER else f"{path.removesuffix('.age')}.age": (
                self._encrypted(data) if data and path != MARKER else data
            )
            for path, data in changes.items()
        }
        blobs = {} if first else {file.path: file.blob for file in self.files()}
        blobs |= {path: self._blob(data) if data else "" for path, data in files.items()}
        files[_SEAL] = self._encrypted(_seal(blobs))
        return super().push(branch, files, author, first=first)

    def _committer(self, author: str) -> str:
        return "Carryover <carryover@localhost>"

    def _blob(self, data: bytes) -> str:
        return self._git("hash-object", "--stdin", stdin=data).decode().strip()

    def _encrypted(self, data: bytes) -> bytes:
        return bytes(_age().encrypt(data, [self._key().to_public()]))

    def _key(self) -> Any:
        path = key_file(self._folder)
        key = _identity(path.read_text("ascii", errors="replace")) if path.exists() else None
        if key is None:
            raise Unsynced("error", f"This space is encrypted. Save its key as {path}.")
        return key


def _seal(blobs: Mapping[str, str]) -> bytes:
    """Other files, such as a README, are never read, and so are the host's to change."""
    ours = (path for path in sorted(blobs) if path == MARKER or path.startswith("ops/"))
    listing = "".join(f"{blobs[path]} {path}\0" for path in ours if blobs[path])
    return sha256(listing.encode()).hexdigest().encode()


def _identity(text: str) -> Any:
    found = _KEY.search(text)
    try:
        return _age().x25519.Identity.from_str(found[0].upper()) if found else None
    except _age().IdentityError:
        return None


def _age() -> Any:
    """Imported on first use, since some platforms have no build of it."""
    try:
        return import_module("pyrage")
    except ImportError:
        raise Unsynced("error", "Encrypted spaces need the package pyrage. Install it.") from None
