"""`carryover serve`: one client, over standard input and output, until it hangs up."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO, cast

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from carryover.entries.context import Context
from carryover.hooks.calls import conversation_of
from carryover.hooks.listener import answering_hooks
from carryover.memory import Memory, context_of, memory_over
from carryover.server.app import Request, build_server
from carryover.server.lines import ReplyWriter, RequestId, request_lines
from carryover.server.upkeep import upkeep
from carryover.tools import Tool, ToolSet


def serve(context: Context, tool_sets: Sequence[ToolSet]) -> None:
    server = build_server(tool_sets, _Connection(context).caller)
    with upkeep(context), answering_hooks(context):
        anyio.run(_run, server)


class _Connection:
    """Remembers from call to call the project that `wake` bound, and the client's session."""

    def __init__(self, context: Context) -> None:
        self._context = context

    @contextmanager
    def caller(self, request: Request, tool: Tool) -> Iterator[Memory]:
        if joined := conversation_of(self._context.config.home, request.meta or {}):
            self._context = self._context._replace(conversation=joined)
        client = request.session.client_params
        context = self._context._replace(client=client.client_info.name if client else None)
        memory = memory_over(context)
        yield memory
        if (project := context_of(memory).project) != context.project:
            self._context = self._context._replace(project=project)


async def _run(server: Server[Any]) -> None:
    async def refuse(request_id: RequestId, problem: str) -> None:
        error = types.ErrorData(code=types.INVALID_REQUEST, message=problem)
        reply = types.JSONRPCError(jsonrpc="2.0", id=request_id, error=error)
        await outgoing.send(SessionMessage(reply))

    requests, replies = _take_over_standard_streams()
    # The SDK only iterates over the one, and writes to the other.
    lines = cast("anyio.AsyncFile[str]", request_lines(requests, refuse))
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
