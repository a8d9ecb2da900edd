"""Answers a client's tool calls without the SDK, whose round trip would be a third of a recall.

The SDK takes a client's first call, and so checks its handshake and its version. Later calls that
come in the same envelope are answered here. Whatever is in any way unusual is left to the SDK.
"""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from typing import Any

from mcp import types
from pydantic_core import from_json, to_json

from carryover.server.app import Request, Result
from carryover.tools import Tool

Fields = Mapping[str, Any]

# Earlier versions have no structured results, which the SDK takes out.
_STRUCTURED_SINCE = "2025-06-18"
_PROTOCOL_PREFIX = "io.modelcontextprotocol/"


class Shortcut:
    """`call` takes a tool, its arguments and the call's `_meta`, and runs in one of `workers`."""

    def __init__(
        self,
        tools: Mapping[str, Tool],
        call: Callable[[Tool, Fields, Fields], Result],
        workers: Executor,
        send: Callable[[bytes], None],
    ) -> None:
        self._tools, self._call, self._workers, self._send = tools, call, workers, send
        self._envelope: Fields | None = None
        self._stamp: Fields = {}
        self._awaited: dict[int | str, bool] = {}

    def open_after(self, request: Request, server_info: Fields) -> None:
        """Later calls may come this way if they are like one that the SDK has accepted."""
        if request.protocol_version >= _STRUCTURED_SINCE:
            envelope = _envelope_of((request.params or {}).get("_meta") or {})
            if types.PROTOCOL_VERSION_META_KEY in envelope:
                meta = {types.SERVER_INFO_META_KEY: server_info}
                self._stamp = {"resultType": "complete", "_meta": meta}
            self._envelope = envelope

    def takes(self, line: str) -> bool:
        """Whether the line is a call that is now being answered."""
        try:
            message = from_json(line)
        except ValueError:
            return False
        match message:
            case {"method": "notifications/cancelled", "params": {"requestId": int() | str() as n}}:
                self._awaited.pop(n, None)
            case {"jsonrpc": "2.0", "method": "tools/call", "id": n, "params": dict(params)}:
                return type(n) in (int, str) and self._begin(n, params)
        return False

    def _begin(self, number: int | str, params: Fields) -> bool:
        match {"arguments": {}, "_meta": {}, **params}:
            case {"name": str(name), "arguments": dict(arguments), "_meta": dict(meta), **rest} if (
                name in self._tools and not rest and _envelope_of(meta) == self._envelope
            ):
                self._awaited[number] = True
                self._workers.submit(self._answer, number, self._tools[name], arguments, meta)
                return True
        return False

    def _answer(self, number: int | str, tool: Tool, arguments: Fields, meta: Fields) -> None:
        result = {**self._call(tool, arguments, meta), **self._stamp}
        # Some clients take a reply to a call that they have cancelled for a broken connection.
        if self._awaited.pop(number, False):
            reply = {"jsonrpc": "2.0", "id": number, "result": result}
            self._send(to_json(reply, inf_nan_mode="null") + b"\n")


def _envelope_of(meta: Fields) -> Fields:
    """What a client that makes no handshake says of itself in each request."""
    return {name: value for name, value in meta.items() if name.startswith(_PROTOCOL_PREFIX)}
