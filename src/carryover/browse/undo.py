"""Undoing what a person has just done on the web page."""

from collections.abc import Callable
from typing import TypeVar

from carryover.entries.context import Context, Work
from carryover.entries.undo import Span, changed_in
from carryover.entries.undo import undo as undo_entries
from carryover.model.errors import InvalidInput

_Result = TypeVar("_Result")
_MOST_CHANGES = 10_000


def undoable(context: Context, change: Callable[[], _Result]) -> tuple[_Result, str | None]:
    """The ticket is the span of the log that the change took."""
    with context.read_everywhere() as work:
        before = work.tx.log.cursor()
    result = change()
    with context.read_everywhere() as work:
        span = Span(before.number, work.tx.log.cursor().number)
        has_changed = changed_in(work, span, context.client)
    return result, f"{before.epoch}.{span.after}.{span.through}" if has_changed else None


def undo(context: Context, ticket: str) -> None:
    with context.write_everywhere() as work:
        spans = changed_in(work, _span(work, ticket), context.client)
        if len(undo_entries(work, spans).reverted) < len(spans):
            raise InvalidInput(
                "An entry has been changed or erased since, so nothing was undone. "
                "Its history has the earlier text."
            )


def _span(work: Work, ticket: str) -> Span:
    epoch, *numbers = ticket.split(".")
    cursor = work.tx.log.cursor()
    if epoch == cursor.epoch and [n.isdecimal() and len(n) < 19 for n in numbers] == [True, True]:
        after, through = map(int, numbers)
        if after <= through <= min(cursor.number, after + _MOST_CHANGES):
            return Span(after, through)
    raise InvalidInput("That change is not in this store's history, so nothing was undone.")
