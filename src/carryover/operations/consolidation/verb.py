"""`consolidate`: one verb for the four steps of a run."""

from carryover.arguments.consolidate import ConsolidateArguments
from carryover.operations.consolidation.begin import begin
from carryover.operations.consolidation.commit import abort, commit
from carryover.operations.consolidation.undo import undo
from carryover.operations.context import Context
from carryover.operations.replies import Reply


def consolidate(context: Context, given: ConsolidateArguments) -> Reply:
    match given.action:
        case "begin":
            return begin(context, given.project)
        case "commit":
            return commit(context, given)
        case "abort":
            return abort(context, given)
        case "undo":
            return undo(context, given.project)
