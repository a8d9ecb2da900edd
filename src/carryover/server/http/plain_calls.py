"""Answers a plain call of a tool without the SDK, which would start a server for each."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from functools import partial

import anyio.to_thread
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic_core import from_json
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from carryover.memory import Memory
from carryover.server.app import run_tool
from carryover.server.http.gate import MCP_PATH, Admitted
from carryover.server.shortcut import Call, plain_call
from carryover.tools import Tool

_JSON = "application/json"


class PlainCalls:
    """Behind the gate, and before the MCP server, which gets whatever is in any way unusual."""

    def __init__(
        self,
        app: ASGIApp,
        tools: Mapping[str, Tool],
        lend: Callable[[Admitted, Tool], AbstractContextManager[Memory]],
    ) -> None:
        self._app, self._tools, self._lend = app, tools, lend

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        call = self._call_in(scope) if scope.get("path") == MCP_PATH else None
        if call is None or call.envelope:
            await self._app(scope, receive, send)
            return
        lend = partial(self._lend, scope["carryover"], call.tool)
        result = await anyio.to_thread.run_sync(run_tool, call.tool, call.arguments, lend)
        await Response(call.reply(result), media_type=_JSON)(scope, receive, send)

    def _call_in(self, scope: Scope) -> Call | None:
        headers = Headers(scope=scope)
        if (
            headers.get("content-type") == _JSON
            and _JSON in map(str.strip, headers.get("accept", "").split(","))
            and headers.get("mcp-protocol-version") in (None, *HANDSHAKE_PROTOCOL_VERSIONS)
        ):
            with suppress(ValueError):
                return plain_call(from_json(scope["carryover"].body), self._tools)
        return None
