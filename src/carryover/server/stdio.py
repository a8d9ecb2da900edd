"""`carryover serve`: one client, over standard input and output, until it hangs up."""

import os
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO, cast

import anyio.from_thread
from mcp.server.stdio import stdio_server

from carryover.hooks.calls import conversation_of
from carryover.memory import Memory
from carryover.server.app import Request, Result, build_server, run_tool, tools_by_name
from carryover.server.lines import ReplyWriter, request_lines
from carryover.server.roots import first_root
from carryover.server.shortcut import Fields, Shortcut
from carryover.tools import Tool, ToolSet

_CALLS_AT_ONCE = 32


def serve(memory: Memory, tool_sets: Sequence[ToolSet]) -> None:
    with (
        memory.admin.upkeep(),
        memory.admin.answer_hooks(),
        ThreadPoolExecutor(_CALLS_AT_ONCE) as workers,
    ):
        anyio.run(_Connection(memory, tool_sets, workers).run)


class _Connection:
    """Remembers from call to call the client's folder and session, and what `wake` bound."""

    def __init__(self, memory: Memory, tool_sets: Sequence[ToolSet], workers: Executor) -> None:
        self._memory, self._client = memory, ""
        self._is_greeted, self._greeting = False, threading.Lock()
        self._requests, replies = _take_over_standard_streams()
        self._writer = ReplyWriter(replies)
        self._server = build_server(tool_sets, self._caller)
        self._shortcut = Shortcut(tools_by_name(tool_sets), self._call, workers, self._writer.send)

    async def run(self) -> None:
        # The SDK only iterates over the one, and writes to the other.
        lines = cast("anyio.AsyncFile[str]", request_lines(self._requests, self._shortcut.takes))
        writer = cast("anyio.AsyncFile[str]", self._writer)
        async with stdio_server(stdin=lines, stdout=writer) as (incoming, outgoing):
            await self._server.run(incoming, outgoing, self._server.create_initialization_options())

    def _caller(self, request: Request, tool: Tool) -> AbstractContextManager[Memory]:
        with self._greeting:
            if not self._is_greeted:
                self._is_greeted = True
                self._greet(request)
        return self._lent(request.meta or {}, (request.params or {}).get("arguments"))

    def _greet(self, request: Request) -> None:
        """At the first call, find out who the client is and which folder it has open."""
        is_lost = self._memory.folder in (Path.home().resolve(), Path("/").resolve())
        root = anyio.from_thread.run(first_root, request) if is_lost else None
        client = request.session.client_params
        self._client = client.client_info.name if client else ""
        self._memory = self._memory.for_caller(folder=root, client=self._client or None)
        self._shortcut.open_after(request, self._server.server_info_stamp)

    def _call(self, tool: Tool, arguments: Fields, meta: Fields) -> Result:
        return run_tool(tool, arguments, lambda: self._lent(meta, arguments))

    @contextmanager
    def _lent(self, meta: Fields, arguments: object) -> Iterator[Memory]:
        if joined := conversation_of(self._memory.config.home, meta, self._client, arguments):
            self._memory = self._memory.for_caller(conversation=joined)
        memory = self._memory.for_caller()
        before = memory.project
        yield memory
        if memory.project != before:
            self._memory = self._memory.for_caller(project=memory.project)


def _take_over_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Private copies, so that no library or child process can take a request or spoil a reply."""
    requests = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    with open(os.devnull, "r+b") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
        os.dup2((sys.stderr or nothing).fileno(), sys.stdout.fileno())
    return requests, replies
