"""`carryover serve`."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from carryover.memory import Memory

_HOST, _PORT = "127.0.0.1", 8765


@click.command("serve")
@click.option(
    "--tools",
    help="Any of native, crbro, exovault and crystal, with commas between. "
    "Default: the setting tools, or native.",
)
@click.option(
    "--folder",
    help="The working folder, which decides the project. One that isn't there is ignored, as an "
    "editor with no folder open leaves its variable unexpanded. Default: the current one.",
)
@click.option("--http", is_flag=True, help="Serve /mcp over HTTP, to callers who have a key.")
@click.option("--host", help=f"With --http, the address to listen on. Default: {_HOST}.")
@click.option("--port", type=click.IntRange(0, 65535), help=f"With --http. Default: {_PORT}.")
def command(
    tools: str | None, folder: str | None, http: bool, host: str | None, port: int | None
) -> None:
    """Run the MCP server, on standard input and output or over HTTP."""
    if not http and (host or port is not None):
        raise click.UsageError("--host and --port go with --http.")
    if not (folder and os.path.isdir(os.path.expanduser(folder))):
        folder = None
    with _without_teardown(), Memory(folder=folder) as memory:
        usual = ",".join(memory.config.words("tools")) or "native"
        with _without_collecting():
            from carryover.server.stdio import serve
            from carryover.server.tool_sets import load_tool_sets

            names, is_remote = usual if tools is None else tools, bool(memory.config.server_url)
            tool_sets = load_tool_sets(names, on_a_server=is_remote)
        if http:
            from carryover.server.http.run import serve_http

            serve_http(memory, tool_sets, host or _HOST, _PORT if port is None else port)
        else:
            serve(memory, tool_sets)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """What imports make lives as long as the server, so no time is spent looking it over."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def _without_teardown() -> Iterator[None]:
    """Tearing the interpreter down under a thread that is in a model's code aborts the process."""
    has_ended_well = False

    def leave() -> None:
        if has_ended_well:
            with suppress(OSError, ValueError):
                sys.stdout.flush()
            os._exit(0)

    # Registered first, so that it runs after whatever the server registers.
    atexit.register(leave)
    yield
    has_ended_well = True
