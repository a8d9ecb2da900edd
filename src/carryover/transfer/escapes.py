"""Stored text in a Markdown note, where it must not load an image, run, hide or end its item."""

import re
from collections.abc import Callable

from carryover.text.quoting import printable

_MARKUP = re.compile(r"\\(?=[^\w\s])|<|(?<=!)\[|(?<=\[)\[|(?<=%)%|^#|(?<=\s)#(?=\w)|(?<=~)~")
_ESCAPED = re.compile(r"\\([\\<\[%#~`])")
# Backticks in twos and threes are escaped whole, so a span can only be this.
_SPAN = re.compile(r"((?<![`\\])`(?![=$])[^`]+`(?!`))")
_FENCE = re.compile(r"```([\w+-]*)")
# Obsidian and its plugins run these.
_RUN = ("dataview", "dataviewjs", "query", "tasks")
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"/\\|?*#^\[\]%`]')
_RESERVED = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")
_NAME_BYTES = 120


def escaped(text: str) -> str:
    """Code stays code, and emphasis and lists stay as they are."""
    return _outside_code(printable(text), _escape)


def unescaped(text: str) -> str:
    return _outside_code(text, lambda piece: _ESCAPED.sub(r"\1", piece))


def one_line(text: str) -> str:
    return escaped(" ".join(text.split()))


def file_name(name: str) -> str:
    """One that every file system allows, and that a link can hold."""
    clean = " ".join(_NOT_IN_A_NAME.sub(" ", printable(name)).split())
    clean = clean.encode()[:_NAME_BYTES].decode(errors="ignore").strip(". ") or "untitled"
    return f"_{clean}" if _RESERVED.match(clean) else clean


def tag_name(tag: str) -> str:
    return re.sub(r"[^\w/-]+", "-", tag).strip("-") or "tag"


def _escape(piece: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", piece).replace("`", "\\`")


def _outside_code(text: str, change: Callable[[str], str]) -> str:
    lines = text.split("\n")
    last_closing = max((n for n, line in enumerate(lines) if line == "```"), default=0)
    fenced = False
    for number, line in enumerate(lines):
        opening = _FENCE.fullmatch(line)
        if fenced:
            fenced = not line.lstrip().startswith("```")
        elif opening and 0 < number < last_closing and opening[1].lower() not in _RUN:
            fenced = True
        else:
            pieces = _SPAN.split(line)
            pieces[::2] = map(change, pieces[::2])
            lines[number] = "".join(pieces)
    return "\n".join(lines)
