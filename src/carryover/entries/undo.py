"""Taking back one of the caller's own changes to entries, by its place in the log."""

from collections import Counter
from collections.abc import Callable

from carryover.entries.context import Context, Work
from carryover.model.errors import InvalidInput
from carryover.model.filters import EVERY_ENTRY

# Logged without a new version. They follow from the status of an entry's sources.
_CONSEQUENCES = ("withheld", "released")
_MOST_CHANGES = 10_000


def undoable(context: Context, change: Callable[[], object]) -> str:
    """Make a change, and give the ticket that undoes it. Callers of one name must take turns."""
    with context.read_everywhere() as work:
        before = work.tx.log.cursor()
    change()
    with context.read_everywhere() as work:
        return f"{before.epoch}.{before.number}.{work.tx.log.cursor().number}"


def undo(context: Context, ticket: str) -> None:
    """Each entry gets a new version, as it was before. One that the change made is retracted."""
    with context.write_everywhere() as work:
        after, through = _span(work, ticket)
        added = Counter(
            change.subject_id
            for change in work.tx.log.after(after, min(through - after, _MOST_CHANGES))
            if change.subject == "entry"
            and change.actor == context.client
            and change.action not in _CONSEQUENCES
        )
        untouched = EVERY_ENTRY._replace(ids=list(added), changed_through=through)
        if work.tx.entries.count(untouched) < len(added):
            raise InvalidInput(
                "An entry has been changed or erased since, so nothing was undone. "
                "Its history has the earlier text."
            )
        for entry_id, versions in added.items():
            history = [version.entry for version in work.tx.versions.history(entry_id)]
            earlier = history[:-versions] or [history[-1]._replace(status="retracted")]
            work.tx.versions.revise(earlier[-1], "undone")


def _span(work: Work, ticket: str) -> tuple[int, int]:
    epoch, *numbers = ticket.split(".")
    cursor = work.tx.log.cursor()
    if epoch == cursor.epoch and [n.isdecimal() and len(n) < 19 for n in numbers] == [True, True]:
        after, through = map(int, numbers)
        if after <= through <= cursor.number:
            return after, through
    raise InvalidInput("That change is not in this store's history, so nothing was undone.")
