"""Serving the page on loopback until the user stops it."""

import secrets
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from carryover.memory import Memory
from carryover.model.records import WEB_PAGE
from carryover.system.ports import listening
from carryover.web.app import build_app
from carryover.web.guard import Guard

_HOST = "127.0.0.1"


def serve_page(memory: Memory, port: int, announce: Callable[[str, str], None]) -> None:
    """Port 0 takes any free one. `announce` gets the address, and another that works only once."""
    # A store that can't be opened should fail the command, and not each page.
    memory.browse.projects()
    token, single_use = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
    with listening(_HOST, port) as listener:
        port = listener.getsockname()[1]
        settings = uvicorn.Config(
            Guard(build_app(memory.for_caller(client=WEB_PAGE)), token, single_use, port),
            log_level="error",
            access_log=False,
            server_header=False,
            lifespan="off",
            ws="none",
        )
        with suppress(KeyboardInterrupt):
            address = f"http://{_HOST}:{port}/?token="
            announce(address + token, address + single_use)
            uvicorn.Server(settings).run([listener])
