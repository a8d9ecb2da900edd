"""The local copy of a space: a bare repository that holds the remote's latest commit alone.

Nothing is checked out, so no name, link or filter in a teammate's commit can touch a file here.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from carryover.spaces.format import MARKER, Marker, Unreadable, read_marker
from carryover.spaces.git import Deadline, GitFailed, Unsynced, run_git
from carryover.system.whole_files import discard

_TIP = "refs/heads/tip"
_NEXT = "refs/heads/next"
_BYTES_AT_ONCE = 32 * 1024 * 1024
_MARKER_BYTES = 64 * 1024
_RACE_SIGNS = ("[rejected]", "cannot lock ref", "failed to update ref", "incorrect old value")
# The git of a process that was killed runs on for a moment, and may still be changing the clone.
_INTRUDER_SIGNS = ("shallow file has changed", ".lock'", "cannot lock ref")


class File(NamedTuple):
    path: str
    blob: str
    size: int


class Clone:
    def __init__(self, folder: Path, remote: str, deadline: Deadline) -> None:
        self._folder, self._remote, self._deadline = folder, remote, deadline

    def branches(self) -> tuple[str | None, list[str]]:
        """The remote's default branch, which an empty one may have too, and all that exist."""
        discard(self._folder)
        options = ("--quiet", "--bare", "--template=", "--depth=1", "--no-tags", "--no-local")
        try:
            self._git("clone", *options, "--", self._remote, str(self._folder))
            listed = self._git("ls-remote", "--heads", "--", self._remote).decode(errors="replace")
        except GitFailed as failure:
            raise failure.unsynced("offline") from None
        head = (self._folder / "HEAD").read_text("utf-8", errors="replace").strip()
        names = [line.partition("\trefs/heads/")[2] for line in listed.splitlines()]
        discard(self._folder)
        return head.partition("ref: refs/heads/")[2] or None, names

    def fetch(self, branch: str) -> list[File] | None:
        """The files of the branch's latest commit, or None if the remote has no such branch."""
        # Left by a git that was stopped. Whoever gets here holds the space's own lock.
        for leftover in (*self._folder.glob("*.lock"), *self._folder.glob("refs/heads/*.lock")):
            leftover.unlink(missing_ok=True)
        try:
            if not self._folder.exists():
                self._git("init", "--quiet", "--bare", "--template=")
            wanted = f"+refs/heads/{branch}:{_TIP}"
            self._git("fetch", "--quiet", "--depth=1", "--no-tags", "--", self._remote, wanted)
        except GitFailed as failure:
            if "couldn't find remote ref" in failure.output:
                return None
            if any(sign in failure.output for sign in _INTRUDER_SIGNS) or self._is_damaged():
                raise
            raise failure.unsynced("offline") from None
        return self.files()

    def files(self) -> list[File]:
        found = []
        for row in self._git("ls-tree", "-r", "-l", "-z", _TIP).split(b"\0")[:-1]:
            about, _, path = row.decode(errors="replace").partition("\t")
            _, kind, blob, size = about.split()
            if kind == "blob":
                if not size.isdecimal():
                    raise GitFailed(f"The local copy of {path} is damaged.")
                found.append(File(path, blob, int(size)))
        return found

    def marker(self, tip: Sequence[File]) -> Marker | None:
        """What the branch says of the space that it holds, if it holds one."""
        marker = self._read_marker(tip)
        if marker and marker.encrypted:
            raise Unsynced("error", "The space is encrypted. Join it with --key-file.")
        return marker

    def read(self, files: Sequence[File]) -> Iterator[tuple[File, bytes]]:
        for batch in _batches(files):
            asked = "".join(f"{file.blob}\n" for file in batch).encode()
            output, at = self._git("cat-file", "--batch", stdin=asked), 0
            for file in batch:
                start = output.find(b"\n", at) + 1
                at = start + file.size + 1
                yield file, output[start : at - 1]

    def push(
        self, branch: str, changes: Mapping[str, bytes], author: str, *, first: bool = False
    ) -> bool:
        """Commit on top of what was fetched. False if someone else has pushed since."""
        commit = _commit(changes, self._committer(author), None if first else _TIP)
        self._git("fast-import", "--quiet", "--force", stdin=commit)
        try:
            self._git(
                "push", "--no-follow-tags", "--", self._remote, f"{_NEXT}:refs/heads/{branch}"
            )
        except GitFailed as failure:
            if any(sign in failure.output for sign in _RACE_SIGNS):
                return False
            is_refused = "[remote rejected]" in failure.output
            raise failure.unsynced("refused" if is_refused else "offline") from None
        self._git("update-ref", _TIP, _NEXT)
        return True

    def drop_history(self, branch: str) -> None:
        """Delete every object but those of the remote's latest commit."""
        self.fetch(branch)
        self._git("update-ref", "-d", _NEXT)
        self._git("gc", "--quiet", "--prune=now")

    def user_name(self) -> str:
        return self._setting("user.name")

    def _read_marker(self, tip: Sequence[File]) -> Marker | None:
        files = [file for file in tip if file.path == MARKER and file.size <= _MARKER_BYTES]
        try:
            return next((read_marker(data) for _, data in self.read(files)), None)
        except Unreadable as error:
            raise Unsynced("error", str(error)) from None

    def _committer(self, author: str) -> str:
        """Some hosts accept only commits that bear the user's address."""
        address = "".join(c for c in self._setting("user.email") if c not in "<>\n")
        return f"{author} <{address or 'carryover@localhost'}>"

    def _setting(self, name: str) -> str:
        try:
            return self._git("config", "--get", name).decode(errors="replace").strip()
        except GitFailed:
            return ""

    def _is_damaged(self) -> bool:
        try:
            self._git("fsck", "--connectivity-only", "--no-dangling")
        except GitFailed:
            return True
        return False

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return run_git(self._folder, self._deadline, *arguments, stdin=stdin)


@contextmanager
def locked(folder: Path, seconds: float) -> Iterator[None]:
    """One process at a time works on a space: on its clone, and on what the store notes of it."""
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(folder.with_suffix(".lock"))
    try:
        lock.acquire(timeout=seconds)
    except Timeout:
        raise Unsynced("busy", "Another process is syncing this space. Try again.") from None
    try:
        yield
    finally:
        lock.release()


def _commit(changes: Mapping[str, bytes], committer: str, parent: str | None) -> bytes:
    """In fast-import's language, which needs no index and no signing key. Empty files go."""
    message = "Sync memory\n" if parent else "Start a Carryover space\n"
    header = f"commit {_NEXT}\ncommitter {committer} {int(time.time())} +0000\n"
    header += f"data {len(message)}\n{message}" + (f"from {parent}^0\n" if parent else "")
    parts = [header.encode()]
    for path, data in changes.items():
        change = f"M 100644 inline {path}\ndata {len(data)}\n" if data else f"D {path}\n"
        parts += [change.encode(), data]
    return b"".join(parts)


def _batches(files: Sequence[File]) -> Iterator[list[File]]:
    batch: list[File] = []
    size = 0
    for file in files:
        batch.append(file)
        size += file.size
        if size >= _BYTES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
