"""The formats that can be imported, and telling which one a path holds."""

from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from carryover.domain.errors import InvalidArgument
from carryover.importers import lossless, plain
from carryover.importers.files import lines_of
from carryover.importers.items import AnyItem


class Format(NamedTuple):
    name: str
    read: Callable[[Path, datetime], Iterable[AnyItem]]
    # Whether one bad item stops the import. Only a file that its user writes can be put right.
    strict: bool = False


FORMATS = {
    known.name: known
    for known in (Format("jsonl", plain.read, strict=True), Format(lossless.NAME, lossless.read))
}


def format_of(path: Path, name: str | None) -> Format:
    name = (name or "jsonl").strip().lower()
    if name == "jsonl":
        first = next((line for _, line in lines_of(path) if line.strip()), "")
        name = lossless.NAME if first.startswith('{"format"') else name
    if name not in FORMATS:
        raise InvalidArgument(f"format: there is no {name!r}. Use: {', '.join(FORMATS)}.")
    return FORMATS[name]
