"""CSV: a memory a row, under a header that names the columns."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from carryover.model.errors import InvalidInput
from carryover.model.limits import REQUEST_BYTES
from carryover.text.quoting import preview
from carryover.transfer.fields import DATE_FIELDS, meanings, memory_of, renamed
from carryover.transfer.files import lines_of
from carryover.transfer.items import AnyItem, Notice, Skipped
from carryover.transfer.source import NOTE_SUFFIXES, Format, Source

_DELIMITERS = ",;\t|"
_LINES_SEARCHED = 30
# Of a row's first cell and its text.
_TOTALS = re.compile(r"(?i) *(?:(?:grand )?totals?[\W\d]*){1,2}")


class _Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    # The field that a column holds, by the column's name.
    meaning: dict[str, str]


def fits(source: Source) -> bool:
    if source.suffix in (".csv", ".tsv", *NOTE_SUFFIXES) or source.opening.startswith("---"):
        return source.suffix in (".csv", ".tsv")
    header = _header_of(source.path)
    return bool(header and (len(header.meaning) > 1 or header.line == 1))


def read(source: Source) -> Iterator[AnyItem]:
    path, header = source.path, _header_of(source.path)
    if header is None:
        raise InvalidInput(
            f"{path.name} has no header with a column for the text. Name that column content. "
            f"Its columns are: {preview(source.opening.partition(chr(10))[0], 200)}"
        )
    dated = [n for n, name in enumerate(header.names) if header.meaning.get(name) in DATE_FIELDS]
    times = (row[n] for _, row, _ in _rows(path, header) for n in dated if n < len(row))
    dates, width = source.dates.going_by(times), len(header.names)
    for where, row, lines in _rows(path, header):
        if any(cell.strip() for cell in row[width:]):
            advice = f"Put text that holds {header.delimiter!r} in double quotes."
            yield Skipped(where, f"It has more cells than the header. {advice}")
            continue
        if lines[1:] and {line.count(header.delimiter) + 1 for line in lines} == {width} != {1}:
            yield Notice(where, f"Double quotes join {len(lines)} lines that each look like a row.")
        fields = renamed(dict(zip(header.names, map(str.strip, row), strict=False)), header.meaning)
        if _TOTALS.fullmatch(f"{row[0]} {fields.get('content', '')}"):
            yield Skipped(where, "It is a row of totals.")
        else:
            yield from memory_of(fields, where, dates)


FORMAT = Format(read, fits)


def _header_of(path: Path) -> _Header | None:
    """The line that names the most fields, the text among them. A title may come before it."""
    found, widest_above = [], 0
    for number, line in islice(lines_of(path), _LINES_SEARCHED):
        widths = [0]
        for delimiter in () if line.lower().startswith("sep=") else _DELIMITERS:
            [cells] = csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True)
            widths.append(sum(bool(cell.strip()) for cell in cells))
            # A sentence that only starts with "Note," is no header.
            meaning = meanings([name for name in _distinct(cells) if len(name.split()) <= 3])
            # Nor is a row of a table, which has a line as wide as itself right above it.
            if "content" in meaning.values() and (widths[-1] > widest_above or len(meaning) > 2):
                found.append(_Header(number, delimiter, _distinct(cells), meaning))
        widest_above = max(widths) if line.strip(f"{_DELIMITERS} \n") else 0
    return max(found, key=lambda header: (len(header.meaning), len(header.names) > 1), default=None)


def _distinct(cells: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, name in enumerate(map(str.strip, cells), 1):
        names[name if name and name not in names else f"{name or 'column'} {number}"] = None
    return list(names)


def _rows(path: Path, header: _Header) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each with the lines that it was written on."""
    csv.field_size_limit(max(csv.field_size_limit(), REQUEST_BYTES))
    lines: list[str] = []

    def noted() -> Iterator[str]:
        for _, line in islice(lines_of(path), header.line, None):
            lines.append(line)
            yield line

    start = header.line + 1
    reader = partial(csv.reader, delimiter=header.delimiter, skipinitialspace=True)
    try:
        for row in reader(noted()):
            if lines[1:] or lines[0].count('"') % 2:
                # A stray quote joins rows, or swallows cells. Read strictly, that is an error.
                next(reader(lines, strict=True))
            # A table that was pasted from a chat ends in a fence.
            if any(cell.strip().strip("`") for cell in row) and _distinct(row) != header.names:
                yield f"line {start}", row, lines[:]
            start += len(lines)
            lines.clear()
    except csv.Error:
        raise InvalidInput(
            f"Nothing was imported: line {start}: a double quote is never closed. "
            "Within a quoted cell, write a quote twice."
        ) from None
