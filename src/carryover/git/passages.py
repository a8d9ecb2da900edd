"""Recognising a passage of a file again from hashes alone, wherever in a file it now stands.

Line endings, blank lines, trailing space and the width of indentation don't count as changes.
"""

import zlib
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from carryover.git.memo import Memo
from carryover.model.digests import short_digest
from carryover.model.records import Metadata
from carryover.text.decoding import as_utf8

_SPAN_FIELDS = ("lines", "before", "first", "last", "after", "copies")
# How many lines an edit may add to a passage, which is then still recognised.
_GROWTH = 50

# Edited: it still begins, ends and stands as it did, so it needn't be looked for elsewhere.
Fate = Literal["held", "edited", "missing"]

# By a file's digest and a passage's marks, so that no file is searched twice for one passage.
_fates = Memo[Fate](8192)


class _Line(NamedTuple):
    number: int
    indent: int
    text: bytes


def describe(data: bytes, span: tuple[int, int] | None) -> dict[str, Any] | None:
    """The fingerprint of some lines of a file, or of all of it. None if those lines are empty."""
    lines = _lines(data)
    if span is None:
        return {"file": short_digest(data), "text": _passage_digest(lines)}
    cited = [at for at, line in enumerate(lines) if span[0] <= line.number <= span[1]]
    if not cited:
        return None
    start, count = cited[0], len(cited)
    mark: dict[str, Any] = {
        "file": short_digest(data),
        "text": _passage_digest(lines[start : start + count]),
        "lines": count,
        "before": _check(lines, start - 1),
        "first": _check(lines, start),
        "last": _check(lines, start + count - 1),
        "after": _check(lines, start + count),
    }
    return mark | {"copies": len(_starts(lines, mark))}


def holds(data: bytes, mark: Metadata) -> bool:
    """Whether a file's bytes still hold the passage."""
    return fate(data, mark) == "held"


def fate(data: bytes, mark: Metadata) -> Fate:
    digest = short_digest(data)
    if digest == mark.get("file"):
        return "held"
    key = (digest, mark["text"], *map(mark.get, _SPAN_FIELDS if "lines" in mark else ()))
    return _fates.get(key) or _fates.put(key, _fate_among(_lines(data), mark))


def _fate_among(lines: list[_Line], mark: Metadata) -> Fate:
    if "lines" not in mark:
        return "held" if _passage_digest(lines) == str(mark["text"]) else "missing"
    starts, count = _starts(lines, mark), mark["lines"]
    if len(starts) >= mark["copies"]:
        return "held"
    places = [
        start
        for start in range(len(lines) - count + 1)
        if _check(lines, start - 1) == mark["before"]
        and _check(lines, start + count) == mark["after"]
    ]
    # Where the file had the passage twice, the other copy must not stand in for it.
    if set(places) & set(starts):
        return "held"
    is_edited = any(
        _check(lines, start) == mark["first"] and _check(lines, start + count - 1) == mark["last"]
        for start in places
    )
    return "edited" if is_edited else "missing"


def edited_span(data: bytes, mark: Metadata, span: tuple[int, int]) -> tuple[int, int]:
    """Where a passage that has changed now stands, going by the lines at its edges."""
    lines, count = _lines(data), mark["lines"]
    checks = [_check(lines, at) for at in range(-1, len(lines) + 1)]
    # For each line, how much speaks for the passage starting there, and for it ending there.
    opens = [(a == mark["before"]) + (b == mark["first"]) for a, b in pairwise(checks[:-1])]
    closes = [(a == mark["last"]) + (b == mark["after"]) for a, b in pairwise(checks[1:])]
    starts = [at for at, signs in enumerate(opens) if signs]
    starts += [max(at - count + 1, 0) for at, signs in enumerate(closes) if signs]
    if not starts:
        return span

    def distance(start: int) -> int:
        return abs(lines[start].number - span[0])

    likeliest = sorted(starts, key=lambda at: (-opens[at], distance(at)))[:_GROWTH]
    *_, start, end = max(
        (opens[start] + closes[end], -abs(end - start + 1 - count), -distance(start), start, end)
        for start in likeliest
        for end in range(start, min(start + count + _GROWTH, len(lines)))
    )
    return lines[start].number, lines[end].number


def is_whole_copy(data: bytes, mark: Metadata) -> bool:
    """Whether these are the very bytes of the file that was cited."""
    return short_digest(data) == mark.get("file")


def is_well_formed(mark: Metadata) -> bool:
    """Fingerprints also arrive in imports and from teammates."""
    numbers = [mark.get(key) for key in _SPAN_FIELDS]
    has_span = all(isinstance(number, int) for number in numbers) and mark["lines"] > 0
    return isinstance(mark.get("text"), str) and (has_span or "lines" not in mark)


def _lines(data: bytes) -> list[_Line]:
    numbered = enumerate(as_utf8(data).splitlines(), 1)
    return [
        _Line(number, len(line) - len(line.lstrip()), text)
        for number, line in numbered
        if (text := line.strip())
    ]


def _passage_digest(lines: list[_Line]) -> str:
    depth = {indent: rank for rank, indent in enumerate(sorted({line.indent for line in lines}))}
    return short_digest(b"\n".join(b"%d %s" % (depth[line.indent], line.text) for line in lines))


def _starts(lines: list[_Line], mark: Metadata) -> list[int]:
    count = mark["lines"]
    return [
        start
        for start in range(len(lines) - count + 1)
        if _check(lines, start) == mark["first"]
        and _check(lines, start + count - 1) == mark["last"]
        and _passage_digest(lines[start : start + count]) == mark["text"]
    ]


def _check(lines: list[_Line], at: int) -> int:
    """Enough to rule out nearly every other line, and too little to give this one away."""
    return zlib.crc32(lines[at].text) & 0xFFFF if 0 <= at < len(lines) else -1
