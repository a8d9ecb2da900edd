"""The door for machines that `setup --server` has connected: their hooks, commands and tools."""

import logging

import anyio.to_thread
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from carryover.memory import Memory
from carryover.remote.messages import PATH
from carryover.server.http.gate import Admitted

_log = logging.getLogger(__name__)


class Machines:
    """Behind the gate, and before the MCP server, which gets every other path."""

    def __init__(self, app: ASGIApp, memory: Memory) -> None:
        self._app, self._memory = app, memory

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path") != PATH:
            await self._app(scope, receive, send)
            return
        body = await Request(scope, receive).body()
        response = await anyio.to_thread.run_sync(self._answer, scope["carryover"], body.decode())
        await response(scope, receive, send)

    def _answer(self, admitted: Admitted, body: str) -> Response:
        key = admitted.key
        memory = self._memory.for_caller(workspace=key.workspace, person=key.person)
        try:
            answered = memory.admin.answer_machine(body, read_only=key.read_only)
        except Exception as error:
            # An unforeseen error's text may hold anything, so the machine gets only its type.
            _log.exception("A machine's call failed")
            message = f"It failed unexpectedly ({type(error).__name__}). Its log has the details."
            return JSONResponse({"error": message}, 500)
        admitted.logged.update(
            tool=answered.function, **{"failed": True} if answered.failed else {}
        )
        later = BackgroundTask(answered.afterwards) if answered.afterwards else None
        return Response(answered.body, media_type="application/json", background=later)
