"""Edits YAML by whole entries of its first two levels, so that every other line stays as it was."""

import json
from copy import deepcopy
from functools import reduce
from operator import getitem
from textwrap import indent
from typing import Any

import yaml

from carryover.clients.document import Document, Keys

_STEP = 2


class YamlDocument(Document):
    def __init__(self, text: str) -> None:
        self.text, self.data = text, self._expect((), _parsed(text), dict)

    def _put(self, keys: Keys, value: Any) -> None:
        wanted = deepcopy(self.data)
        table = _at(wanted, keys[:-1])
        # A bare heading gains entries, so that its own line and its comments stay.
        is_bare = keys[-1] in table and table[keys[-1]] is None and isinstance(value, dict)
        table[keys[-1]] = value
        self._rewrite((*keys, *(value if is_bare else ()))[:2], wanted)

    def delete(self, keys: Keys) -> None:
        wanted = deepcopy(self.data)
        del _at(wanted, keys[:-1])[keys[-1]]
        self._rewrite(keys[:2], wanted)

    def _rewrite(self, keys: Keys, wanted: dict[str, Any]) -> None:
        *outer, name = keys
        values = _at(wanted, tuple(outer))
        entry = {name: values[name]} if name in values else {}
        root = yaml.compose(self.text, yaml.SafeLoader) if self.data else None
        heading, mapping = _entry(root, outer[0]) if outer else (None, root)
        if mapping and mapping.value and getattr(mapping, "flow_style", False):
            text = _within_braces(self.text, mapping, name, entry)
        else:
            text = _by_lines(self.text, heading, mapping, name, entry)
        # A table that has lost its last entry reads as null.
        emptied = {key: None for key in outer if not values}
        if (_parsed(text) or {}) not in (wanted, wanted | emptied):
            raise ValueError("its layout can't be edited safely")
        self.text, self.data = text, wanted


def _by_lines(text: str, heading: Any, mapping: Any, name: str | int, entry: object) -> str:
    margin = mapping.start_mark.column if mapping else 0
    if heading and not (isinstance(mapping, yaml.MappingNode) and mapping.value):
        # Away with a {} or a null.
        head = text[: mapping.start_mark.index].rstrip(" ")
        text, margin, mapping = head + text[mapping.end_mark.index :], _STEP, None
    lines = text.splitlines(keepends=True)
    key, value = _entry(mapping, name)
    # A new entry goes first, where it can't come between another and its comment, or its parts.
    if key:
        start, end = key.start_mark.line, _end_of(value)
    elif heading:
        start = end = heading.end_mark.line + 1
    else:
        start = end = mapping.start_mark.line if mapping else len(lines)
    if entry and lines and start == len(lines):
        lines[-1] = lines[-1].removesuffix("\n") + "\n"
    written = yaml.safe_dump(entry, sort_keys=False, allow_unicode=True) if entry else ""
    lines[start:end] = indent(written, " " * margin)
    return "".join(lines)


def _within_braces(text: str, mapping: Any, name: str | int, entry: object) -> str:
    written = json.dumps(entry, ensure_ascii=False)[1:-1]
    key, value = _entry(mapping, name)
    if not key:
        start = mapping.value[0][0].start_mark.index
        return f"{text[:start]}{written}, {text[start:]}"
    rest = text[value.end_mark.index :]
    rest = rest if written else rest.removeprefix(",").lstrip(" ")
    return text[: key.start_mark.index] + written + rest


def _parsed(text: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from error


def _at(table: Any, keys: Keys) -> Any:
    return reduce(getitem, keys, table)


def _entry(mapping: Any, name: str | int) -> tuple[Any, Any]:
    pairs = mapping.value if mapping else ()
    return next(((key, value) for key, value in pairs if key.value == name), (None, None))


def _end_of(node: Any) -> int:
    """The line after its last value. A block's own end is past any comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return int(node.end_mark.line + bool(node.end_mark.column))
