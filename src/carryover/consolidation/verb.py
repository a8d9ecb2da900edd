"""`consolidate`: one verb for the four steps of a run."""

from carryover.arguments.consolidate import ConsolidateArguments
from carryover.consolidation.background import RUN_SETTING
from carryover.consolidation.begin import begin
from carryover.consolidation.commit import abort, commit
from carryover.consolidation.runs import find_run
from carryover.consolidation.undo import undo
from carryover.entries.context import Context
from carryover.model.errors import InvalidInput
from carryover.model.replies import Reply


def consolidate(context: Context, given: ConsolidateArguments, holder: str | None = None) -> Reply:
    match given.action:
        case "begin":
            return begin(context, given.project, holder)
        case "commit":
            return commit(context, given)
        case "abort":
            return abort(context, given)
        case "undo":
            return undo(context, given.project)


def consolidate_unattended(context: Context, given: ConsolidateArguments) -> Reply:
    """For a background run's agent: one window, of the project that the run was started for."""
    with context.read_everywhere() as work:
        run = find_run(work, context.config.get(RUN_SETTING, ""))
    if run is None or run.outcome != "running":
        raise InvalidInput("No background run is in progress, so there is nothing to do. Stop.")
    if given.action == "undo" or given.project:
        raise InvalidInput("A background run may only begin, commit or abort, in its own project.")
    return consolidate(context._replace(project=run.project, folder=None), given, run.id)
