"""Telling which format a path holds."""

from importlib import import_module

from carryover.model.errors import InvalidArgument, InvalidInput
from carryover.model.formats import IMPORT_FORMATS, OTHER_NAMES
from carryover.transfer.source import Format, Source

OWN = "carryover"


def format_of(source: Source, given: str | None) -> tuple[str, Format]:
    path = source.path
    if not path.is_dir() and path.stat().st_size == 0:
        raise InvalidInput(f"There is nothing to import: {path.name} is empty.")
    name = (given or "").strip().lower() or _detected(source)
    name = OTHER_NAMES.get(name, name)
    if name not in IMPORT_FORMATS:
        raise InvalidArgument(f"format: there is no {name!r}. Use: {', '.join(IMPORT_FORMATS)}.")
    # An export is JSON Lines too, and that is what `export --format` calls it.
    if name == "jsonl" and _format(OWN).fits(source):
        name = OWN
    if path.is_dir() and not _format(name).takes_folders:
        raise InvalidInput(f"{path} is a folder, and the format {name} is one file.")
    return name, _format(name)


def _format(name: str) -> Format:
    found: Format = import_module(f"carryover.transfer.readers.{name.replace('-', '_')}").FORMAT
    return found


def _detected(source: Source) -> str:
    is_folder = source.path.is_dir()
    for name in IMPORT_FORMATS:
        if (_format(name).takes_folders or not is_folder) and _format(name).fits(source):
            return name
    if is_folder:
        raise InvalidInput(
            f"{source.path} has no Markdown notes, and is no folder of crbro, tmem or Memory "
            "Crystal. Name a file in it, or give --format git for a repository's history."
        )
    raise InvalidInput(
        f"Can't tell the format of {source.path.name}. Give one of: {', '.join(IMPORT_FORMATS)}."
    )
