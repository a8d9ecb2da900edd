"""Fitting the reply of a write that is done, and so can be neither refused nor paged."""

from collections.abc import Sequence

from carryover.model.limits import REPLY_CHARS
from carryover.model.replies import Reply, size_of


def shed(reply: Reply, optional: Sequence[str], advice: str) -> Reply:
    """Take out optional fields, the bulkiest first, until the reply fits, and name them in it.

    `rows.name` stands for that field of every row.
    """
    remaining, gone = list(optional), []
    while remaining and size_of(reply) > REPLY_CHARS:
        path = max(remaining, key=lambda path: size_of(_values(reply, path)))
        remaining.remove(path)
        gone.append(path)
        reply = _without(reply, path) | {"left_out": f"{', '.join(gone)}: too long; {advice}"}
    return reply


def _values(row: Reply, path: str) -> list[object]:
    name, _, rest = path.partition(".")
    if name not in row:
        return []
    return [value for each in row[name] for value in _values(each, rest)] if rest else [row[name]]


def _without(row: Reply, path: str) -> Reply:
    name, _, rest = path.partition(".")
    if rest and name in row:
        return row | {name: [_without(each, rest) for each in row[name]]}
    return {field: value for field, value in row.items() if field != name}
