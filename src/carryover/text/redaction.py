"""Taking credentials out of text before it is stored."""

import re
from collections.abc import Iterator
from functools import lru_cache

from carryover.text.secret_labels import HINTS, Site, kind_of, sites
from carryover.text.secret_places import SHAPES
from carryover.text.secret_sentences import in_sentence
from carryover.text.secret_settings import in_setting, is_assigned
from carryover.text.secret_tables import in_columns, in_manifest
from carryover.text.secret_tokens import tokens
from carryover.text.secret_values import BARE, Span, length
from carryover.text.secret_words import odd_words

_REMEMBERED_CHARS = 2_000
_MARKER_START = "[REDACTED: "
_MARKER = r"\[REDACTED: [^\]\[]{1,40}\]"
_HINTS = tuple({hint for shape in SHAPES for hint in shape.hints}.union(HINTS))


def redact(text: str) -> tuple[str, list[str]]:
    """The text with a `[REDACTED: <kind>]` marker for each credential, and the kinds found."""
    if len(text) <= _REMEMBERED_CHARS and _is_clean(text):
        return text, []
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


@lru_cache(maxsize=64)
def _is_clean(text: str) -> bool:
    """One save meets the same few texts several times over."""
    return next(_secret_spans(text), None) is None


def _secret_spans(text: str) -> Iterator[Span]:
    # Markers name credentials, and must be taken neither for a label nor for a value.
    if _MARKER_START in text:
        text = re.sub(_MARKER, lambda marker: "\0" * len(marker[0]), text)
    # The one letter whose lower case is longer, which would shift every place after it.
    lowered = text.replace("İ", "i").lower()
    present = set(filter(lowered.__contains__, _HINTS))
    # The first to find a secret names it, and a token of no known issuer has no better name.
    found = list(tokens(text))
    yield from (span for span in found if span[2] != kind_of("key"))
    for shape in SHAPES:
        if present.isdisjoint(shape.hints):
            continue
        for match in re.finditer(shape.pattern, text):
            group = match.lastindex or 0
            if match[group].strip("\0") and shape.accepts(match[group]):
                yield *match.span(group), shape.kind
    hints = [hint for hint in HINTS if hint in present]
    labels = list(sites(text, lowered, hints))
    yield from _labelled(text, labels)
    if labels and "\n" in text:
        yield from in_columns(text, lowered, hints)
        yield from in_manifest(text)
    yield from odd_words(text, labels)
    yield from found


def _labelled(text: str, labels: list[Site]) -> Iterator[Span]:
    done = 0
    for site in labels:
        if site.end <= done:
            continue
        setting = in_setting(site)
        if place := setting or (not is_assigned(site) and in_sentence(site)):
            done = site.end + place[1]
            # A value may be longer than the stretch that was read.
            while place[1] - place[0] >= 300 and (more := length(BARE, text[done : done + 301])):
                done += more
            is_said = not (setting or site.name.startswith("-"))
            yield site.end + place[0], done, kind_of(site.label, is_said=is_said)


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
