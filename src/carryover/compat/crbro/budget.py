"""Fitting a reply to the limit the way that crbro does, by saying what was dropped."""

from collections.abc import Iterator
from typing import Any

from carryover.model.limits import REPLY_CHARS
from carryover.model.replies import Reply, size_of

_NOTICE_CHARS = 600


def fitted(reply: Reply, how_to_get_more: str) -> Reply:
    """Drops rows from the end of whichever list is largest."""
    original, dropped = size_of(reply), 0
    if original <= REPLY_CHARS:
        return reply
    lists = [(rows, list(map(size_of, rows))) for rows in _lists(reply)]
    excess = original + _NOTICE_CHARS - REPLY_CHARS
    while excess > 0 and any(rows for rows, _ in lists):
        rows, sizes = max(lists, key=lambda each: sum(each[1]))
        rows.pop()
        excess -= sizes.pop()
        dropped += 1
    notice = {
        "reason": "The reply was over its limit.",
        "budget_chars": REPLY_CHARS,
        "original_chars": original,
        "returned_chars": size_of(reply),
        "entries_dropped": dropped,
        "how_to_get_more": how_to_get_more,
    }
    return reply | {"truncated": notice}


def _lists(reply: Reply) -> Iterator[list[Any]]:
    for value in reply.values():
        if isinstance(value, list):
            yield value
        elif isinstance(value, dict):
            yield from _lists(value)
