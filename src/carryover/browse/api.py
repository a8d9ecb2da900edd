"""`Memory.browse`."""

from carryover.entries.context import Context
from carryover.injection.why import why
from carryover.model.replies import Reply


class Browse:
    """The memory as a person looks through it."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def why(self, entry: str | None = None, limit: int = 5) -> Reply:
        """What hooks lately gave agents in this project or, in any project, of one entry."""
        return why(self._context, entry, limit)
