"""How values are written in columns and statements."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from carryover.model.codec import pack, unpack
from carryover.model.errors import StoreDamaged

_Record = TypeVar("_Record", bound=tuple[Any, ...])
_Item = TypeVar("_Item")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_UNREADABLE = "A record in the store is damaged. Run `carryover doctor`."

NO_LIMIT = 2**62


def to_micros(time: datetime | None) -> int | None:
    return None if time is None else (time - _EPOCH) // _MICROSECOND


def from_micros(micros: int) -> datetime:
    return _EPOCH + micros * _MICROSECOND


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def from_json(column: str) -> Any:
    try:
        return json.loads(column)
    except (ValueError, TypeError) as error:
        raise StoreDamaged(_UNREADABLE) from error


def dump(record: tuple[Any, ...], without: tuple[str, ...] = ()) -> str:
    return to_json(pack(record, without))


def load(record_type: type[_Record], column: str, **others: Any) -> _Record:
    try:
        return unpack(record_type, json.loads(column) | others)
    except (ValueError, TypeError, AttributeError) as error:
        raise StoreDamaged(_UNREADABLE) from error


def marks(values: Sequence[Any]) -> str:
    """The inside of an `IN (...)`. An empty list becomes one that nothing is in."""
    return ",".join("?" * len(values)) or "NULL"


def id_range(prefix: str) -> tuple[str, str]:
    """The bounds of every id that starts with these digits."""
    return prefix.ljust(32, "0"), prefix.ljust(32, "f")


def batches(values: Sequence[_Item]) -> Iterator[Sequence[_Item]]:
    """Slices short enough to be the parameters of one statement."""
    return (values[start : start + 1000] for start in range(0, len(values), 1000))
