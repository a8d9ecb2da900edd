"""Records to and from JSON values. Defaults are left out, so a field added later costs nothing."""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache
from types import NoneType
from typing import Any, TypeVar, get_args, get_origin

_Record = TypeVar("_Record", bound=tuple[Any, ...])


def pack(record: Any, without: tuple[str, ...] = ()) -> dict[str, Any]:
    defaults = record._field_defaults
    return {
        name: _plain(value)
        for name, value in zip(record._fields, record, strict=True)
        if name not in without and (name not in defaults or value != defaults[name])
    }


def unpack(record_type: type[_Record], fields: Mapping[str, Any]) -> _Record:
    """The reverse of `pack`, for trusted data: nothing is checked."""
    readers = _readers(record_type)
    return record_type(
        **{
            name: readers[name](value) if name in readers and value is not None else value
            for name, value in fields.items()
        }
    )


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, tuple):
        return pack(value) if hasattr(value, "_fields") else [_plain(item) for item in value]
    return dict(value) if isinstance(value, Mapping) else value


@cache
def _readers(record_type: type) -> dict[str, Callable[[Any], Any]]:
    found = {name: _reader(hint) for name, hint in record_type.__annotations__.items()}
    return {name: reader for name, reader in found.items() if reader}


def _reader(hint: Any) -> Callable[[Any], Any] | None:
    if NoneType in get_args(hint):
        hint = get_args(hint)[0]
    if hint is datetime:
        return datetime.fromisoformat
    if hasattr(hint, "_fields"):
        return lambda fields: unpack(hint, fields)
    if get_origin(hint) is tuple:
        read_item = _reader(get_args(hint)[0])
        return (lambda items: tuple(map(read_item, items))) if read_item else tuple
    return None
