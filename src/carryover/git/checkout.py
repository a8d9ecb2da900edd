"""Which git checkout a folder is in, read from git's files: running git is too slow for hooks.

Every call asks this, so paths are joined as text, which takes a fraction of `pathlib`'s time.
"""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from carryover.model.projects import normalise_remote

RELEASED_FROM = ("main", "master", "trunk")
# Git-flow's is a trunk to its feature branches, and a side branch to the one released from.
TRUNKS = (*RELEASED_FROM, "develop")

_REMOTE_SECTION = re.compile(r'\[\s*remote\s+"(.*)"\s*\]', re.IGNORECASE)
_URL_SETTING = re.compile(r'url\s*=\s*"?([^"]+)', re.IGNORECASE)
_GIT_SECONDS = 5


class Checkout(NamedTuple):
    root: Path
    # The `.git` folder that all worktrees of the repository share.
    common_dir: Path
    remote: str | None
    # None when the head is detached.
    branch: str | None
    # None before the first commit.
    commit: str | None

    @property
    def repository(self) -> Path:
        """The folder that stands for the repository, whichever worktree this is."""
        return self.common_dir.parent if self.common_dir.name == ".git" else self.common_dir

    @property
    def index_file(self) -> Path:
        """Git writes it whenever a file is staged, or the head moves to other files."""
        return Path(_git_dir(self.root), "index")

    @property
    def mark(self) -> str:
        """The same wherever this clone is moved on its disk, and another for a new clone."""
        # A folder's number is soon used again, but git writes this file only once.
        try:
            made = os.stat(os.path.join(self.common_dir, "description")).st_mtime_ns
        except FileNotFoundError:
            made = 0
        return f"{self.common_dir.stat().st_ino}-{made}"

    @property
    def lasting_commit(self) -> str | None:
        """One that is likely to stay in the history. A side branch's may be squashed away."""
        tips = (self.pointee(f"refs/heads/{name}") for name in RELEASED_FROM)
        return next(filter(None, tips), self.commit)

    def has_any(self, commits: Sequence[str]) -> bool | None:
        """None if git can't say."""
        from carryover.git.git import Git, GitUnavailable

        asked = "".join(f"{commit}\n" for commit in commits).encode()
        try:
            kinds = Git(self.root, _GIT_SECONDS).lines("cat-file", "--batch-check", stdin=asked)
        except GitUnavailable:
            return None
        return any(" commit " in line for line in kinds) if kinds else None

    def is_beside(self, folders: Sequence[str], marks: Sequence[str]) -> bool:
        """Whether this machine has one of these clones in one of these folders."""
        # They may be another machine's, and a network path would have Windows sign in there.
        own = (Path(one) for one in folders if os.path.isabs(one) and one[1:2] not in "\\/")
        return any(found and found.mark in marks for found in map(find_checkout, own))

    def superproject(self) -> "Checkout | None":
        """The checkout that has this one as a submodule."""
        top = next(_tops(os.path.dirname(self.root)), None)
        if top is None or Path(top) == self.root:
            return None
        settings = (line.partition("=") for line in _read(top, ".gitmodules").splitlines())
        paths = [value.strip().strip('"') for name, _, value in settings if name.strip() == "path"]
        is_named = paths and self.root.relative_to(top).as_posix() in paths
        return find_checkout(Path(top)) if is_named else None

    @property
    def has_plain_refs(self) -> bool:
        """A reftable repository keeps them in a binary format, which only git reads."""
        return not (self.common_dir / "reftable").is_dir()

    def pointee(self, ref: str) -> str:
        """What a plain ref holds: a commit, or `ref: ` and another ref. Empty if there is none."""
        # The name may come from an import, and must not lead out of the folder.
        is_valid = not re.search(r"\.\.|[\0- \\:]", ref)
        return _pointee(self.common_dir, ref) if is_valid else ""


def find_checkout(folder: Path) -> Checkout | None:
    for top in _tops(os.fspath(folder)):
        git_dir = _git_dir(top)
        if head := _read(git_dir, "HEAD"):
            shared = os.path.join(git_dir, _read(git_dir, "commondir"))
            root, common_dir = Path(top), Path(os.path.realpath(shared))
            return Checkout(root, common_dir, _remote(common_dir), *_head(root, common_dir, head))
    return None


def _tops(folder: str) -> Iterator[str]:
    """The folders that have a `.git`, from this one upwards."""
    while True:
        if os.access(os.path.join(folder, ".git"), os.F_OK):
            yield folder
        if (parent := os.path.dirname(folder)) == folder:
            return
        folder = parent


def _git_dir(root: Path | str) -> str:
    """In a worktree or a submodule, `.git` is a file that points to the folder."""
    return os.path.join(root, _read(root, ".git").removeprefix("gitdir:").strip() or ".git")


def _head(root: Path, common_dir: Path, head: str) -> tuple[str | None, str | None]:
    if not head.startswith("ref:"):
        return None, head
    ref = head.removeprefix("ref:").strip()
    if ref == "refs/heads/.invalid":
        # The mark of a reftable repository, so git has to be asked.
        branch = _ask_git(root, "symbolic-ref", "--quiet", "--short", "HEAD")
        return branch, _ask_git(root, "rev-parse", "--quiet", "--verify", "HEAD")
    return ref.removeprefix("refs/heads/"), _pointee(common_dir, ref) or None


def _pointee(common_dir: Path, ref: str) -> str:
    if loose := _read(common_dir, ref):
        return loose
    before, found, _ = f"{_read(common_dir, 'packed-refs')}\n".partition(f" {ref}\n")
    return before.rpartition("\n")[2] if found else ""


def _remote(common_dir: Path) -> str | None:
    urls: dict[str, str] = {}
    name = None
    for line in map(str.strip, _read(common_dir, "config").splitlines()):
        if line.startswith("["):
            section = _REMOTE_SECTION.match(line)
            name = section[1] if section else None
        elif name and (setting := _URL_SETTING.match(line)):
            urls.setdefault(name, setting[1])
    url = urls.get("origin") or next(iter(urls.values()), None)
    if url and url.startswith("."):
        url = str((common_dir.parent / url).resolve())
    return normalise_remote(url) if url else None


def _ask_git(root: Path, *arguments: str) -> str | None:
    from carryover.git.git import Git, GitUnavailable

    try:
        return next(iter(Git(root, _GIT_SECONDS).lines(*arguments)), None)
    except GitUnavailable:
        return None


def _read(folder: Path | str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), "rb", buffering=0) as file:
            return file.read().decode(errors="replace").replace("\r\n", "\n").strip()
    except OSError:
        return ""
