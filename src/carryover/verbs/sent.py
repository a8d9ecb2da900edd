"""A verb that is called on a machine, and runs on its server."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from carryover.arguments.base import Arguments
from carryover.arguments.verbs import VERBS
from carryover.entries.context import Context
from carryover.injection.copies import renew_copies
from carryover.model.errors import CarryoverError, ProjectOff
from carryover.model.replies import Reply
from carryover.model.wire import Malformed
from carryover.remote.copies import drop_copies
from carryover.remote.served import served
from carryover.remote.server import Server
from carryover.text.scrubber import Scrubber
from carryover.verbs.table import function_of


def send(context: Context, server: Server, verb: str, given: Arguments) -> Reply | str:
    arguments = given.model_dump(mode="json", by_alias=True, exclude_unset=True)
    is_repeatable = given.effects.read_only or given.effects.idempotent
    run = _erase if verb == "forget" else _run_repeatably if is_repeatable else _run_once
    try:
        reply = run(context, verb, Scrubber().arguments(arguments))
    except ProjectOff as off:
        if verb == "wake":
            return str(off)
        raise
    if isinstance(reply, str):
        return reply
    if verb == "forget" and not reply.get("dry_run"):
        drop_copies(context.config.home)
        reply["copies"].append(
            "Other machines' last briefing and guards, until their next session."
        )
    if verb in ("forget", "revise") or _has_guard(arguments):
        # The call has succeeded, whatever becomes of this.
        with suppress(CarryoverError):
            renew_copies(context, server)
    if verb == "inspect" and arguments.get("view") == "status":
        reply["store"] = server.address.url
    if "redacted" in VERBS[verb].reply.__annotations__:
        _say_what_was_redacted(reply, arguments)
    for result, memory in zip(
        reply.get("results", ()), arguments.get("memories") or (), strict=False
    ):
        _say_what_was_redacted(result, memory)
    return reply


def _has_guard(arguments: Mapping[str, Any]) -> bool:
    return any(each.get("guard") for each in (arguments, *(arguments.get("memories") or ())))


def _say_what_was_redacted(reply: Reply, arguments: Mapping[str, Any]) -> None:
    """The server never saw it."""
    scrubber = Scrubber()
    scrubber.arguments(arguments)
    scrubber.note(reply.get("redacted", []))
    if scrubber.kinds:
        reply["redacted"] = scrubber.kinds


def _run(context: Context, verb: str, arguments: dict[str, Any]) -> Reply | str:
    if verb not in VERBS:
        raise Malformed
    return function_of(verb)(context, VERBS[verb].arguments.read(arguments))


@served()
def _run_repeatably(context: Context, verb: str, arguments: dict[str, Any]) -> Reply | str:
    return _run(context, verb, arguments)


@served(repeatable=False)
def _run_once(context: Context, verb: str, arguments: dict[str, Any]) -> Reply | str:
    return _run(context, verb, arguments)


@served(repeatable=False, even_if_off=True)
def _erase(context: Context, verb: str, arguments: dict[str, Any]) -> Reply | str:
    """Taking things out is always allowed."""
    return _run(context, verb, arguments)
