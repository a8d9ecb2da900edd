"""Asking a client which folder it has open. Editors start a server in the home folder."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from mcp import types
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError

from carryover.server.app import Request

_SECONDS = 5


async def first_root(request: Request) -> Path | None:
    """The first of the client's roots that is a folder here. None if it can't or won't say."""
    client = request.session.client_params
    if client is None or client.capabilities.roots is None:
        return None
    with suppress(MCPError, ValidationError, OSError), anyio.move_on_after(_SECONDS):
        reply = await request.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
        addresses = (urlsplit(str(root.uri)) for root in reply.roots)
        folders = (Path(url2pathname(each.path)) for each in addresses if not each.netloc)
        return next(filter(Path.is_dir, folders), None)
    return None
