"""What a user marks as `<private>` is stored nowhere, and is not searched with."""

import re
from collections.abc import Iterator

# Stands for a private part of a sentence, which would otherwise seem to say something else.
GAP = "[…]"

_TAG = r"(?i)<\s?(/?)\s?private(?:\s[^<>]{0,200})?>"


def without_private(text: str) -> str:
    kept, start = [], 0
    for opening, closing in _spans(text):
        before = text[start : opening.start()]
        kept += [before, GAP if before.rstrip(" ")[-1:] not in "\n.!?" else ""]
        start = closing.end() if closing else len(text)
    return "".join([*kept, text[start:]])


def private_parts(text: str) -> list[str]:
    """What the spans hold, by which to know it when an agent repeats it."""
    return [
        text[opening.end() : closing.start() if closing else None]
        for opening, closing in _spans(text)
    ]


def _spans(text: str) -> Iterator[tuple[re.Match[str], re.Match[str] | None]]:
    """A span that is never closed runs to the end, unless its tag is only named, in backticks."""
    if "<" not in text or "private" not in text.lower():
        return
    tags = list(re.finditer(_TAG, text))
    last_closing = max((tag.start() for tag in tags if tag[1]), default=0)
    opening, depth = None, 0
    for tag in tags:
        if opening:
            depth += -1 if tag[1] else 1
            if depth == 0:
                yield opening, tag
                opening = None
        elif not tag[1] and (tag.start() < last_closing or not _is_code(text, tag)):
            opening, depth = tag, 1
    if opening:
        yield opening, None


def _is_code(text: str, tag: re.Match[str]) -> bool:
    return text[tag.start() - 1 : tag.start()] + text[tag.end() : tag.end() + 1] == "``"
