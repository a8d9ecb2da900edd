"""Answering a machine that has this Carryover as its server. It is trusted with nothing."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, cast

from carryover.entries.context import Context
from carryover.model.errors import CarryoverError, InvalidInput
from carryover.model.limits import NAME_CHARS
from carryover.model.version import __version__
from carryover.model.wire import Malformed, decode, encode, hints_of
from carryover.remote.messages import OWN_SETTINGS, PROTOCOL, Outcome, Visit
from carryover.remote.served import find_served
from carryover.remote.stores import VisitedStore
from carryover.remote.visitor import Asking, Unanswered
from carryover.remote.zones import days_counted_in
from carryover.store.protocol import Store
from carryover.system.config import EVERYONES_DAYS, Config

_PATH_CHARS = 4_096
_SUBMODULES_DEEP = 20


class Answered(NamedTuple):
    body: bytes
    # For the log.
    function: str | None = None
    failed: bool = True
    # What can wait until the machine has its reply.
    afterwards: Callable[[], None] | None = None


def answer_visit(context: Context, body: str, *, is_read_only: bool) -> Answered:
    """`context` is the key's, with its workspace and person. Nothing in the body changes those."""
    try:
        visit = _read(body)
        served = find_served(visit.function)
        hints = hints_of(served.function)
        names = list(hints)[1:-1]
        if list(visit.arguments) != names:
            raise Malformed
        arguments = [decode(hints[name], visit.arguments[name]) for name in names]
        config = _with_own_settings(context.config, visit)
    except CarryoverError as error:
        return Answered(_written(Outcome(error=_named(error))))
    asking = Asking(visit)
    store = VisitedStore(context.store, asking if served.asks else None, is_read_only=is_read_only)
    caller = context._replace(
        config=config,
        store=cast(Store, store),
        folder=None,
        visitor=asking.site(""),
        conversation=visit.conversation,
        client=visit.client,
        project=visit.project,
    )
    try:
        with days_counted_in(visit.zone):
            outcome = Outcome(served.function(caller, *arguments))
        is_final = store.has_written and not served.repeatable
    except CarryoverError as error:
        outcome = Outcome(error=_named(error), is_void=isinstance(error, Unanswered))
        is_final = False
    if served.asks and not is_final:
        outcome = outcome._replace(questions=list(asking.open.values()))
    # A hook loads no model, so the vectors of what it captures are made here.
    afterwards = (lambda: _fill_vectors(context)) if store.has_written else None
    return Answered(_written(outcome), visit.function, bool(outcome.error), afterwards)


def _read(body: str) -> Visit:
    try:
        fields: Any = json.loads(body)
        protocol = fields["protocol"]
    except (ValueError, RecursionError, LookupError, TypeError):
        raise Malformed from None
    if protocol != PROTOCOL:
        raise InvalidInput(
            f"The server runs Carryover {__version__}, which can't talk with this machine's. "
            "Install the same version here."
        )
    visit: Visit = decode(Visit, fields)
    names = [visit.conversation, visit.client, visit.project]
    for chain in visit.folders.values():
        if len(chain) > _SUBMODULES_DEEP or any(len("".join(f[:3])) > _PATH_CHARS for f in chain):
            raise InvalidInput("A folder lies too deep for a server.")
        names += (name for folder in chain for name in folder.clone or ())
    if not visit.conversation or any(len(name or "") > NAME_CHARS for name in names):
        raise InvalidInput(
            f"A project, branch or session needs a name of 1 to {NAME_CHARS} letters."
        )
    return visit


def _with_own_settings(config: Config, visit: Visit) -> Config:
    """A person may have their messages kept for less long than the server does, and no longer."""
    if not visit.settings.keys() <= {*OWN_SETTINGS}:
        raise Malformed
    shared = {name: value for name, value in config.values.items() if name not in OWN_SETTINGS}
    days = config.number("keep_turns_days")
    own = config._replace(values={**shared, "keep_turns_days": days, **visit.settings})
    kept = {"keep_turns_days": min(days, own.number("keep_turns_days")), EVERYONES_DAYS: days}
    return own._replace(values={**own.values, **kept})


def _fill_vectors(context: Context) -> None:
    with suppress(CarryoverError):
        context.catch_up(limit=None)


def _named(error: CarryoverError) -> tuple[str, str]:
    known = next(one for one in type(error).__mro__ if one.__module__ == CarryoverError.__module__)
    return known.__name__, str(error)


def _written(outcome: Outcome) -> bytes:
    return json.dumps(encode(outcome), separators=(",", ":")).encode()
