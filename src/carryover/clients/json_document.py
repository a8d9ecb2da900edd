"""Edits JSON as text, so that comments, order, spacing and numbers stay as their owner wrote them.

Deleting what was added gives back the text that was there before.
"""

import json
import re
from typing import Any, NamedTuple

from carryover.clients.document import Document, Keys

# Strings are matched too, so that what they hold is not taken for syntax.
_STRING = r'"(?:[^"\\]|\\.)*+"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*+|/\*.*?(?:\*/|\Z))", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*+[\]}}])", re.DOTALL)
_SPACE = re.compile(r"\s*")
_INDENT = re.compile(r"[ \t]*")
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    """A member of an object or an element of an array, as positions in the text."""

    key: str | int
    start: int
    value: int
    end: int
    comma: int | None


class _Container(NamedTuple):
    opening: int
    closing: int
    items: list[_Item]

    def find(self, key: str | int) -> _Item | None:
        """Of two members with one name, parsers take the last."""
        return next((item for item in reversed(self.items) if item.key == key), None)


class JsonDocument(Document):
    """`comments` also allows trailing commas. Only some clients read such files."""

    def __init__(self, text: str, comments: bool = False) -> None:
        self._comments = comments
        self._read(text if self._without_comments(text).strip() else _followed_by(text, "{}\n"))

    def _put(self, keys: Keys, value: Any) -> None:
        container = self._container(keys[:-1])
        spread = not container.items or "\n" in self.text[container.opening : container.closing]
        indent = self._indent_within(container) if spread else None
        written = self._format(value, indent)
        if item := container.find(keys[-1]):
            self._read(self.text[: item.value] + written + self.text[item.end :])
        elif isinstance(keys[-1], str):
            self._append(container, f"{json.dumps(keys[-1])}: {written}", indent)
        else:
            self._append(container, written, indent)

    def delete(self, keys: Keys) -> None:
        opening, closing, items = container = self._container(keys[:-1])
        item = container.find(keys[-1])
        assert item is not None
        start = len(self.text[: item.start].rstrip())
        ends_line = self.text.startswith(("\n", ",\n"), item.end)
        if self._code[start - 1] != self.text[start - 1] and not ends_line:
            # The line break that ends a comment has to stay.
            start = item.start
        comma = items[-2].comma if item.comma is None and len(items) > 1 else item.comma
        cuts = [(start, item.end)] if comma is None else [(start, item.end), (comma, comma + 1)]
        if not (self.text[opening + 1 : item.start] + self.text[item.end : closing]).strip():
            cuts = [(opening + 1, closing)]
        text = self.text
        for begin, end in sorted(cuts, reverse=True):
            text = text[:begin] + text[end:]
        self._read(text)

    def _append(self, container: _Container, written: str, indent: str | None) -> None:
        opening, closing, items = container
        end = len(self.text[:closing].rstrip())
        head, tail = self.text[:end], self.text[end:]
        if items and items[-1].comma is not None:
            written += ","
        elif items:
            head = f"{head[: items[-1].end]},{head[items[-1].end :]}"
        if indent is None:
            self._read(f"{head} {written}{tail}")
            return
        if not items and "\n" not in self.text[end:closing]:
            tail = f"\n{self._indent_at(opening)}{self.text[closing:]}"
        self._read(f"{head}\n{indent}{written}{tail}")

    def _read(self, text: str) -> None:
        self.text = text
        self._code = self._without_comments(text)
        self._strict = _TRAILING_COMMA.sub(_blank, self._code) if self._comments else text
        try:
            self.data = json.loads(self._strict)
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        if not isinstance(self.data, dict):
            raise ValueError("it should hold a JSON object")

    def _without_comments(self, text: str) -> str:
        return _COMMENT.sub(_blank, text) if self._comments else text

    def _container(self, keys: Keys) -> _Container:
        container = self._container_at(self._skip(0))
        for key in keys:
            item = container.find(key)
            assert item is not None
            container = self._container_at(item.value)
        return container

    def _container_at(self, opening: int) -> _Container:
        items: list[_Item] = []
        at = self._skip(opening + 1)
        while self._code[at] not in "]}":
            key, value = len(items), at
            if self._code[opening] == "{":
                key, after_key = _DECODER.raw_decode(self._strict, at)
                value = self._skip(self._skip(after_key) + 1)
            _, end = _DECODER.raw_decode(self._strict, value)
            after = self._skip(end)
            comma = after if self._code[after] == "," else None
            items.append(_Item(key, at, value, end, comma))
            at = after if comma is None else self._skip(comma + 1)
        return _Container(opening, at, items)

    def _skip(self, at: int) -> int:
        return at + len(_match(_SPACE, self._code, at))

    def _indent_at(self, at: int) -> str:
        return _match(_INDENT, self.text, self.text.rfind("\n", 0, at) + 1)

    def _indent_within(self, container: _Container) -> str:
        if container.items:
            return self._indent_at(container.items[-1].start)
        return self._indent_at(container.opening) + self._step()

    def _step(self) -> str:
        """The file's own unit of indentation."""
        return self._indent_at(self._skip(self._skip(0) + 1)) or "  "

    def _format(self, value: Any, indent: str | None) -> str:
        if indent is None:
            return json.dumps(value, ensure_ascii=False)
        written = json.dumps(value, ensure_ascii=False, indent=self._step())
        return written.replace("\n", f"\n{indent}")


def _blank(match: re.Match[str]) -> str:
    """Spaces in place of a comment or a comma, so that every position stays true."""
    return re.sub(r"[^\n]", " ", match[1]) if match[1] else match[0]


def _match(pattern: re.Pattern[str], text: str, at: int) -> str:
    match = pattern.match(text, at)
    return match[0] if match else ""


def _followed_by(text: str, more: str) -> str:
    return f"{text.rstrip()}\n{more}" if text.strip() else more
