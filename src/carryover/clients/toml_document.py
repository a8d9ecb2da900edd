"""Edits TOML, with its comments and layout kept.

tomlkit shifts blank lines, and beside dotted keys it can move a setting into the wrong table. So
what is new is written before or after the text where TOML allows it, and every edit is checked.
"""

import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from carryover.clients.document import Document, Keys


class TomlDocument(Document):
    def __init__(self, text: str) -> None:
        self.text, self.data = text, tomllib.loads(text)

    def _put(self, keys: Keys, value: Any) -> None:
        wanted = deepcopy(self.data)
        _parent(wanted, keys)[keys[-1]] = value
        self._take_first(self._with(keys, value), wanted)

    def delete(self, keys: Keys) -> None:
        wanted = deepcopy(self.data)
        del _parent(wanted, keys)[keys[-1]]
        self._take_first(self._without(keys), wanted)

    def _with(self, keys: Keys, value: Any) -> Iterator[str]:
        alone = value
        for key in reversed(keys):
            alone = {key: alone}
        if not isinstance(value, dict):
            # A schema directive has to stay on the first line.
            start = self.text.find("\n") + 1 if self.text.startswith("#:") else 0
            yield self.text[:start] + tomlkit.dumps(alone) + self.text[start:]
        else:
            yield f"{self.text}\n{tomlkit.dumps(alone)}" if self.text else tomlkit.dumps(alone)
        for form in (value, _inline(value)):
            document = tomlkit.parse(self.text)
            _parent(document, keys)[keys[-1]] = form
            yield tomlkit.dumps(document)

    def _without(self, keys: Keys) -> Iterator[str]:
        document = tomlkit.parse(self.text)
        del _parent(document, keys)[keys[-1]]
        text = tomlkit.dumps(document)
        if text.endswith("\n\n") and not self.text.endswith("\n\n"):
            # The blank line that set the last table off.
            text = text[:-1]
        yield _with_next_comment(self.text, text)
        yield text

    def _take_first(self, texts: Iterable[str], wanted: dict[str, Any]) -> None:
        with suppress(TOMLKitError):
            for text in texts:
                with suppress(tomllib.TOMLDecodeError):
                    data = tomllib.loads(text)
                    if _settings_in(data) == _settings_in(wanted):
                        self.text, self.data = text, data
                        return
        raise ValueError("its layout can't be edited safely")


def _with_next_comment(before: str, after: str) -> str:
    """tomlkit takes the comment above a table for the end of the table before, and deletes it."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    start = next((at for at, line in enumerate(new) if line != old[at]), len(new))
    deleted = old[start : start + len(old) - len(new)]
    comment: list[str] = []
    while deleted and deleted[-1].lstrip()[:1] in ("#", ""):
        comment.insert(0, deleted.pop())
    return "".join([*new[:start], "".join(comment).lstrip("\n"), *new[start:]])


def _settings_in(table: dict[str, Any]) -> dict[str, Any]:
    """A table with no header of its own goes with its last member, so empty ones don't count."""
    values = {key: _settings_in(v) if isinstance(v, dict) else v for key, v in table.items()}
    return {key: value for key, value in values.items() if value != {}}


def _parent(table: Any, keys: Keys) -> Any:
    for key in keys[:-1]:
        table = table[key]
    return table


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(item) for key, item in value.items()})
    return table
