"""Text on its way out to an agent or a person, where it must read as data and never as markup."""

import re

# Control characters, and the marks that reorder text on a screen.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LINE_BREAK = re.compile("\r\n|[\r\v\f]")
_TAG_OPENING = re.compile(r"<(?=\s?[/|!?]|[A-Za-z])")


def printable(text: str) -> str:
    """Text that can't move a terminal's cursor or change its state."""
    return _INVISIBLE.sub("\ufffd", _LINE_BREAK.sub("\n", text))


def quoted(text: str) -> str:
    """One line that can neither close the block around it nor pose as a heading or a tag."""
    return _TAG_OPENING.sub("&lt;", " ".join(printable(text).split()))


def preview(text: str, length: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
