"""Carryover's own export: JSON Lines with every record of a store, history included.

Nothing in it depends on when or where it was made, so equal stores give equal files.
"""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from carryover.model.codec import pack
from carryover.model.errors import InvalidInput
from carryover.model.records import Link, Project, Session, Tombstone, Topic, Version
from carryover.transfer.checks import checked
from carryover.transfer.files import lines_of, object_in
from carryover.transfer.items import Consolidated, Copy, FolderMode, History, Record

NAME = "carryover"
VERSION = 2

# Room for the ids of millions of waiting atoms.
_LONGEST_LINE = 2**28

_TYPES: dict[str, Any] = {
    "project": Project,
    "folder": FolderMode,
    "topic": Topic,
    "session": Session,
    "version": Version,
    "link": Link,
    "consolidated": Consolidated,
    "tombstone": Tombstone,
}
_NAMES = {record_type: name for name, record_type in _TYPES.items()}
# JSON allows these as they are, but some readers end a line at them, and terminals obey others.
_BETTER_ESCAPED = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def lines(records: Iterable[Record]) -> Iterator[str]:
    yield _line({"format": NAME, "version": VERSION})
    count = 0
    for record in records:
        for part in record.versions if isinstance(record, History) else [record]:
            count += 1
            yield _line({_NAMES[type(part)]: pack(part)})
    yield _line({"end": {"records": count}})


def read(path: Path) -> Iterator[Copy]:
    """An entry's versions come together, as one item."""
    versions: list[Version] = []
    start = ""
    for where, record, is_first_format in _records(path):
        if versions and not (
            isinstance(record, Version) and record.entry.id == versions[0].entry.id
        ):
            yield Copy(History(versions), start)
            versions = []
        if isinstance(record, Version):
            start = start if versions else where
            versions.append(_with_repeat(record, versions) if is_first_format else record)
        else:
            yield Copy(record, where)


def _with_repeat(version: Version, earlier: list[Version]) -> Version:
    """Version 1 had no `repeated`. Only its history says when an entry was said again."""
    before = earlier[-1].entry.repeated if earlier else None
    repeated = (version.since or version.recorded) if version.action == "confirmed" else before
    return version._replace(entry=version.entry._replace(repeated=repeated))


def _line(value: dict[str, Any]) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return _BETTER_ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"


def _records(path: Path) -> Iterator[tuple[str, Any, bool]]:
    """Several exports may follow each other in one file."""
    ended, is_first_format = True, False
    for number, line in lines_of(path, _LONGEST_LINE, unicode_only=True):
        if not line.strip():
            continue
        try:
            fields = object_in(line)
            if ended:
                _check_header(fields)
                ended, is_first_format = False, fields["version"] == 1
            elif "end" in fields:
                ended = True
                yield f"line {number}", None, is_first_format
            else:
                yield f"line {number}", _record(fields), is_first_format
        except InvalidInput as error:
            problem = str(error) if line.endswith("\n") else "It is cut short. Export it again."
            raise InvalidInput(f"Nothing was imported: line {number}: {problem}") from None
    if not ended:
        raise InvalidInput(
            f"Nothing was imported: {path.name} is cut short, with no end line. Export it again."
        )


def _check_header(fields: dict[str, Any]) -> None:
    version = fields.get("version")
    if fields.get("format") != NAME or not isinstance(version, int):
        raise InvalidInput(f'An export starts with {{"format": "{NAME}", "version": {VERSION}}}.')
    if version > VERSION:
        raise InvalidInput(
            f"It is version {version} of the format, and this Carryover reads up to {VERSION}. "
            "Upgrade Carryover."
        )


def _record(fields: dict[str, Any]) -> Any:
    name = next(iter(fields), None)
    if len(fields) != 1 or name not in _TYPES:
        raise InvalidInput(f"It should hold one of: {', '.join(_TYPES)}.")
    return checked(_TYPES[name], fields[name])
