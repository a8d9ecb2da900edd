"""Proves an installation as a client would use it: a real server, on a scratch store."""

import tempfile
from pathlib import Path
from typing import Any, TextIO, cast

import anyio
from mcp import Client, MCPError
from mcp.client.stdio import StdioServerParameters, stdio_client

from carryover.clients.launcher import Launcher
from carryover.model.errors import CarryoverError
from carryover.system.config import Config
from carryover.system.model_cache import cache_root

_MEMORY = "The staging site deploys from the release branch."
_QUESTION = "Which branch does staging deploy from?"
_SECONDS = 120
_MODEL_SETTINGS = ("models", "embedder", "reranker", "query_prefix", "passage_prefix")


def save_and_recall(launcher: Launcher, config: Config) -> bool:
    """Whether a model took part. Raises CarryoverError if the memory doesn't come back."""
    with (
        tempfile.TemporaryDirectory(prefix="carryover-", ignore_cleanup_errors=True) as scratch,
        tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log,
    ):
        server = StdioServerParameters(
            command=launcher.words[0],
            args=[*launcher.words[1:], "serve"],
            env={**_model_variables(config), "CARRYOVER_HOME": str(Path(scratch, "home"))},
            cwd=scratch,
        )
        try:
            reply = anyio.run(_converse, server, cast(TextIO, log))
        except* (MCPError, OSError, CarryoverError) as failures:
            log.seek(0)
            cause = log.read().strip().rpartition("\n")[2] or _first(failures)
            raise CarryoverError(
                f"`{launcher.command_line([server.command, *server.args])}` failed its trial: "
                f"{cause}. Reinstall Carryover, or run that command to see more."
            ) from failures
    return reply.get("mode") != "keyword"


async def _converse(server: StdioServerParameters, log: TextIO) -> dict[str, Any]:
    async with Client(stdio_client(server, log), read_timeout_seconds=_SECONDS) as client:
        await _call(client, "learn", content=_MEMORY)
        reply = await _call(client, "recall", query=_QUESTION)
    if [row["content"] for row in reply["results"]] != [_MEMORY]:
        raise CarryoverError("it did not recall what it had saved")
    return reply


async def _call(client: Client, tool: str, **arguments: str) -> dict[str, Any]:
    result = await client.call_tool(tool, arguments)
    if result.is_error:
        raise CarryoverError(" ".join(getattr(block, "text", "") for block in result.content))
    return dict(result.structured_content)


def _model_variables(config: Config) -> dict[str, str]:
    """The user's models and no other setting, so that the trial can't reach the user's data."""
    settings = {key: str(config.values[key]) for key in _MODEL_SETTINGS if key in config.values}
    settings["model_cache"] = str(cache_root(config))
    for key in settings.keys() & {"embedder", "reranker"}:
        # A model's folder may be relative to the home folder, which the trial doesn't share.
        if settings[key] and (folder := config.home / Path(settings[key]).expanduser()).is_dir():
            settings[key] = str(folder)
    return {f"CARRYOVER_{key.upper()}": value for key, value in settings.items()}


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
