"""The tool sets that `serve --tools` can name."""

from collections.abc import Mapping
from functools import partial
from importlib import import_module
from typing import Any

from carryover.memory import Memory
from carryover.model.errors import InvalidArgument
from carryover.model.replies import Reply
from carryover.remote.served import served
from carryover.text.scrubber import Scrubber
from carryover.tools import Answer, Tool, ToolSet

# Imported only when asked for, since a client gives the server little time to start.
SETS = {
    "native": ("carryover.tools", "NATIVE"),
    "consolidation": ("carryover.tools", "CONSOLIDATION"),
    "crbro": ("carryover.compat.crbro", "TOOLS"),
    "exovault": ("carryover.compat.exovault", "TOOLS"),
    "crystal": ("carryover.compat.crystal", "TOOLS"),
}


def load_tool_sets(names: str, *, on_a_server: bool = False) -> list[ToolSet]:
    """`on_a_server` is for a machine that has no store of its own."""
    wanted = list(dict.fromkeys(filter(None, (name.strip().lower() for name in names.split(",")))))
    if not wanted or not set(wanted) <= set(SETS):
        raise InvalidArgument(f"--tools takes one or more of {', '.join(SETS)}, not {names!r}.")
    # Carryover's own tools only call `Memory`'s verbs, which find the server by themselves.
    is_sent = {name: on_a_server and SETS[name][0] != "carryover.tools" for name in wanted}
    return [_sent(name) if is_sent[name] else _loaded(name) for name in wanted]


def _loaded(name: str) -> ToolSet:
    module, attribute = SETS[name]
    tool_set: ToolSet = getattr(import_module(module), attribute)
    return tool_set


def _sent(name: str) -> ToolSet:
    """Another system's tool works on records, many calls at a time, so all of it runs there."""

    def send(tool: Tool, memory: Memory, arguments: Mapping[str, Any]) -> Any:
        return memory._run_served(_run_tool, name, tool.name, Scrubber().arguments(arguments))

    tool_set = _loaded(name)
    return tool_set._replace(tools=[t._replace(run=partial(send, t)) for t in tool_set.tools])


@served(asks=False)
def _run_tool(
    context: Any, tool_set: str, name: str, arguments: dict[str, Any]
) -> Answer | Reply | str:
    for tool in _loaded(tool_set).tools if tool_set in SETS else ():
        if tool.name == name:
            return tool.run(Memory._of(context), arguments)
    raise InvalidArgument("The server has no such tool. It may run another version of Carryover.")
