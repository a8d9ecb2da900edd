"""`consolidate` for a background run's agent: one window, of the project that it was started for.

A refused commit says what to mend. If the next is faulty too, what is sound in it is saved, since
nobody is there to help, and one bad memory must not hold up the others.
"""

from collections.abc import Mapping
from typing import Any

from carryover.arguments.base import from_json
from carryover.arguments.consolidate import ConsolidateArguments, MemoryArguments
from carryover.consolidation.begin import begin
from carryover.consolidation.commit import abort, commit
from carryover.consolidation.runs import Run, find_run, save_run
from carryover.entries.context import Context
from carryover.model.errors import InvalidInput
from carryover.model.replies import Reply, size_of


def consolidate_unattended(context: Context, arguments: Mapping[str, Any]) -> Reply:
    with context.read_everywhere() as work:
        run = find_run(work, context.config.background_run)
    if run is None or run.outcome != "running":
        raise InvalidInput("No background run is in progress, so there is nothing to do. Stop.")
    context = context._replace(project=run.project, folder=None)
    try:
        return _step(context, run, arguments)
    except InvalidInput:
        _count(context, run, malformed=1)
        raise


def _step(context: Context, run: Run, arguments: Mapping[str, Any]) -> Reply:
    is_retry = bool(run.malformed)
    memories = from_json(arguments.get("memories"))
    if is_retry and isinstance(memories, list):
        readable = list(filter(_is_readable, memories))
        _count(context, run, malformed=len(memories) - len(readable))
        arguments = {**arguments, "memories": readable}
    given = ConsolidateArguments.read(arguments)
    if given.action == "undo" or given.project or (given.action == "begin" and run.chars):
        raise InvalidInput("A background run begins once, in its own project, and then commits.")
    if given.action == "begin":
        reply = begin(context, None, run)
        _count(context, run, chars=size_of(reply))
        return reply
    if given.action == "abort":
        return abort(context, given)
    if run.clients and (given.scenes or given.persona or given.doctrine or given.verdicts):
        raise InvalidInput("This run takes only memories, handoffs and rulings.")
    given = given.model_copy(update={"memories": given.memories or []})
    reply = commit(context, given, lenient=is_retry)
    of_atoms = ("credited", "remaining") if run.clients else ()
    return {name: value for name, value in reply.items() if name not in of_atoms}


def _is_readable(memory: object) -> bool:
    try:
        MemoryArguments.read(memory)
    except InvalidInput:
        return False
    return True


def _count(context: Context, run: Run, chars: int = 0, malformed: int = 0) -> None:
    with context.write_everywhere() as work:
        run = find_run(work, run.id) or run
        save_run(work, run._replace(chars=run.chars + chars, malformed=run.malformed + malformed))
