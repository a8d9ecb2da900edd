"""Cuts an entry into the passages that models read, so that a long one is found by any part."""

from collections.abc import Iterator, Sequence
from itertools import islice

from carryover.model.records import Entry

# About 150 tokens of English. One vector for more than that blurs the details.
PASSAGE_CHARS = 640
_OVERLAP = 120
_TITLE_CHARS = _TAGS_CHARS = 100
_BREAKS = ("\n\n", "\n", ". ", "。", "! ", "? ", "; ", " ")


def passages_of(entry: Entry) -> list[str]:
    """The texts to embed for an entry, in order. Its title, if it has one, heads each."""
    heading = f"{entry.title[:_TITLE_CHARS]}: " if entry.title else ""
    first, *rest = split(_body(entry))
    return [heading + part for part in (first_passage(first, entry.tags), *rest)]


def first_passage(text: str, tags: Sequence[str] = ()) -> str:
    """As a model reads it. Its tags then find it by words that only resemble them, too."""
    start = text[: next(_spans(text))[1]]
    return f"{start}\n{', '.join(tags)[:_TAGS_CHARS]}" if tags else start


def start_of(entry: Entry, passage: int) -> int:
    """Where in an entry's content its nth passage begins. Its rationale comes after the end."""
    return next(islice(_spans(_body(entry)), passage, None))[0]


def split(text: str) -> list[str]:
    """Overlapping parts of at most `PASSAGE_CHARS`, cut where the text itself breaks."""
    return [text[start:end] for start, end in _spans(text)]


def _body(entry: Entry) -> str:
    return f"{entry.content}\n{entry.rationale}" if entry.rationale else entry.content


def _spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while len(text) - start > PASSAGE_CHARS:
        end = _break_between(text, start + PASSAGE_CHARS // 2, start + PASSAGE_CHARS)
        yield start, end
        start = _break_between(text, end - _OVERLAP, end - _OVERLAP // 4)
    yield start, len(text)


def _break_between(text: str, start: int, end: int) -> int:
    for mark in _BREAKS:
        if (found := text.rfind(mark, start, end)) >= 0:
            return found + len(mark)
    return end
