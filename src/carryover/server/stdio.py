"""`carryover serve`: one client, over standard input and output, until it hangs up."""

import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

import anyio.from_thread
from mcp.server import Server
from mcp.server.stdio import stdio_server

from carryover.hooks.calls import conversation_of
from carryover.memory import Memory
from carryover.server.app import Request, build_server
from carryover.server.lines import ReplyWriter, request_lines
from carryover.server.roots import first_root
from carryover.tools import Tool, ToolSet


def serve(memory: Memory, tool_sets: Sequence[ToolSet]) -> None:
    server = build_server(tool_sets, _Connection(memory).caller)
    with memory.admin.upkeep(), memory.admin.answer_hooks():
        anyio.run(_run, server)


class _Connection:
    """Remembers from call to call the client's folder and session, and what `wake` bound."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._may_ask_for_root = memory.folder in (Path.home().resolve(), Path("/").resolve())
        self._asking = threading.Lock()

    @contextmanager
    def caller(self, request: Request, tool: Tool) -> Iterator[Memory]:
        with self._asking:
            if self._may_ask_for_root:
                self._may_ask_for_root = False
                root = anyio.from_thread.run(first_root, request)
                self._memory = self._memory.for_caller(folder=root)
        if joined := conversation_of(self._memory.config.home, request.meta or {}):
            self._memory = self._memory.for_caller(conversation=joined)
        client = request.session.client_params
        memory = self._memory.for_caller(client=client.client_info.name if client else None)
        before = memory.project
        yield memory
        if memory.project != before:
            self._memory = self._memory.for_caller(project=memory.project)


async def _run(server: Server[Any]) -> None:
    requests, replies = _take_over_standard_streams()
    # The SDK only iterates over the one, and writes to the other.
    lines = cast("anyio.AsyncFile[str]", request_lines(requests))
    writer = cast("anyio.AsyncFile[str]", ReplyWriter(replies))
    async with stdio_server(stdin=lines, stdout=writer) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _take_over_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Private copies, so that no library or child process can take a request or spoil a reply."""
    requests = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    with open(os.devnull, "r+b") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
        os.dup2((sys.stderr or nothing).fileno(), sys.stdout.fileno())
    return requests, replies
