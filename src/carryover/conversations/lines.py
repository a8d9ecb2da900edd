"""Reading a transcript's JSON lines in bounded memory, and their fields without trusting them."""

import json
import os
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import Any, BinaryIO, NamedTuple

from carryover.model.limits import REQUEST_BYTES
from carryover.text.typed import is_headless

Record = dict[str, Any]

_OPENING_LINES = 200
_PATH_BYTES = 8192


class Opening(NamedTuple):
    """What a transcript's first records say of its session."""

    # Where it was started.
    folder: str = ""
    is_script: bool = False
    # Where the file's name doesn't give it.
    id: str = ""
    is_subagent: bool = False
    # Known only of Codex's.
    forked_from: str = ""
    # Where its records may have no times.
    started: datetime | None = None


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


def opening_of(path: str | os.PathLike[str]) -> Opening:
    # Not a pipe or a device either, which could block for ever.
    if not os.path.isfile(path):
        return Opening()
    with open(path, "rb") as file:
        records = islice(Lines(file), _OPENING_LINES)
        for record in records:
            if record.get("type") == "session.start":
                return _copilots_opening(table(record.get("data")), records)
            if record.get("type") == "session_meta":
                meta = table(record.get("payload"))
                source, forked_from = meta.get("source"), string(meta.get("forked_from_id"))
                session = (string(meta.get("id")), "subagent" in table(source), forked_from)
                return Opening(string(meta.get("cwd")), source in ("exec", "mcp"), *session)
            if "projectHash" in record:
                return _geminis_opening(path, record)
            if "role" in record:
                return _cursors_opening(path)
            if folder := string(record.get("cwd")):
                return Opening(folder, is_headless(record.get("entrypoint")))
    return Opening()


def _copilots_opening(start: Record, rest: Iterator[Record]) -> Opening:
    """Only its system prompt says that it was started by `copilot -p`."""
    first = next((r for r in rest if r.get("type") in ("system.message", "assistant.message")), {})
    system = first.get("type") == "system.message" and table(first.get("data")).get("content")
    is_script = "in non-interactive mode" in string(system).partition("\n")[0]
    folder = string(table(start.get("context")).get("cwd"))
    return Opening(folder, is_script, string(start.get("sessionId")))


def _geminis_opening(path: str | os.PathLike[str], start: Record) -> Opening:
    """Its project is named in a file beside the folder of chats."""
    try:
        with open(os.path.join(os.path.dirname(os.path.dirname(path)), ".project_root"), "rb") as f:
            folder = f.read(_PATH_BYTES).decode(errors="replace").strip()
    except OSError:
        folder = ""
    return Opening(folder, False, string(start.get("sessionId")), start.get("kind") == "subagent")


def _cursors_opening(path: str | os.PathLike[str]) -> Opening:
    """A session's own folder is made as it starts, and its time doesn't follow the file's."""
    folder, name = os.path.split(path)
    is_own = os.path.basename(folder) == os.path.splitext(name)[0]
    started = datetime.fromtimestamp(min(map(os.path.getmtime, [path, *[folder] * is_own])), UTC)
    return Opening(is_subagent=os.path.basename(folder) == "subagents", started=started)


def table(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def tables(value: object) -> list[Record]:
    return list(map(table, value)) if isinstance(value, list) else []


def table_in(text: object) -> Record:
    """For a field that holds JSON as text."""
    return _parsed(string(text).encode(errors="replace")) or {}


def blocks(content: object) -> list[Record]:
    """A message's content, which clients write as one string or as a list of blocks."""
    return tables(content) or [{"type": "text", "text": string(content)}]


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
