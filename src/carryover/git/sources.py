"""Citing project files, and telling later whether the cited text still stands."""

import os
import re
import stat
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from carryover.git import passages
from carryover.git.git import Git, GitUnavailable, commit_or_none
from carryover.git.memo import Memo
from carryover.model.errors import InvalidInput
from carryover.model.records import Source
from carryover.model.retrieved import Finding

_LARGEST_FILE = 4 * 1024 * 1024
_FILES_SEARCHED = 200
_FILES_LISTED = 5000
_BRANCHING = "branching"
_LEFTOVER = r"(?:~|\.(?:orig|bak|backup|old|save|tmp))\Z"
_SPAN = r"(?:#L?|:L?)(\d{1,9})(?:C\d{1,9}|:\d{1,9})?(?:[-–]L?(\d{1,9})(?:C\d{1,9})?)?\Z"

# Where moved text was last found. Only a lead: the file is read again each time.
_last_seen = Memo[str](1024)
# The files that differ between two commits.
_committed = Memo[list[str] | None](64)


class Branching(NamedTuple):
    """Where a source was fingerprinted anew, and how it reads wherever that isn't merged."""

    branch: str
    commit: str | None
    before: Source


def branched(renewed: Source, branch: str, old: Source) -> Source:
    earlier = branching_of(old)
    before = earlier.before if earlier and earlier.branch == branch else old
    mark = {name: value for name, value in before.fingerprint.items() if name != _BRANCHING}
    noted = {"branch": branch, "reference": before.reference, "fingerprint": mark}
    return renewed._replace(fingerprint={**renewed.fingerprint, _BRANCHING: noted})


def branching_of(source: Source) -> Branching | None:
    match source.fingerprint.get(_BRANCHING):
        case {"branch": str(branch), "reference": str(reference), "fingerprint": dict(mark)}:
            commit = commit_or_none(str(source.fingerprint.get("commit")))
            return Branching(branch, commit, Source(reference, mark))
    return None


def is_url(reference: str) -> bool:
    return bool(re.match(r"(?i)(?!file:)[a-z][a-z0-9+.-]{1,20}://", reference))


def file_of(reference: str) -> str:
    return _split(reference)[0]


def cite(reference: str, root: Path | None, commit: str | None = None) -> Source:
    """A source with the fingerprint of what it cites, if that can be read under `root`.

    A URL is never opened. Raises `InvalidInput` for a path that leads out of the project.
    """
    reference = reference.strip()
    if root is None or is_url(reference):
        return Source(reference)
    name, span = _split(reference)
    real_root = root.resolve()
    path = _inside(real_root, name)
    if path is None:
        raise InvalidInput(
            f"sources: {reference!r} is outside the project. Cite a URL, or a path under {root} "
            "such as src/db.py#L10-20."
        )
    lines = "" if span is None else f"#L{span[0]}" + (f"-{span[1]}" if span[1] > span[0] else "")
    standard = Path(path).relative_to(real_root).as_posix() + lines
    data = _read(path)
    mark = None if data is None else passages.describe(data, span)
    if mark is None:
        return Source(standard)
    return Source(standard, mark | {"commit": commit} if commit else mark)


def as_edited(source: Source, root: Path) -> str:
    """The reference to what has become of the cited lines, which may also have shifted."""
    name, span = _split(source.reference)
    path = _inside(root.resolve(), name)
    data = _read(path) if path else None
    if data is None or span is None or "lines" not in source.fingerprint:
        return source.reference
    return "{}#L{}-{}".format(name, *passages.edited_span(data, source.fingerprint, span))


