"""`Memory.consolidation`."""

from collections.abc import Mapping
from typing import Any

from carryover.briefing.unseen import unseen
from carryover.consolidation.manual import ManualRun
from carryover.consolidation.pairs import open_pairs
from carryover.consolidation.unattended import consolidate_unattended
from carryover.entries.context import Context
from carryover.model.records import Entry
from carryover.model.replies import Reply
from carryover.remote.served import served


class Consolidation:
    """What goes on without the user: background runs, and what they and the hooks have saved."""

    def __init__(self, context: Context) -> None:
        self._context = context

    @property
    def manual(self) -> ManualRun:
        """A run that is made a step at a time, as by the `tmem` commands."""
        return ManualRun(self._context)

    def unseen(self) -> list[Entry]:
        """What was saved here unasked, the newest first. `revise` takes an entry off this list."""
        return _unseen(self._context)

    def open_pairs(self) -> list[list[Entry]]:
        """Pairs that nobody has ruled on, of which the first may have replaced the second."""
        return _open_pairs(self._context)

    def unattended(self, arguments: Mapping[str, Any]) -> Reply:
        """`consolidate`, as the agent of a background run may call it."""
        return _unattended(self._context, arguments)


@served()
def _unseen(context: Context) -> list[Entry]:
    with context.read() as work:
        return work.tx.entries.find(unseen(work))


@served()
def _open_pairs(context: Context) -> list[list[Entry]]:
    with context.read() as work:
        return list(open_pairs(work))


@served(asks=False)
def _unattended(context: Context, arguments: Mapping[str, Any]) -> Reply:
    """Its agent has read nothing but what the store gave it, so there is nothing to redact."""
    return consolidate_unattended(context._replace(visitor=None), arguments)
