"""`consolidate`: one verb for the four steps of a run."""

from carryover.arguments.consolidate import ConsolidateArguments
from carryover.consolidation.begin import begin
from carryover.consolidation.commit import abort, commit
from carryover.consolidation.undo import undo
from carryover.entries.context import Context
from carryover.model.replies import Reply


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