class Sources:
    """Checks sources against the files under one root, as they are at one moment."""

    def __init__(self, git: Git, head: str | None) -> None:
        self._git, self._head = git, commit_or_none(head)

    @cached_property
    def _root(self) -> Path:
        return self._git.root.resolve()

    def check(self, source: Source) -> Finding:
        name, _ = _split(source.reference)
        path = _inside(self._root, name)
        if path is None or not passages.is_well_formed(source.fingerprint):
            return Finding("unchecked")
        data = _read(path)
        fate = "missing" if data is None else passages.fate(data, source.fingerprint)
        if fate != "missing":
            return Finding("intact" if fate == "held" else "changed")
        if elsewhere := self._find_moved(source, name, file_is_gone=data is None):
            return Finding("moved", elsewhere)
        return Finding("gone" if data is None else "changed")

    def _find_moved(self, source: Source, name: str, *, file_is_gone: bool) -> str | None:
        key = (self._root, source.reference, source.fingerprint["text"])
        moved_to = partial(self._moved_to, source, name, file_is_gone=file_is_gone)
        if (known := _last_seen.get(key)) and moved_to(known):
            return known
        commit = commit_or_none(str(source.fingerprint.get("commit")))
        try:
            names = self._changed_since(commit) if commit else None
            if names is None:
                # With no history to consult, only a missing file suggests a move.
                names, commit = self._every_file() if file_is_gone else [], None
            for other in _likeliest(names, name):
                if moved_to(other) and not self._held_before(other, commit, source):
                    _last_seen.put(key, other)
                    return other
        except GitUnavailable:
            pass
        return None

    def _moved_to(self, source: Source, name: str, other: str, *, file_is_gone: bool) -> bool:
        """Not to a copy that an editor, a merge or a careful person left beside the file."""
        path = None if re.search(_LEFTOVER, other) else _inside(self._root, other)
        data = _read(path) if path else None
        if data is None or not passages.holds(data, source.fingerprint):
            return False
        is_beside = other.rpartition("/")[0] == name.rpartition("/")[0]
        return file_is_gone or not (is_beside and passages.is_whole_copy(data, source.fingerprint))

    def _held_before(self, name: str, commit: str | None, source: Source) -> bool:
        """Text that another file had all along is a look-alike, not the cited text moved."""
        data = self._git.output("cat-file", "blob", f"{commit}:./{name}") if commit else None
        return data is not None and passages.holds(data, source.fingerprint)

    def _changed_since(self, commit: str) -> list[str] | None:
        committed = self._committed_since(commit, self._head) if self._head else None
        return None if committed is None else list(dict.fromkeys([*committed, *self._uncommitted]))

    def _committed_since(self, commit: str, head: str) -> list[str] | None:
        key = (self._root, commit, head)
        names = [] if commit == head else _committed.get(key)
        if names is None:
            names = self._git.paths("diff-tree", "-r", "--name-only", commit, head, "--")
            _committed.put(key, names)
        return names

    @cached_property
    def _uncommitted(self) -> list[str]:
        options = ("--untracked-files=all", "--no-renames", "--ignore-submodules=all")
        # Each path follows two letters of status and a space.
        return [line[3:] for line in self._git.paths("status", "--porcelain", *options) or ()]

    def _every_file(self) -> list[str]:
        return list(islice(_walk(self._root), _FILES_LISTED))


def _split(reference: str) -> tuple[str, tuple[int, int] | None]:
    """The path and the lines of `a.py#L3-9`, `a.py#L3-L9`, `a.py:3` or `a.md#heading`."""
    name = reference.removeprefix("file://").replace("\\", "/")
    if span := re.search(_SPAN, name):
        first, last = sorted((int(span[1]), int(span[2] or span[1])))
        return name[: span.start()], (first, last)
    return re.sub(r"(?<=\.md)#[\w-]{1,200}\Z", "", name), None


def _inside(real_root: Path, name: str) -> str | None:
    """The file that a name leads to, links followed, unless that is outside the root."""
    if name.startswith(("~/", "//")) or (os.name != "nt" and re.match("[A-Za-z]:/", name)):
        return None
    try:
        path = os.path.realpath(os.path.join(real_root, name))
    except (OSError, ValueError):
        return None
    folder, file = (os.path.normcase(os.path.join(each, "")) for each in (real_root, path))
    return path if file.startswith(folder) else None


def _read(path: str) -> bytes | None:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > _LARGEST_FILE:
            return None
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except OSError:
        return None


def _likeliest(names: list[str], original: str) -> list[str]:
    """The files to look in: those of the same name first, then of the same type and folder."""
    folder, _, base = original.rpartition("/")
    suffix = "." + base.rpartition(".")[2]

    def unlikeness(name: str) -> tuple[bool, bool, bool]:
        return (
            name.rpartition("/")[2] != base,
            not name.endswith(suffix),
            not name.startswith(folder),
        )

    return sorted((name for name in names if name != original), key=unlikeness)[:_FILES_SEARCHED]


def _walk(root: Path) -> Iterator[str]:
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = [name for name in subfolders if name[0] != "." and name != "node_modules"]
        yield from ((Path(folder) / name).relative_to(root).as_posix() for name in files)
