"""Edits YAML by whole entries of its first two levels, so that every other line stays as it was."""

from copy import deepcopy
from functools import reduce
from operator import getitem
from textwrap import indent
from typing import Any

import yaml

from carryover.clients.document import Document, Keys


class YamlDocument(Document):
    def __init__(self, text: str) -> None:
        self.text, self.data = text, self._expect((), _parsed(text), dict)

    def _put(self, keys: Keys, value: Any) -> None:
        wanted = deepcopy(self.data)
        _at(wanted, keys[:-1])[keys[-1]] = value
        self._rewrite(keys[:2], wanted)

    def delete(self, keys: Keys) -> None:
        wanted = deepcopy(self.data)
        del _at(wanted, keys[:-1])[keys[-1]]
        self._rewrite(keys[:2], wanted)

    def _rewrite(self, keys: Keys, wanted: dict[str, Any]) -> None:
        *outer, name = keys
        mapping = yaml.compose(self.text, yaml.SafeLoader) if self.data else None
        for key in outer:
            mapping = _entry(mapping, key)[1]
        values = _at(wanted, tuple(outer))
        is_block = isinstance(mapping, yaml.MappingNode) and not mapping.flow_style
        if outer and not (is_block and values):
            return self._rewrite(tuple(outer), wanted)

        lines = self.text.splitlines(keepends=True)
        if lines and not mapping:
            lines[-1] = lines[-1].removesuffix("\n") + "\n"
        # A new entry goes first, where it can't be taken for a part of another.
        first = mapping.start_mark if mapping else None
        start = end = first.line if first else len(lines)
        key, value = _entry(mapping, name)
        if key:
            start, end = key.start_mark.line, _end_of(value)
        entry = {name: values[name]} if name in values else None
        written = yaml.safe_dump(entry, sort_keys=False, allow_unicode=True) if entry else ""
        lines[start:end] = indent(written, " " * (first.column if first else 0))
        if (_parsed(text := "".join(lines)) or {}) != wanted:
            raise ValueError("its layout can't be edited safely")
        self.text, self.data = text, wanted
        return None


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
