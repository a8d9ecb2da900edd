"""The arguments of `forget`."""

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.schema import terse
from carryover.arguments.types import Name, Query, Reference, Several


class ForgetArguments(Arguments):
    """Erase for good, with no undo: only when the user asks, or for a leaked secret. For what is
    merely wrong, use revise. Give one of entries, text, topic, session or project. Except for
    entries, the first call is a dry run that returns confirm.
    """

    effects = Effects(destructive=True)

    entries: Several[Reference] = terse("Ids.", [])
    text: Query | None = terse("The words, as they were said.")
    topic: Name | None = terse("Name or id.")
    session: Name | None = terse("Id.")
    project: Reference | None = terse("Id, name or path.")
    confirm: Name | None = terse("The token from the first call.")
