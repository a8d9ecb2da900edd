"""Messages over a pipe, a line each. Requests are made fit for the SDK's strict JSON parser."""

import re
from collections.abc import AsyncIterator, Callable
from typing import BinaryIO

import anyio.to_thread

# Escaped backslashes and whole pairs are matched too, so that they are stepped over.
_ESCAPE = re.compile(
    r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE
)


class ReplyWriter:
    """Sends a line in one trip to a thread, where the SDK's own writer takes two."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    async def write(self, line: str) -> None:
        await anyio.to_thread.run_sync(self.send, line.encode())

    async def flush(self) -> None:
        """Nothing is ever held back."""

    def send(self, line: bytes) -> None:
        self._stream.write(line)
        self._stream.flush()


async def request_lines(stream: BinaryIO, is_taken: Callable[[str], bool]) -> AsyncIterator[str]:
    """Each line is first offered to `is_taken`, in the thread that read it."""
    lines = (repaired(line) for line in stream if line.strip())
    left = (line for line in lines if not is_taken(line))
    while line := await anyio.to_thread.run_sync(next, left, ""):
        yield line


def repaired(request: bytes) -> str:
    """A client that cuts text in the middle of an emoji sends half a surrogate pair."""
    text = request.decode("utf-8-sig", errors="replace")
    return _ESCAPE.sub(lambda escape: r"\ufffd" if escape[1] else escape[0], text)
