"""The formats that can be imported, and telling which one a path holds."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from carryover.model.errors import InvalidArgument, InvalidInput
from carryover.transfer import (
    crbro,
    crystal,
    exovault,
    graph,
    lossless,
    markdown,
    mem0,
    notes,
    plain,
    tables,
    tmem,
)
from carryover.transfer.files import first_object, opening_of
from carryover.transfer.items import AnyItem
from carryover.transfer.times import Dates


class Format(NamedTuple):
    name: str
    read: Callable[[Path, Dates], Iterable[AnyItem]]
    # Whether one bad item stops the import. Only a file that its user writes can be put right.
    strict: bool = False
    takes_folders: bool = False


FORMATS = {
    known.name: known
    for known in (
        Format("jsonl", plain.read, strict=True),
        Format(lossless.NAME, lossless.read),
        Format("markdown", markdown.read, takes_folders=True),
        Format("csv", tables.read),
        Format("crbro", crbro.read, takes_folders=True),
        Format("tmem", tmem.read, takes_folders=True),
        Format("crystal", crystal.read, takes_folders=True),
        Format("exovault", exovault.read),
        Format("server-memory", graph.read),
        Format("mem0", mem0.read),
    )
}
OTHER_NAMES = {"json": "jsonl", "md": "markdown", "obsidian": "markdown", "tsv": "csv"}


def format_of(path: Path, given: str | None) -> Format:
    if not path.is_dir() and path.stat().st_size == 0:
        raise InvalidInput(f"There is nothing to import: {path.name} is empty.")
    name = (given or "").strip().lower() or (_of_folder(path) if path.is_dir() else _of_file(path))
    found = FORMATS.get(OTHER_NAMES.get(name, name))
    if found is None:
        raise InvalidArgument(f"format: there is no {name!r}. Use: {', '.join(FORMATS)}.")
    if path.is_dir() and not found.takes_folders:
        raise InvalidInput(f"{path} is a folder, and the format {found.name} is one file.")
    # An export is JSON Lines too, and that is what `export --format` calls it.
    is_export = found.name == "jsonl" and _of_json(path) == lossless.NAME
    return FORMATS[lossless.NAME] if is_export else found


def _of_folder(folder: Path) -> str:
    tests = {"crbro": crbro.is_folder, "tmem": tmem.is_home, "crystal": crystal.is_mirror}
    if name := next((name for name, fits in tests.items() if fits(folder)), None):
        return name
    if any(notes.paths_in(folder)):
        return "markdown"
    raise InvalidInput(
        f"{folder} has no Markdown notes, and is no folder of crbro, tmem or Memory Crystal. "
        "Name a file in it."
    )


def _of_file(path: Path) -> str:
    suffix = path.suffix.lower()
    if path.name == "index.db":
        return "tmem"
    if suffix in (".csv", ".tsv"):
        return "csv"
    opening = opening_of(path)
    if suffix in notes.SUFFIXES or opening.startswith("---"):
        return "crystal" if crystal.is_mirror(path) else "markdown"
    if suffix in (".json", ".jsonl", ".ndjson") or opening[:1] in ("", "{") or first_object(path):
        return _of_json(path)
    header = tables.header_of(path)
    if header and (len(header.meaning) > 1 or header.line == 1):
        return "csv"
    if suffix == ".txt" or opening.startswith(("#", "- ", "* ")) or path.name.endswith("rules"):
        return "markdown"
    raise InvalidInput(f"Can't tell the format of {path.name}. Give one of: {', '.join(FORMATS)}.")


def _of_json(path: Path) -> str:
    first = first_object(path)
    if first.get("format") == lossless.NAME:
        return lossless.NAME
    if first.get("format") == crbro.EXPORT:
        return "crbro"
    if exovault.is_exovault(first):
        return "exovault"
    if "content" in first:
        return "jsonl"
    return "server-memory" if graph.is_graph(first) else "mem0" if mem0.is_mem0(first) else "jsonl"
