"""Markdown files: finding them, and telling front matter from text."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from carryover.model.errors import InvalidInput
from carryover.model.limits import REQUEST_BYTES
from carryover.text.private import without_private
from carryover.transfer.files import text_of
from carryover.transfer.items import Skipped
from carryover.transfer.rule_files import RULE_FOLDERS
from carryover.transfer.source import NOTE_SUFFIXES

_FRONT_MATTER_LINES = 1_000
_NOT_NOTES = ("node_modules", "__pycache__", "site-packages")
_PROPERTY = re.compile(r"\s*([\w -]{1,60}):(?:\s+(.*))?")


class Note(NamedTuple):
    path: Path
    # From the folder that is imported.
    name: str
    # Every scalar is a string, so that "no" and "1.10" stay as written.
    front: dict[str, Any]
    body: str
    first_line: int


class _Loader(yaml.BaseLoader):
    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("A few aliases can stand for more text than memory holds.")
        return super().compose_node(parent, index)


def paths_in(folder: Path) -> Iterator[Path]:
    """In a fixed order, and leaving out hidden folders other than the clients' folders of rules."""
    for parent, folders, files in os.walk(folder):
        rules = [os.path.join(name, RULE_FOLDERS[name]) for name in folders if name in RULE_FOLDERS]
        shown = (f for f in folders if not f.startswith(".") and f not in _NOT_NOTES)
        folders[:] = [*sorted(shown), *sorted(rules)]
        for name in sorted(files):
            if name.lower().endswith(NOTE_SUFFIXES) and not name.startswith("."):
                yield Path(parent, name)


def notes_in(path: Path) -> Iterator[Note | Skipped]:
    """One file that can't be read doesn't hold up the rest of its folder."""
    if not path.is_dir():
        yield _note_at(path, path.name)
        return
    for file in paths_in(path):
        name = file.relative_to(path).as_posix()
        try:
            if not file.resolve().is_relative_to(path.resolve()):
                raise InvalidInput("It links to a file outside the folder. Import that by itself.")
            yield _note_at(file, name)
        except InvalidInput as error:
            yield Skipped(name, str(error))
        except OSError as error:
            yield Skipped(name, f"{error.strerror}.")


def messages_in(note: Note, header: re.Pattern[str]) -> Iterator[tuple[str, re.Match[str], str]]:
    """Where each message of a saved conversation is, the line that heads it, and its text.

    It is cut by lines: a message may leave a code block open, which would swallow all the rest.
    """
    lines = without_private(note.body).split("\n")
    heads = [(n, head) for n, line in enumerate(lines) if (head := header.fullmatch(line.rstrip()))]
    for (start, head), end in zip(heads, [*(n for n, _ in heads[1:]), len(lines)], strict=False):
        text = "\n".join(lines[start + 1 : end]).strip()
        yield f"{note.name}, line {note.first_line + start}", head, text


def _note_at(path: Path, name: str) -> Note:
    if path.stat().st_size > REQUEST_BYTES or not path.is_file():
        raise InvalidInput(f"{name} is no file of up to {REQUEST_BYTES // 2**20} MB. Split it.")
    lines = text_of(path).split("\n")
    filled = (number for number, line in enumerate(lines) if line.strip())
    start = next(filled, 0)
    if (fence := lines[start].strip()) in ("---", "+++"):
        end = next((n for n in filled if lines[n].rstrip() in (fence, "...")), 0)
        between = lines[start + 1 : end]
        if fence == "+++":
            # Hugo's and Zola's is TOML, whose plain values read as YAML's do.
            between = [re.sub(r"^([\w-]+) *= *", r"\1: ", line) for line in between]
        if 0 < end - start < _FRONT_MATTER_LINES and (front := _front_matter(between)) is not None:
            return Note(path, name, front, "\n".join(lines[end + 1 :]), end + 2)
    return Note(path, name, {}, "\n".join(lines), 1)


def _front_matter(lines: list[str]) -> dict[str, Any] | None:
    """None for text that only stands between two rules."""
    try:
        loaded = yaml.load("\n".join(lines), _Loader)
        if isinstance(loaded, dict):
            return loaded
    except (yaml.YAMLError, RecursionError):
        pass
    # People and models write "title: CI: the plan", which YAML refuses.
    front: dict[str, Any] = {}
    for line in filter(str.strip, lines):
        if found := _PROPERTY.fullmatch(line.rstrip()):
            front[found[1].strip()] = _unquoted(found[2] or "")
        elif front:
            last = next(reversed(front))
            joint = ", " if line.lstrip().startswith("- ") else " "
            front[last] = f"{front[last]}{joint}{line.strip().removeprefix('- ')}".strip(", ")
        else:
            return None
    return front


def _unquoted(value: str) -> str:
    return value[1:-1] if value.startswith(('"', "'")) and value.endswith(value[0], 1) else value
