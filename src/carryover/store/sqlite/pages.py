"""Reading rows straight from a damaged SQLite file, by https://sqlite.org/fileformat2.html.

SQLite stops at the first bad page of a table, and reads nothing at all past a bad header or schema.
Its own recovery extension is not part of Python's module.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple

# SQLite's default, which every store has. The header that says so may be what is damaged.
_PAGE_BYTES = 4096
_FILE_HEADER_BYTES = 100
_INTERIOR, _LEAF = 5, 13
_MOST_LOCAL, _LEAST_LOCAL = _PAGE_BYTES - 35, (_PAGE_BYTES - 12) * 32 // 255 - 23
# By serial type: the bytes of an integer, and the values that take none.
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}


class Cell(NamedTuple):
    rowid: int
    values: list[Any]


class Pages:
    """What is read may be anything, so the caller checks each row."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._count = file.seek(0, os.SEEK_END) // _PAGE_BYTES
        self._unread = set(range(1, self._count + 1))

    def roots(self) -> dict[str, int]:
        """The first page of each table that the schema still names."""
        rows = (cell.values for cell in self.table(1) if cell and len(cell.values) == 5)
        return {name: root for kind, name, _, root, _ in rows if kind == "table"}

    def table(self, root: int) -> Iterator[Cell | None]:
        """A table's rows, with None for each row or page that can't be read."""
        pending = [root]
        while pending:
            number = pending.pop()
            page, header = self._page(number) if number in self._unread else (b"", b"")
            if header[:1] == bytes([_LEAF]):
                yield from (self._cell(page, place) for place in _places(header, 8))
            elif header[:1] == bytes([_INTERIOR]):
                children = [_number(page, place, 4) for place in _places(header, 12)]
                pending += reversed([*children, _number(header, 8, 4)])
            else:
                yield None
                continue
            self._unread.discard(number)

    def strays(self) -> Iterator[Cell]:
        """The rows of the pages that no table has led to."""
        for number in sorted(self._unread):
            page, header = self._page(number)
            if header[0] == _LEAF:
                yield from filter(None, (self._cell(page, place) for place in _places(header, 8)))

    def _page(self, number: int) -> tuple[bytes, bytes]:
        """The page, and its part from its own header on."""
        if not 0 < number <= self._count:
            raise ValueError
        self._file.seek((number - 1) * _PAGE_BYTES)
        page = self._file.read(_PAGE_BYTES)
        return page, page[_FILE_HEADER_BYTES if number == 1 else 0 :]

    def _cell(self, page: bytes, place: int) -> Cell | None:
        with suppress(ValueError, LookupError):
            size, place = _varint(page, place)
            rowid, place = _varint(page, place)
            if size <= self._count * _PAGE_BYTES and rowid < 2**63:
                return Cell(rowid, _values(self._payload(page, place, size)))
        return None

    def _payload(self, page: bytes, place: int, size: int) -> bytes:
        if size <= _MOST_LOCAL:
            return page[place : place + size]
        local = _LEAST_LOCAL + (size - _LEAST_LOCAL) % (_PAGE_BYTES - 4)
        local = local if local <= _MOST_LOCAL else _LEAST_LOCAL
        payload, following = bytearray(page[place : place + local]), _number(page, place + local, 4)
        while len(payload) < size:
            overflow, _ = self._page(following)
            payload += overflow[4:]
            following = _number(overflow, 0, 4)
        return bytes(payload[:size])


def _places(header: bytes, start: int) -> list[int]:
    """Where a page's cells begin."""
    end = min(start + 2 * _number(header, 3, 2), len(header))
    return [_number(header, place, 2) for place in range(start, end, 2)]


def _values(payload: bytes) -> list[Any]:
    header_end, place = _varint(payload, 0)
    values: list[Any] = []
    start = header_end
    while place < header_end:
        serial, place = _varint(payload, place)
        if serial in _CONSTANTS:
            values.append(_CONSTANTS[serial])
            continue
        size = (serial - 12) // 2 if serial >= 12 else _INTEGER_BYTES[serial]
        raw = payload[start : (start := start + size)]
        if serial < 12:
            values.append(int.from_bytes(raw, signed=True))
        else:
            values.append(raw.decode() if serial % 2 else raw)
    if start != len(payload):
        raise ValueError
    return values


def _number(data: bytes, place: int, size: int) -> int:
    return int.from_bytes(data[place : place + size])


def _varint(data: bytes, start: int) -> tuple[int, int]:
    """The number, and the place after it."""
    value = 0
    for place in range(start, start + 8):
        value = value << 7 | data[place] & 0x7F
        if data[place] < 0x80:
            return value, place + 1
    return value << 8 | data[start + 8], start + 9
