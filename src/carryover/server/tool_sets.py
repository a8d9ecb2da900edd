"""The tool sets that `serve --tools` can name."""

from importlib import import_module

from carryover.model.errors import InvalidArgument
from carryover.tools import ToolSet

# Imported only when asked for, since a client gives the server little time to start.
SETS = {
    "native": ("carryover.tools", "NATIVE"),
    "consolidation": ("carryover.tools", "CONSOLIDATION"),
    "crbro": ("carryover.compat.crbro", "TOOLS"),
    "exovault": ("carryover.compat.exovault", "TOOLS"),
    "crystal": ("carryover.compat.crystal", "TOOLS"),
}


def load_tool_sets(names: str) -> list[ToolSet]:
    wanted = list(dict.fromkeys(filter(None, (name.strip().lower() for name in names.split(",")))))
    if not wanted or not set(wanted) <= set(SETS):
        raise InvalidArgument(f"--tools takes one or more of {', '.join(SETS)}, not {names!r}.")
    return [getattr(import_module(module), name) for module, name in map(SETS.__getitem__, wanted)]
