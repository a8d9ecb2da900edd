"""Records from JSON that came from outside. `codec.unpack` is for what Carryover stored itself."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from carryover.model.errors import InvalidInput
from carryover.model.json_limits import is_storable
from carryover.model.limits import ENTRY_CHARS, NESTING, REDACTED_GROWTH
from carryover.text.scrubbing import valid_text

_Record = TypeVar("_Record", bound=tuple[Any, ...])

_ID = re.compile("[0-9a-f]{32}")
_ID_FIELDS = frozenset((
    "id", "project", "topic", "topics", "session", "parent", "source", "target", "entry",
    "supersedes", "superseded_by", "conflicts_with", "derived_from",
))  # fmt: skip
_RANGES = {"importance": (1, 5), "confidence": (1, 5), "scene_heat": (1, 5), "strength": (0, 1)}
_LONGEST = REDACTED_GROWTH * ENTRY_CHARS
_PLAIN = {str: "text", bool: "true or false", int: "a whole number", float: "a number"}


def checked(record_type: type[_Record], fields: Any) -> _Record:
    """The reverse of `codec.pack`. Raises `InvalidInput`, naming the field that is wrong."""
    hints, label = record_type.__annotations__, record_type.__name__.lower()
    if not isinstance(fields, dict):
        raise InvalidInput(f"The {label} should be a JSON object.")
    if unknown := [name for name in fields if name not in hints]:
        raise InvalidInput(f"The {label} has an unknown field, {unknown[0][:40]!r}.")
    optional = record_type._field_defaults  # type: ignore[attr-defined]
    if missing := [name for name in hints if name not in fields and name not in optional]:
        raise InvalidInput(f"The {label} has no {missing[0]}.")
    return record_type(**{name: _value(name, hints[name], given) for name, given in fields.items()})


def _value(name: str, hint: Any, given: Any) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        [wanted] = (option for option in arguments if option is not NoneType)
        return None if given is None else _value(name, wanted, given)
    if origin is Literal:
        _require(given in arguments, name, f"one of {', '.join(arguments)}")
        return given
    if origin is tuple:
        _require(isinstance(given, list), name, "a list")
        return tuple(_value(name, arguments[0], item) for item in given)
    if origin is Mapping:
        _require(isinstance(given, dict), name, "a JSON object")
        _require(is_storable(given), name, f"plain JSON, at most {NESTING} levels deep")
        _require(len(json.dumps(given, ensure_ascii=False)) <= _LONGEST, name, "shorter")
        return given
    if hint is datetime:
        return _time(name, given)
    return _plain(name, hint, given) if hint in _PLAIN else checked(hint, given)


def _plain(name: str, hint: type, given: Any) -> Any:
    _require(type(given) is hint or (hint is float and type(given) is int), name, _PLAIN[hint])
    if hint is str:
        _require(len(given) <= _LONGEST, name, "shorter")
        _require(name not in _ID_FIELDS or bool(_ID.fullmatch(given)), name, "32 hex digits")
        _require(name != "content" or bool(given.strip()), name, "some text")
        return valid_text(given)
    low, high = _RANGES.get(name, (0, 2**31))
    _require(low <= given <= high, name, f"from {low} to {high}")
    return given


def _time(name: str, given: Any) -> datetime:
    try:
        time = datetime.fromisoformat(given)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (TypeError, ValueError, OverflowError):
        raise InvalidInput(f"{name} should be a time such as 2026-05-08T13:56:00Z.") from None


def _require(holds: bool, name: str, wanted: str) -> None:
    if not holds:
        raise InvalidInput(f"{name} should be {wanted}.")
