"""The arguments of `forget`."""

from pydantic import Field

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.types import Name, Query, Reference, Several


class ForgetArguments(Arguments):
    """Erase for good, and take its words out of conversations. There is no undo: use it only when
    the user asks, or for a leaked secret. For what is merely wrong, use revise. Give one of
    entries, text, topic, session or project. Except for entries, the first call is a dry run.
    """

    effects = Effects(destructive=True)

    entries: Several[Reference] = Field([], description="Ids.")
    text: Query | None = Field(None, description="The words, as they were said.")
    topic: Name | None = Field(None, description="Name or id.")
    session: Name | None = Field(None, description="Id.")
    project: Reference | None = Field(None, description="Id, name or path.")
    confirm: Name | None = Field(None, description="The token from the first call.")
