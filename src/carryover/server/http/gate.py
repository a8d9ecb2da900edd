"""What a request must pass before the MCP server sees it: its host, its key, its rate, its size."""

import math
import re
import time
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import unquote

import anyio.to_thread
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from carryover.memory import Memory
from carryover.model.errors import StoreError
from carryover.model.ids import new_id
from carryover.model.limits import NAME_CHARS, REQUEST_BYTES, REQUEST_VALUES
from carryover.model.records import Key
from carryover.server.http.logs import log_event
from carryover.server.http.origins import host_allowed, origin_allowed
from carryover.server.http.rate import RateLimit
from carryover.server.lines import repaired

MCP_PATH = "/mcp"
HEALTH_PATH = "/healthz"
PROJECT_HEADER = "carryover-project"

_SESSION_HEADER = b"mcp-session-id"
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


class Admitted(NamedTuple):
    """Kept in the request's scope, under `carryover`."""

    key: Key
    project: str | None
    session: str | None
    # What the request's line in the log will say.
    logged: dict[str, Any]
    body: bytes


class Gate:
    def __init__(self, app: ASGIApp, memory: Memory, host: str) -> None:
        self._app, self._keys = app, memory.keys
        self._hosts = [host.lower(), *map(str.lower, memory.config.words("allowed_hosts"))]
        self._origins = [origin.lower() for origin in memory.config.words("allowed_origins")]
        self._rate = RateLimit(memory.config.number("rate_limit"))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, logged = time.monotonic(), dict[str, Any]()

        async def noting_status(message: Message) -> None:
            logged.setdefault("status", message.get("status"))
            await send(message)

        try:
            await self._handle(Request(scope, receive), noting_status, logged)
        except HTTPException as refusal:
            response = JSONResponse({"error": refusal.detail}, refusal.status_code, refusal.headers)
            await response(scope, receive, noting_status)
        except ClientDisconnect:
            logged["status"] = None
        log_event("request", **logged, ms=round((time.monotonic() - started) * 1000, 1))

    async def _handle(self, request: Request, send: Send, logged: dict[str, Any]) -> None:
        self._check_source(request.headers)
        if request.scope["path"] == HEALTH_PATH:
            logged["path"] = HEALTH_PATH
            await self._find_key("")
            await JSONResponse({"status": "ok"})(request.scope, request.receive, send)
            return
        key = await self._authorise(request.headers)
        logged |= {"key": key.name, "workspace": key.workspace}
        if request.method != "POST":
            # With no state, there is no stream to listen to and no session to end.
            raise HTTPException(HTTPStatus.METHOD_NOT_ALLOWED, "Use POST.", {"Allow": "POST"})
        if wait := self._rate.wait_for(key.name):
            raise HTTPException(
                HTTPStatus.TOO_MANY_REQUESTS,
                f"This key is over its limit of {self._rate.per_minute} requests a minute.",
                {"Retry-After": str(math.ceil(wait))},
            )
        project = _header(request.headers, PROJECT_HEADER)
        session = _header(request.headers, _SESSION_HEADER.decode())
        body = repaired(await _read_body(request)).encode()
        await self._pass_on(request, send, Admitted(key, project, session, logged, body))

    def _check_source(self, headers: Headers) -> None:
        host = headers.get("host", "")
        if not host_allowed(host, self._hosts):
            message = "This Host is not in the server's setting allowed_hosts."
            raise HTTPException(HTTPStatus.MISDIRECTED_REQUEST, message)
        if not origin_allowed(headers.get("origin"), host, self._origins):
            message = "This Origin is not in the server's setting allowed_origins."
            raise HTTPException(HTTPStatus.FORBIDDEN, message)

    async def _authorise(self, headers: Headers) -> Key:
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        key = await self._find_key(secret.strip()) if scheme.lower() == "bearer" else None
        if key is None:
            raise HTTPException(
                HTTPStatus.UNAUTHORIZED,
                "Send `Authorization: Bearer KEY`, with a key from `carryover key create`.",
                {"WWW-Authenticate": "Bearer"},
            )
        return key

    async def _find_key(self, secret: str) -> Key | None:
        try:
            return await anyio.to_thread.run_sync(self._keys.authenticate, secret)
        except StoreError as error:
            log_event("store unavailable", reason=str(error))
            message = "The store is unavailable. Try again."
            raise HTTPException(
                HTTPStatus.SERVICE_UNAVAILABLE, message, {"Retry-After": "1"}
            ) from None

    async def _pass_on(self, request: Request, send: Send, admitted: Admitted) -> None:
        """A session's id is ours, not the SDK's: any server can take it, as it holds no state."""
        pending: list[Message] = [{"type": "http.request", "body": admitted.body}]
        dropped = (_SESSION_HEADER, b"content-length")
        headers = [header for header in request.scope["headers"] if header[0] not in dropped]

        async def receive() -> Message:
            return pending.pop() if pending else await request.receive()

        async def naming_a_session(message: Message) -> None:
            if message["type"] == "http.response.start" and not admitted.session:
                message["headers"] = [*message["headers"], (_SESSION_HEADER, new_id().encode())]
            await send(message)

        scope = {**request.scope, "headers": headers, "carryover": admitted}
        await self._app(scope, receive, naming_a_session)


def _header(headers: Headers, name: str) -> str | None:
    """Text beyond ASCII may come as UTF-8, raw or percent-encoded."""
    value = unquote(headers.get(name, "").encode("latin-1")).strip()
    if len(value) > NAME_CHARS or not value.isprintable():
        message = f"The header {name} must be at most {NAME_CHARS} printable characters."
        raise HTTPException(HTTPStatus.BAD_REQUEST, message)
    return value or None


async def _read_body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > REQUEST_BYTES:
            raise HTTPException(413, f"The request is over {REQUEST_BYTES // 2**20} MB. Send less.")
    # Counted before it is parsed: 8 MB of `[],` would take 500 MB from a server that others share.
    if body.count(b",") > REQUEST_VALUES and _STRING.sub(b"", body).count(b",") > REQUEST_VALUES:
        raise HTTPException(413, f"The request has over {REQUEST_VALUES:,} values. Send fewer.")
    return bytes(body)
