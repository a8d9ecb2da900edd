"""Starting and stopping the HTTP server."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import cast

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import Request as HttpRequest

from carryover.memory import Memory
from carryover.model.errors import InvalidInput
from carryover.model.limits import REQUEST_BYTES
from carryover.server.app import Request, build_server, tools_by_name
from carryover.server.http.gate import MCP_PATH, Admitted, Gate
from carryover.server.http.logs import log_event, start_logging
from carryover.server.http.machines import Machines
from carryover.server.http.plain_calls import PlainCalls
from carryover.system.ports import listening
from carryover.tools import Tool, ToolSet

_DRAIN_SECONDS = 20


def serve_http(memory: Memory, tool_sets: Sequence[ToolSet], host: str, port: int) -> None:
    """Runs until it is told to stop, and then finishes the calls that it has begun."""
    memory = memory.for_caller(remote=True)
    keys = memory.keys.all()
    sdk = build_server(tool_sets, partial(_caller, memory)).streamable_http_app(
        streamable_http_path=MCP_PATH,
        stateless_http=True,
        json_response=True,
        # Repairing a body can lengthen it. The gate has checked its size, and its source.
        max_request_body_size=3 * REQUEST_BYTES,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    app = PlainCalls(sdk, tools_by_name(tool_sets), partial(_lent, memory))
    settings = uvicorn.Config(
        Gate(Machines(app, memory), memory, host),
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    with listening(host, port) as listener:
        start_logging()
        address = f"[{host}]" if ":" in host else host
        url = f"http://{address}:{listener.getsockname()[1]}{MCP_PATH}"
        log_event("listening", url=url, store=memory.admin.location, keys=len(keys))
        threading.Thread(target=memory.admin.load_models, daemon=True).start()
        server = uvicorn.Server(settings)
        # uvicorn raises the signal again once it has stopped, which would end us uncleanly.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, server.handle_exit)
        server.run([listener])
    log_event("stopped")


def _caller(memory: Memory, request: Request, tool: Tool) -> AbstractContextManager[Memory]:
    return _lent(memory, cast(HttpRequest, request.request).scope["carryover"], tool)


@contextmanager
def _lent(memory: Memory, admitted: Admitted, tool: Tool) -> Iterator[Memory]:
    """The workspace and the person come from the key alone."""
    key = admitted.key
    admitted.logged.update(tool=tool.name, failed=True)
    if key.read_only and not tool.arguments.effects.read_only:
        raise InvalidInput(f"This key is read-only, and {tool.name} writes. Ask for another key.")
    # A client that keeps no session id gets a session a day.
    conversation = f"http:{key.name}:{admitted.session or memory.now().date()}"
    yield memory.for_caller(
        workspace=key.workspace,
        project=admitted.project,
        conversation=conversation,
        client=key.name,
        person=key.person,
    )
    del admitted.logged["failed"]
