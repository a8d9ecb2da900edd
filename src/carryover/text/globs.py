"""Globs of files. `*` and `?` stay within a name, `**` crosses folders, and `{a,b}` is either."""

import os
import re
from fnmatch import fnmatch

_MOST_SPELLINGS = 64


def spellings(glob: str) -> list[str]:
    """With its braces written out, its home folder too, and its slashes forward."""
    done, left = list[str](), [os.path.expanduser(glob.strip()).replace("\\", "/")]
    while left and len(done) < _MOST_SPELLINGS:
        one = left.pop()
        if braces := re.search(r"\{([^{}]*,[^{}]*)\}", one):
            before, after = one[: braces.start()], one[braces.end() :]
            left += [before + choice.strip() + after for choice in braces[1].split(",")]
        else:
            done.append(one)
    return done


def covers(glob: str, path: str) -> bool:
    """A folder covers all that is in it, and a wildcard with no folder, as `*.lock`, any depth."""
    return any(_covers(one, path.split("/")) for one in spellings(glob))


def _covers(glob: str, names: list[str]) -> bool:
    parts = [part for part in glob.split("/") if part not in ("", ".")]
    if "/" not in glob.rstrip("/") and re.search(r"[*?](?!\])", glob):
        parts.insert(0, "**")
    names = list(filter(None, names))
    # How many of the names the parts so far can have taken.
    taken = {0}
    for part in parts:
        if part == "**":
            taken = set(range(min(taken), len(names) + 1))
        else:
            taken = {n + 1 for n in taken if n < len(names) and _is_named(names[n], part)}
        if not taken:
            return False
    return True


def _is_named(name: str, part: str) -> bool:
    # Brackets are often part of a name, as in app/[id]/page.tsx.
    return name == part or fnmatch(name, part)
