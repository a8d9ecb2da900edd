"""Messages over a pipe, a line each. Requests are made safe for the SDK's strict JSON parser."""

import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import BinaryIO

import anyio.to_thread

from carryover.model.json_limits import excess_in
from carryover.model.limits import REQUEST_BYTES

RequestId = int | str | None

TOO_LARGE = f"The request is over the limit of {REQUEST_BYTES // 2**20} MB. Send less at a time."

# Escaped backslashes and whole pairs are matched too, so that they are stepped over.
_ESCAPE = re.compile(
    r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE
)
_ID = rb'"id"\s*:\s*(0|[1-9]\d{0,17}|"[\w.:-]{0,100}")'
# Clients write a request's id either before its params or last of all.
_LEADING_ID = re.compile(rb"\s*\{[^{]*?" + _ID)
_TRAILING_ID = re.compile(_ID + rb"[^{}]{0,100}\}\s*$")
_EDGE_BYTES = 512


class ReplyWriter:
    """Sends a line in one trip to a thread, where the SDK's own writer takes two."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    async def write(self, line: str) -> None:
        await anyio.to_thread.run_sync(self._send, line.encode())

    async def flush(self) -> None:
        """Nothing is ever held back."""

    def _send(self, line: bytes) -> None:
        self._stream.write(line)
        self._stream.flush()


async def request_lines(
    stream: BinaryIO, refuse: Callable[[RequestId, str], Awaitable[None]]
) -> AsyncIterator[str]:
    """Lines as UTF-8, whatever the locale. One that is over a limit goes to `refuse` unread."""
    while line := await anyio.to_thread.run_sync(stream.readline, REQUEST_BYTES + 1):
        if len(line) > REQUEST_BYTES and not line.endswith(b"\n"):
            await refuse(await anyio.to_thread.run_sync(_skip_rest, stream, line), TOO_LARGE)
        elif problem := too_intricate(request := repaired(line)):
            await refuse(_id_between(line, line), problem)
        elif request.strip():
            yield request


def too_intricate(request: str) -> str | None:
    excess = excess_in(request)
    return excess and f"The request {excess}"


def repaired(request: bytes) -> str:
    """A request's JSON, with whatever is not valid Unicode replaced."""
    return _ESCAPE.sub(_without_lone_half, request.decode("utf-8-sig", errors="replace"))


def _without_lone_half(escape: re.Match[str]) -> str:
    """A client that cuts text in the middle of an emoji sends half a surrogate pair."""
    return r"\ufffd" if escape[1] else escape[0]


def _skip_rest(stream: BinaryIO, start: bytes) -> RequestId:
    tail = start[-_EDGE_BYTES:]
    while not tail.endswith(b"\n") and (more := stream.readline(REQUEST_BYTES)):
        tail = (tail + more)[-_EDGE_BYTES:]
    return _id_between(start, tail)


def _id_between(start: bytes, end: bytes) -> RequestId:
    found = _LEADING_ID.match(start[:_EDGE_BYTES]) or _TRAILING_ID.search(end[-_EDGE_BYTES:])
    request_id: RequestId = json.loads(found[1]) if found else None
    return request_id
