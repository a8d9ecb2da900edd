"""Answers a client's tool calls without the SDK, whose round trip would be a third of a recall.

The SDK takes a client's first call, and so checks its handshake and its version. Later calls that
come in the same envelope are answered here. Whatever is in any way unusual is left to the SDK.
"""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from typing import Any, NamedTuple

from mcp import types
from pydantic_core import from_json, to_json

from carryover.server.app import Request, Result
from carryover.tools import Tool

Fields = Mapping[str, Any]

# Earlier versions have no structured results, which the SDK takes out.
_STRUCTURED_SINCE = "2025-06-18"
_PROTOCOL_PREFIX = "io.modelcontextprotocol/"


class Call(NamedTuple):
    number: int | str
    tool: Tool
    arguments: Fields
    meta: Fields

    @property
    def envelope(self) -> Fields:
        return _envelope_of(self.meta)

    def reply(self, result: Result) -> bytes:
        return to_json({"jsonrpc": "2.0", "id": self.number, "result": result}, inf_nan_mode="null")


def plain_call(message: Any, tools: Mapping[str, Tool]) -> Call | None:
    """The call of a known tool that a message makes, if there is nothing unusual about it."""
    match message:
        case {"jsonrpc": "2.0", "method": "tools/call", "id": number, "params": dict(params)}:
            match {"arguments": {}, "_meta": {}, **params}:
                case {"name": str(name), "arguments": dict(given), "_meta": dict(meta), **rest}:
                    if type(number) in (int, str) and name in tools and not rest:
                        return Call(number, tools[name], given, meta)
    return None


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
        call = plain_call(message, self._tools)
        if call is None or call.envelope != self._envelope:
            return False
        self._awaited[call.number] = True
        self._workers.submit(self._answer, call)
        return True

    def _answer(self, call: Call) -> None:
        result = {**self._call(call.tool, call.arguments, call.meta), **self._stamp}
        # Some clients take a reply to a call that they have cancelled for a broken connection.
        if self._awaited.pop(call.number, False):
            self._send(call.reply(result) + b"\n")


def _envelope_of(meta: Fields) -> Fields:
    """What a client that makes no handshake says of itself in each request."""
    return {name: value for name, value in meta.items() if name.startswith(_PROTOCOL_PREFIX)}
