"""CSV: a memory a row, under a header that names the columns."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from carryover.model.errors import InvalidInput
from carryover.model.limits import REQUEST_BYTES
from carryover.text.quoting import preview
from carryover.transfer.fields import DATE_FIELDS, meanings, memory_of, renamed
from carryover.transfer.files import lines_of
from carryover.transfer.items import AnyItem, Skipped
from carryover.transfer.times import Dates

_DELIMITERS = ",;\t|"
_LINES_SEARCHED = 30


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    # The field that a column holds, by the column's name.
    meaning: dict[str, str]


def read(path: Path, dates: Dates) -> Iterator[AnyItem]:
    header = header_of(path)
    if header is None:
        first = next((line for _, line in lines_of(path) if line.strip()), "")
        raise InvalidInput(
            f"{path.name} has no header with a column for the text. Name that column content. "
            f"The file starts: {preview(first, 80)!r}"
        )
    dated = [n for n, name in enumerate(header.names) if header.meaning.get(name) in DATE_FIELDS]
    dates = dates.going_by(row[n] for _, row in _rows(path, header) for n in dated if n < len(row))
    for where, row in _rows(path, header):
        if any(cell.strip() for cell in row[len(header.names) :]):
            advice = f"Put text that holds {header.delimiter!r} in double quotes."
            yield Skipped(where, f"It has more cells than the header. {advice}")
        elif _is_footer(row):
            yield Skipped(where, "It is a footer, not a memory.")
        else:
            cells = dict(zip(header.names, map(str.strip, row), strict=False))
            yield from memory_of(renamed(cells, header.meaning), where, dates)


def header_of(path: Path) -> Header | None:
    """The line that names the most fields, the text among them. A title may come before it."""
    found = []
    for number, line in islice(lines_of(path), _LINES_SEARCHED):
        for delimiter in _DELIMITERS:
            cells = next(
                csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), []
            )
            names = _distinct(cells)
            # A sentence that only starts with "Note," is no header.
            meaning = meanings([name for name in names if len(name.split()) <= 3])
            if "content" in meaning.values():
                found.append(Header(number, delimiter, names, meaning))
    return max(found, key=lambda header: (len(header.meaning), len(header.names) > 1), default=None)


def _is_footer(row: list[str]) -> bool:
    first = next(filter(None, map(str.strip, row)))
    return first.casefold().rstrip(":") in ("total", "totals", "grand total", "```")


def _distinct(cells: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, name in enumerate(map(str.strip, cells), 1):
        names[name if name and name not in names else f"{name or 'column'} {number}"] = None
    return list(names)


def _rows(path: Path, header: Header) -> Iterator[tuple[str, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), REQUEST_BYTES))
    lines = (line for number, line in lines_of(path) if number > header.line)
    # A last line of our own shows whether a quote was left open: it would swallow that too.
    end = "\x1a"
    reader = csv.reader(
        chain(lines, ["\n", end]), delimiter=header.delimiter, skipinitialspace=True
    )
    start = header.line + 1
    try:
        for row in reader:
            if row == [end]:
                return
            if row and row[-1].endswith(end):
                break
            if any(cell.strip() for cell in row) and _distinct(row) != header.names:
                yield f"line {start}", row
            start = header.line + reader.line_num + 1
    except csv.Error:
        pass
    raise InvalidInput(f"Nothing was imported: line {start}: a double quote is never closed.")
