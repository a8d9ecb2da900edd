"""`Memory.records`."""

from carryover.entries.context import Context
from carryover.entries.references import find_entry
from carryover.entries.retrieve import described
from carryover.model.retrieved import Retrieved


class Records:
    """What the verbs give as replies, as the records of `model`."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def entry(self, reference: str) -> Retrieved:
        """The entry with this id, whatever its status."""
        with self._context.read() as work:
            [found] = described(work, [find_entry(work, reference, "entry")])
            return found
