"""`Memory.consolidation`."""

from collections.abc import Mapping
from typing import Any

from carryover.consolidation.background import start
from carryover.consolidation.unattended import consolidate_unattended
from carryover.entries.context import Context
from carryover.model.replies import Reply


class Consolidation:
    """Background runs, and reviewing what was saved unasked."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def start(self) -> None:
        """Distil in the background whatever is due, if `distil` is on. It returns at once."""
        start(self._context)

    def unattended(self, arguments: Mapping[str, Any]) -> Reply:
        """`consolidate`, as the agent of a background run may call it."""
        return consolidate_unattended(self._context, arguments)
