"""The seam between a machine and a server: a function that runs wherever the store is."""

from collections.abc import Callable
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar, cast

from carryover.model.wire import Malformed, decode, hints_of

if TYPE_CHECKING:
    from carryover.remote.server import Server

_Function = TypeVar("_Function", bound=Callable[..., Any])

# All that have served functions. A server imports nothing else for a caller.
_MODULES = (
    "admin.connection", "admin.projects", "consolidation.api", "consolidation.background",
    "consolidation.runs", "consolidation.schedule", "conversations.cursors", "conversations.keep",
    "entries.projects", "injection.answers", "injection.guards", "injection.index",
    "injection.news", "injection.notes", "injection.why", "transfer.export", "transfer.history",
    "transfer.import_file", "transfer.past_items", "transfer.sending", "transfer.undo",
    "server.tool_sets", "verbs.sent",
)  # fmt: skip


class _Context(Protocol):
    @property
    def server(self) -> "Server | None": ...
    @property
    def folder(self) -> Path | None: ...
    @property
    def conversation(self) -> str: ...
    @property
    def client(self) -> str | None: ...
    @property
    def project(self) -> str | None: ...


class Served(NamedTuple):
    function: Callable[..., Any]
    repeatable: bool
    asks: bool


def served(
    *, repeatable: bool = True, asks: bool = True, **options: Any
) -> Callable[[_Function], _Function]:
    """Marks a function of a `Context` and of arguments that `model.wire` can carry.

    With a server in the context it is called there, as the key's person, and its arguments are
    checked against their types. It must open no path, and trust nothing that it is given. A
    project's name or path must be under the name `project`, for the machine to see if it is off.

    Args:
        repeatable: Whether it may run again after it has returned, with better answers.
        asks: False makes do with assumptions about the caller's files, for a function that commits
            several times and so can't begin again.
        options: For `Server.call`.
    """

    def mark(function: _Function) -> _Function:
        @wraps(function)
        def wherever(context: _Context, *arguments: Any) -> Any:
            if context.server is None:
                return function(context, *arguments)
            from carryover.remote.server import Caller

            hints = hints_of(function)
            caller = Caller(context.folder, context.conversation, context.client, context.project)
            given = dict(zip(list(hints)[1:], arguments, strict=False))
            name = f"{function.__module__.partition('.')[2]}.{function.__name__}"
            return decode(hints["return"], context.server.call(caller, name, given, **options))

        vars(wherever)["served"] = Served(function, repeatable, asks)
        return cast(_Function, wherever)

    return mark


def find_served(name: str) -> Served:
    module, _, function = name.rpartition(".")
    members = vars(import_module(f"carryover.{module}")) if module in _MODULES else {}
    found = getattr(members.get(function), "served", None)
    if not isinstance(found, Served):
        raise Malformed
    return found
