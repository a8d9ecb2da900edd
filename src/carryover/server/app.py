"""Tool sets as an MCP server, whatever the transport."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from difflib import get_close_matches
from functools import partial
from typing import Any

import anyio.to_thread
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.shared.exceptions import MCPError
from pydantic_core import to_json

from carryover import __version__
from carryover.arguments.base import shown
from carryover.arguments.schema import description_of, schema_of
from carryover.memory import Memory
from carryover.model.errors import CarryoverError
from carryover.model.replies import Reply
from carryover.tools import Answer, Tool, ToolSet

Request = ServerRequestContext[Any, Any]
# Lends the `Memory` of whoever made a request, for one call of a tool. Runs in a worker thread.
Caller = Callable[[Request, Tool], AbstractContextManager[Memory]]
# A tool's result, as it goes over the wire.
Result = dict[str, Any]

_log = logging.getLogger(__name__)


def build_server(tool_sets: Sequence[ToolSet], caller: Caller) -> Server[Any]:
    handlers = _Handlers(tool_sets, caller)
    server = Server(
        "carryover",
        version=__version__,
        instructions="\n\n".join(tool_set.instructions for tool_set in tool_sets),
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_prompts=handlers.list_prompts,
        on_get_prompt=handlers.get_prompt,
    )
    # All that the SDK puts there is tracing, and Carryover has no telemetry.
    server.middleware.clear()
    return server


def tools_by_name(tool_sets: Sequence[ToolSet]) -> dict[str, Tool]:
    return {tool.name: tool for each in tool_sets for tool in each.tools}


def run_tool(
    tool: Tool, arguments: Mapping[str, Any], lend: Callable[[], AbstractContextManager[Memory]]
) -> Result:
    """A failure is a result too, which the agent can read."""
    try:
        with lend() as memory:
            return _result(tool.run(memory, arguments))
    except CarryoverError as error:
        return _failure(str(error))
    except Exception as error:
        # An unforeseen error's text may hold anything, so the agent gets only its type.
        _log.exception("The tool %s failed", tool.name)
        return _failure(
            f"{tool.name} failed unexpectedly ({type(error).__name__}). "
            "The server's log has the details, and `carryover doctor` checks the store."
        )


class _Handlers:
    def __init__(self, tool_sets: Sequence[ToolSet], caller: Caller) -> None:
        self._tools = tools_by_name(tool_sets)
        self._prompts = {prompt.name: prompt for each in tool_sets for prompt in each.prompts}
        self._caller = caller
        self._listing: list[types.Tool] = []

    async def list_tools(self, request: Request, params: Any) -> types.ListToolsResult:
        self._listing = self._listing or [_listed(tool) for tool in self._tools.values()]
        return types.ListToolsResult(tools=self._listing)

    async def call_tool(
        self, request: Request, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        tool = self._tools.get(params.name)
        if tool is None:
            nearest = get_close_matches(params.name[:100], self._tools, n=1) or self._tools
            message = f"There is no tool {shown(params.name)}. Try {', '.join(nearest)}."
            raise MCPError(types.INVALID_PARAMS, message)
        lend = partial(self._caller, request, tool)
        result = await anyio.to_thread.run_sync(run_tool, tool, params.arguments or {}, lend)
        return types.CallToolResult.model_validate(result)

    async def list_prompts(self, request: Request, params: Any) -> types.ListPromptsResult:
        prompts = self._prompts.values()
        listed = [types.Prompt(name=each.name, description=each.description) for each in prompts]
        return types.ListPromptsResult(prompts=listed)

    async def get_prompt(
        self, request: Request, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        if params.name not in self._prompts:
            raise MCPError(types.INVALID_PARAMS, f"There is no prompt {shown(params.name)}.")
        content = types.TextContent(type="text", text=self._prompts[params.name].text())
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])


def _listed(tool: Tool) -> types.Tool:
    effects = tool.arguments.effects
    hints = {"read_only_hint": effects.read_only, "open_world_hint": effects.open_world}
    if effects.idempotent or not effects.read_only:
        hints |= {"destructive_hint": effects.destructive, "idempotent_hint": effects.idempotent}
    return types.Tool(
        name=tool.name,
        title=tool.title,
        description=description_of(tool.arguments),
        input_schema=schema_of(tool.arguments),
        output_schema=dict(tool.output_schema) if tool.output_schema else None,
        annotations=types.ToolAnnotations.model_validate(hints),
        # Without this, Claude Code shows the agent only the tool's name.
        _meta={"anthropic/alwaysLoad": True},
    )


def _result(answer: Answer | Reply | str) -> Result:
    if not isinstance(answer, Answer):
        answer = Answer([answer]) if isinstance(answer, str) else Answer(structured=answer)
    texts = answer.texts or [to_json(answer.structured, inf_nan_mode="null").decode()]
    result = {"content": [{"type": "text", "text": text} for text in texts], "isError": False}
    return (
        result if answer.structured is None else result | {"structuredContent": answer.structured}
    )


def _failure(message: str) -> Result:
    return _result(message) | {"isError": True}
