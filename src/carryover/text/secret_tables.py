"""Secrets that a heading gives away: a column of a table, or the data of a Kubernetes secret."""

import re
from collections.abc import Iterator

from carryover.text import secret_values as values
from carryover.text.secret_labels import Label, fits, kind_of, label_of
from carryover.text.secret_values import Span

# A cell, for each way of parting them: by bars, tabs, commas, semicolons or runs of spaces.
_CELLS = {
    "|": r"(?:\A\s*+\||\A|\|)([^|]*+)",
    "\t": r"(?:\A|\t)([^\t]*+)",
    ",": r'(?:\A|,)( ?"(?:[^"]|""){0,500}+"|[^,]*+)',
    ";": r'(?:\A|;)( ?"(?:[^"]|""){0,500}+"|[^;]*+)',
    "  ": r"(\S++(?: \S++)*+)",
}
_HEADING = r"[\w()-]{0,30}+(?: [\w()-]{1,30}+){0,2}"
_WRAPPING = " \r\"'`*"


def in_columns(text: str, lowered: str, hints: list[str]) -> Iterator[Span]:
    """`hints` are those of a label that the text has."""
    columns: dict[int, Label] = {}
    mark, width, at = "", 0, 0
    for line, low in zip(text.split("\n"), lowered.split("\n"), strict=True):
        cells = _cells(line, mark) if columns else []
        if columns and len(cells) == width:
            for place, label in columns.items():
                start, value = cells[place]
                if _is_secret(label, value):
                    yield at + start, at + start + len(value), kind_of(label)
        elif line.strip("-+=|: \r") or not line.strip():
            mark, width, columns = _header(line) if any(h in low for h in hints) else ("", 0, {})
        at += len(line) + 1


def in_manifest(text: str) -> Iterator[Span]:
    if not re.search(r"kind: Secret\b", text):
        return
    for block in re.finditer(r"(?m)^(?:data|stringData):\r?\n((?:[ \t][^\n]*+\n?)++)", text):
        for row in re.finditer(r"""(?m)^[ \t]++[\w.-]++: ["']?([^\s"']{4,}+)""", block[1]):
            if values.is_literal(row[1]):
                start = block.start(1)
                yield start + row.start(1), start + row.end(1), kind_of("secret")


def _header(line: str) -> tuple[str, int, dict[int, Label]]:
    for mark in filter(line.strip().__contains__, _CELLS):
        names = [name for _, name in _cells(line, mark)]
        # A list in code or in a sentence has commas too.
        is_list = mark in ",;" and (not names[-1] or line[0].isspace())
        if not is_list and all(re.fullmatch(_HEADING, name) for name in names):
            # Beside a column of accounts, "pass" is no test's result.
            owner = "user " if re.search("(?i)user|login|mail", line) else ""
            labels = enumerate(label_of(owner + name) or label_of(name) for name in names)
            return mark, len(names), {place: label for place, label in labels if label}
    return "", 0, {}


def _cells(line: str, mark: str) -> list[tuple[int, str]]:
    """Each with where it starts."""
    return [
        (cell.end(1) - len(cell[1].lstrip(_WRAPPING)), cell[1].strip(_WRAPPING))
        for cell in re.finditer(_CELLS[mark], line)
    ]


def _is_secret(label: Label, value: str) -> bool:
    if label == "password":
        return fits(label, value) and not (value.isalpha() and values.is_ordinary(value))
    if label in ("pass", "secret"):
        return values.is_opaque(value) or (" " not in value and values.is_told(value))
    return fits(label, value)
