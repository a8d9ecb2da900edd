"""What a user types about a space. None of it may ever read to git as an option or a command."""

import getpass
import os
import re
from contextlib import suppress
from pathlib import Path

from carryover.model.errors import InvalidArgument
from carryover.text.quoting import printable
from carryover.text.redaction import redact
from carryover.text.scrubber import Scrubber

_NAME = re.compile(r"\w[\w .-]{0,63}")
_BRANCH = re.compile(r"\w[\w./-]{0,199}")
_URL = re.compile(r"([a-z][a-z0-9+.-]*)://([^/]*)", re.IGNORECASE)
# `host:path` or `helper::address`, but not a Windows drive.
_HOST = re.compile(r"[^/\\:]{2,}:")
_REMOTE_CHARS = 2000
_AUTHOR_CHARS = 100


def space_name(typed: str) -> str:
    name = typed.strip()
    if not _NAME.fullmatch(name) or redact(name)[1]:
        raise InvalidArgument(
            "name: use up to 64 letters, digits, spaces, dots and dashes, starting with a letter "
            "or digit."
        )
    return name


def branch_name(typed: str) -> str:
    name = typed.strip()
    parts = name.split("/")
    is_odd = any(not p or p.startswith(".") or p.endswith((".", ".lock")) for p in parts)
    if not _BRANCH.fullmatch(name) or is_odd or ".." in name:
        raise InvalidArgument("branch: use a plain branch name, such as main or team/memory.")
    return name


def remote_address(typed: str, folder: Path) -> str:
    """A URL as it is, and a path in full, since syncs run from any folder."""
    remote = typed.strip()
    if not remote or len(remote) > _REMOTE_CHARS or not remote.isprintable():
        raise InvalidArgument("remote: give a git URL, or the path of a bare repository.")
    url = _URL.match(remote)
    user, _, host = url[2].rpartition("@") if url else ("", "", "")
    if remote.startswith("-") or host.startswith("-") or user.startswith("-"):
        raise InvalidArgument("remote: it can't start with a dash. For a folder, write ./ first.")
    if remote.lower().startswith(("ext::", "fd::")):
        raise InvalidArgument("remote: ext:: and fd:: run commands. Give a git URL or a path.")
    if ":" in user or redact(remote)[1]:
        raise InvalidArgument(
            "remote: leave the password or token out of the URL, which is stored and shown. "
            "Use git's credential helper or an SSH key."
        )
    if url or _HOST.match(remote):
        return remote
    return os.path.abspath(folder / os.path.expanduser(remote))


def author_name(typed: str) -> str:
    """One line that a commit can hold. With none, the name that the user logged in with."""
    if not typed.strip():
        with suppress(OSError, KeyError):
            typed = getpass.getuser()
    words = re.sub("[<>]", " ", printable(Scrubber().text(typed))).split()
    name = " ".join(words) or "someone"
    if len(name) > _AUTHOR_CHARS:
        raise InvalidArgument(f"author: the limit is {_AUTHOR_CHARS} characters.")
    return name
