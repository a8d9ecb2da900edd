"""Values to and from JSON between two machines. Whatever arrives is checked against a type."""

from collections import abc
from datetime import UTC, date, datetime
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from carryover.model.errors import InvalidInput
from carryover.model.limits import NESTING

# Under this a record names its type, which tells the members of a union apart.
_TYPE = ""
_LARGEST = 2**63 - 1
# Metadata has its own limit, and lies a few levels into the arguments of a call.
_DEEPEST = NESTING + 8
_LISTS = {list: list, abc.Sequence: list, tuple: tuple, abc.Set: frozenset}

hints_of = cache(get_type_hints)


class Malformed(InvalidInput):
    """A message between a machine and a server isn't of the shape that was agreed."""

    def __str__(self) -> str:
        # Never the value, which may hold anything.
        return super().__str__() or (
            "A message between this machine and the server was malformed. "
            "Check that both run the same version of Carryover."
        )


def encode(value: Any) -> Any:
    """A record's defaults are left out."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, abc.Mapping):
        return {key: encode(item) for key, item in value.items()}
    if hasattr(value, "_fields"):
        usual, fields = value._field_defaults, value._asdict().items()
        own = {name: encode(v) for name, v in fields if name not in usual or v != usual[name]}
        return {_TYPE: type(value).__name__, **own}
    if isinstance(value, date):
        return value.isoformat()
    return value.as_posix() if isinstance(value, Path) else list(map(encode, value))


def decode(hint: Any, value: Any) -> Any:
    try:
        return _decode(hint, value)
    except (TypeError, ValueError, KeyError, OverflowError) as error:
        raise Malformed from error


def _decode(hint: Any, value: Any) -> Any:
    origin, parts = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return _one_of(parts, value)
    if origin in _LISTS:
        items = _as(list, value)
        is_fixed = origin is tuple and parts[-1] is not ...
        each = zip(parts if is_fixed else parts[:1] * len(items), items, strict=True)
        return _LISTS[origin](_decode(*pair) for pair in each)
    if origin in (dict, abc.Mapping):
        return {_decode(parts[0], k): _decode(parts[1], v) for k, v in _as(dict, value).items()}
    if origin is Literal:
        return parts[parts.index(value)]
    if hasattr(hint, "_fields"):
        fields, hints = dict(_as(dict, value)), hints_of(hint)
        if fields.pop(_TYPE) != hint.__name__:
            raise TypeError
        return hint(**{name: _decode(hints[name], item) for name, item in fields.items()})
    if hint is datetime:
        return datetime.fromisoformat(value).astimezone(UTC)
    if hint is Path:
        return Path(_as(str, value))
    if hint in (int, float):
        # This refuses NaN too.
        if type(value) not in (int, hint) or not abs(value) <= _LARGEST:
            raise ValueError
        return value
    return _plain(value if hint is Any else _as(hint or NoneType, value), _DEEPEST)


def _one_of(hints: tuple[Any, ...], value: Any) -> Any:
    for hint in hints[:-1]:
        try:
            return _decode(hint, value)
        except (TypeError, ValueError, KeyError):
            continue
    return _decode(hints[-1], value)


def _as(kind: type, value: Any) -> Any:
    if type(value) is not kind:
        raise TypeError
    return value


def _plain(value: Any, depth: int) -> Any:
    """As any database can hold it."""
    if isinstance(value, str):
        return value.replace("\0", "\ufffd")
    if isinstance(value, list | dict) and not depth:
        raise ValueError
    if isinstance(value, list):
        return [_plain(item, depth - 1) for item in value]
    if isinstance(value, dict):
        return {_plain(key, 0): _plain(item, depth - 1) for key, item in value.items()}
    return value
