"""How values are written in columns and statements."""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar
from zlib import crc32

from carryover.model.codec import pack, unpack
from carryover.model.errors import StoreDamaged

_Record = TypeVar("_Record", bound=tuple[Any, ...])
_Item = TypeVar("_Item")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_UNREADABLE = "A record in the store is damaged. Run `carryover doctor`."
# Keys are given by the engine, and the others change apart from the rest of their row.
_OUTSIDE_CHECKSUM = frozenset(("checksum", "key", "last_number", "until", "version", "withheld"))
_BATCH, _LENGTHS = 1_000, (1, 4, 12, 32, 64)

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


def checksum(row: Mapping[str, Any]) -> int:
    """Shows a change that leaves a row well formed, such as another letter in a text."""
    columns = {name: row[name] for name in sorted(row) if name not in _OUTSIDE_CHECKSUM}
    return crc32(json.dumps(columns).encode())


def marks(values: Sequence[Any]) -> str:
    """The inside of an `IN (...)`. An empty list becomes one that nothing is in."""
    return ",".join("?" * len(values)) or "NULL"


def id_range(prefix: str) -> tuple[str, str]:
    """The bounds of every id that starts with these digits."""
    return prefix.ljust(32, "0"), prefix.ljust(32, "f")


def batches(values: Sequence[_Item]) -> Iterator[Sequence[_Item]]:
    """Parts short enough for the `IN (...)` of one statement, each `padded`."""
    return (padded(values[start : start + _BATCH]) for start in range(0, len(values), _BATCH))


def padded(values: Sequence[_Item]) -> Sequence[_Item]:
    """For an `IN (...)`. Each length is a statement to plan, so the last value fills it up."""
    length = next((length for length in _LENGTHS if length >= len(values)), 0)
    return [*values, *[values[-1]] * (length - len(values))] if values else values
