"""Telling what a user pasted into a message from what they typed, by its shape."""

import re
from collections.abc import Iterator

from carryover.text.error_lines import is_labelled_error

_PASTED_LINES = 6
_LETTERS_IN_PROSE = 0.75

FENCED = re.compile(r"^ {0,3}(`{3,}+|~{3,}+).*?(?:^ {0,3}\1|\Z)|(?:^ {0,3}>.*?$\n?)+", re.M | re.S)
_OF_A_PROGRAM = re.compile(r"\s*(?:at |File \"|\[?\d+[-:/]\d|[$+|│{}<]|\S+:\d+|[A-Z]{4,}[:\]])")
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)]) \w")


def typed_parts(message: str) -> list[str]:
    """A user's message without what they pasted or quoted."""
    return [text for text, is_pasted in stretches(message) if not is_pasted]


def without_output(message: str) -> str:
    """For when only the user's own words will do: even one line of a program's is left out."""
    lines = "\n".join(typed_parts(message)).splitlines()
    return "\n".join(line for line in lines if _is_prose(line) and not is_labelled_error(line))


def stretches(message: str) -> Iterator[tuple[str, bool]]:
    """Each stretch of a message, and whether it was pasted."""
    start = 0
    for block in FENCED.finditer(message):
        yield from _unfenced_parts(message[start : block.start()])
        yield block[0], True
        start = block.end()
    yield from _unfenced_parts(message[start:])


def _unfenced_parts(text: str) -> Iterator[tuple[str, bool]]:
    """Many lines on end that don't read as prose are a log, a trace or code."""
    lines = text.splitlines(keepends=True)
    start = 0
    shapes = "".join("p" if _is_prose(line) else "x" if line.strip() else " " for line in lines)
    for run in re.finditer(f"(?:x *){{{_PASTED_LINES},}}", shapes):
        yield "".join(lines[start : run.start()]), False
        yield "".join(lines[run.start() : run.end()]), True
        start = run.end()
    yield "".join(lines[start:]), False


def _is_prose(line: str) -> bool:
    marks = "".join(line.split())
    letters = sum(map(str.isalpha, marks))
    is_worded = letters > _LETTERS_IN_PROSE * len(marks) and not _OF_A_PROGRAM.match(line)
    return is_worded or bool(_LIST_ITEM.match(line))
