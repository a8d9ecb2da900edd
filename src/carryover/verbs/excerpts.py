"""The part of a long entry that a search found it by."""

import re

from carryover.model.replies import clipped
from carryover.model.retrieved import Retrieved
from carryover.search.passages import PASSAGE_CHARS
from carryover.search.text import query_terms, terms_among


def excerpt(hit: Retrieved, query: str, room: int) -> str:
    """The whole text if it fits, or else the passage that matched, around the query's words."""
    content = hit.entry.content
    fits = len(clipped(content, room))
    if fits == len(content):
        return content
    first = max(min(hit.start, len(content) - fits), 0)
    passage = content[first : hit.start + PASSAGE_CHARS]
    sentences = [found.end() for found in re.finditer(r"[.!?]\s+|[\n。！？]\s*", passage)]
    # Of parts that have as many of the words, one that starts with a sentence is taken.
    starts = [0, *sentences, *range(0, len(passage), max(fits // 2, 1))]
    parts = (_whole_words(content, first + start, room) for start in starts)
    terms = set(query_terms(query))
    return max(parts, key=lambda part: len(terms_among(part, terms)))


def _whole_words(content: str, start: int, room: int) -> str:
    part = clipped(content[start : start + room], room)
    if content[start + len(part) :][:1].strip():
        part = re.sub(r"\s\S{1,30}\Z", "", part)
    if content[:start][-1:].strip():
        part = re.sub(r"\A\S{1,30}\s", "", part)
    return part.strip()
