"""Making whole records fit to store: valid Unicode, and nothing private or secret."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

from carryover.model.records import Entry, Guard, Link, Project, Session, Source, Topic, Version
from carryover.text.private import without_private
from carryover.text.redaction import redact
from carryover.text.secret_values import is_named

_Record = TypeVar("_Record", Entry, Guard, Link, Project, Session, Source, Topic, Version)

_TEXT_FIELDS: dict[type, tuple[str, ...]] = {
    Entry: (
        *("content", "title", "rationale", "tags", "entities", "domain", "channel"),
        *("external_id", "metadata", "sources", "by", "branch", "quote", "paths", "guard"),
    ),
    Guard: ("commands", "paths"),
    Link: ("type", "note"),
    Project: ("name", "aliases"),
    Session: ("aliases", "client", "channel", "branch", "metadata"),
    Source: ("reference",),
    Topic: ("name", "domain", "summary", "tags", "metadata"),
    Version: ("entry", "actor", "note"),
}
_IDENTIFIERS = ("external_id", "aliases", "reference", "channel", "branch")
_REFERENCES = (
    "sources", "project", "session", "run_id", "confirm", "lease", "entries", "to", "from",
)  # fmt: skip
_SMALLEST_PIN = 1000
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def valid_text(text: str) -> str:
    """Replace the code points that neither UTF-8 nor a database can hold."""
    return _UNSTORABLE.sub("\ufffd", text)


class Scrubber:
    """Scrubs text and records, and remembers the kinds of credential that it took out."""

    def __init__(self) -> None:
        self.kinds: list[str] = []

    def text(self, text: str) -> str:
        clean, kinds = redact(without_private(valid_text(text)))
        self.note(kinds)
        return clean

    def record(self, record: _Record) -> _Record:
        changes = {
            name: clean
            for name in _TEXT_FIELDS[type(record)]
            if (value := getattr(record, name)) and (clean := self._field(name, value)) != value
        }
        return record._replace(**changes) if changes else record

    def arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Those of a tool, each as the field that it would be stored in."""
        return {name: self._argument(name, value) for name, value in given.items()}

    def _argument(self, name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [self._argument(name, item) for item in value]
        if isinstance(value, Mapping) and name != "metadata":
            return self.arguments(value)
        return self._field("reference" if name in _REFERENCES else name, value)

    def note(self, kinds: list[str]) -> None:
        self.kinds += [kind for kind in dict.fromkeys(kinds) if kind not in self.kinds]

    def _field(self, name: str, value: Any) -> Any:
        return self._under("id", value) if name in _IDENTIFIERS else self.value(value)

    def value(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if type(value) in _TEXT_FIELDS:
            return self.record(value)
        if isinstance(value, tuple | list):
            return type(value)(self.value(item) for item in value)
        if isinstance(value, Mapping):
            return {self.text(key): self._under(key, item) for key, item in value.items()}
        return value

    def _under(self, key: str, value: Any) -> Any:
        """A value that looks harmless alone may be a credential by its key: {"password": "x"}."""
        if type(value) in (list, tuple):
            return type(value)(self._under(key, item) for item in value)
        # And one that looks like a key alone may be none: {"file_id": "1BxiMVs0XRA5nFMd…"}.
        is_identifier = isinstance(value, str) and len(value.split()) == 1 and is_named(key)
        clean = value if is_identifier else self.value(value)
        is_pin = isinstance(clean, int) and abs(clean) >= _SMALLEST_PIN
        if not (isinstance(clean, str) or is_pin):
            return clean
        label = f"{self.text(key)}="
        redacted = self.text(f"{label}{clean}").removeprefix(label)
        return clean if redacted == str(clean) else redacted
