"""Reading a transcript's JSON lines in bounded memory, and their fields without trusting them."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, BinaryIO

from carryover.model.limits import REQUEST_BYTES

Record = dict[str, Any]


class Lines:
    """A file's records from an offset on. `offset` is always the start of the first unread line."""

    def __init__(self, file: BinaryIO, offset: int = 0) -> None:
        self._file = file
        self.offset = offset
        # Lines that were too long, or weren't JSON.
        self.skipped = 0

    def __iter__(self) -> Iterator[Record]:
        """A line that can't be read is an empty record, so that a caller can stop at any line."""
        self._file.seek(self.offset)
        while line := self._file.readline(REQUEST_BYTES + 1):
            size, record = len(line), None
            if size <= REQUEST_BYTES:
                record = _parsed(line)
            else:
                while line and not line.endswith(b"\n"):
                    line = self._file.readline(REQUEST_BYTES)
                    size += len(line)
            if record is None and not line.endswith(b"\n"):
                # The client is still writing it.
                return
            self.offset += size
            self.skipped += record is None
            yield record or {}


def table(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def blocks(content: object) -> list[Record]:
    """A message's content, which clients write as one string or as a list of blocks."""
    if isinstance(content, list):
        return [table(block) for block in content]
    return [{"type": "text", "text": string(content)}]


def text_of(content: object) -> str:
    return "\n\n".join(filter(None, (string(block.get("text")) for block in blocks(content))))


def time_of(record: Record) -> datetime | None:
    try:
        moment = datetime.fromisoformat(string(record.get("timestamp")))
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
    return moment if 1970 < moment.year < 9999 else None


def _parsed(line: bytes) -> Record | None:
    try:
        # Not strict: a raw tab or control character in a string loses nothing.
        return table(json.loads(line.decode("utf-8-sig", "replace").strip() or "{}", strict=False))
    except (ValueError, RecursionError):
        return None
