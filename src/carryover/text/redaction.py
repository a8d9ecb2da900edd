"""Taking credentials out of text before it is stored."""

import re
from collections.abc import Iterator

from carryover.text.credentials import SHAPES
from carryover.text.secret_labels import HINTS, Span, labelled
from carryover.text.secret_tables import in_columns, in_manifest

_MARKER_START = "[REDACTED: "
_MARKER = r"\[REDACTED: [^\]\[]{1,40}\]"
_HINTS = tuple({hint for shape in SHAPES for hint in shape.hints}.union(HINTS))


def redact(text: str) -> tuple[str, list[str]]:
    """The text with a `[REDACTED: <kind>]` marker for each credential, and the kinds found."""
    kinds: list[str] = []
    # A marker can bring a label within reach of a second value, so look again until none is left.
    while spans := _merged(_secret_spans(text)):
        pieces, done = [], 0
        for start, end, kind in spans:
            pieces += [text[done:start], f"{_MARKER_START}{kind}]"]
            kinds.append(kind)
            done = end
        text = "".join([*pieces, text[done:]])
    return text, list(dict.fromkeys(kinds))


def _secret_spans(text: str) -> Iterator[Span]:
    # The one letter whose lower case is longer, which would shift every place after it.
    lowered = text.replace("İ", "i").lower()
    present = set(filter(lowered.__contains__, _HINTS))
    if not present:
        return
    # Markers name credentials, and must be taken neither for a label nor for a value.
    if _MARKER_START in text:
        text = re.sub(_MARKER, lambda marker: "\0" * len(marker[0]), text)
        lowered = text.replace("İ", "i").lower()
    for shape in SHAPES:
        if present.isdisjoint(shape.hints):
            continue
        for match in re.finditer(shape.pattern, text):
            group = match.lastindex or 0
            if match[group].strip("\0") and shape.accepts(match[group]):
                yield *match.span(group), shape.kind
    if hints := [hint for hint in HINTS if hint in present]:
        yield from labelled(text, lowered, hints)
        if "\n" in text:
            yield from in_columns(text, lowered, hints)
            yield from in_manifest(text)


def _merged(spans: Iterator[Span]) -> list[Span]:
    """Overlapping spans become one, named for the earliest and, of those, the most specific."""
    merged: list[Span] = []
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if merged and start < merged[-1][1]:
            first_start, first_end, first_kind = merged[-1]
            merged[-1] = (first_start, max(end, first_end), first_kind)
        else:
            merged.append((start, end, kind))
    return merged
