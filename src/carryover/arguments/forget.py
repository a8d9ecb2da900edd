"""The arguments of `forget`."""

from pydantic import Field

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.types import Name, Reference, Several


class ForgetArguments(Arguments):
    """Erase for good, with every version and whatever was derived from it. There is no undo: use it
    only when the user asks, or for a leaked secret. For what is merely wrong, use revise. Give one
    of entries, topic, session or project. Except for entries, the first call only reports what
    would go. Returns removed, and copies that it can't reach.
    """

    effects = Effects(destructive=True)

    entries: Several[Reference] = Field([], description="Ids.")
    topic: Name | None = Field(None, description="Name or id.")
    session: Name | None = Field(None, description="Id.")
    project: Reference | None = Field(None, description="Id, name or path.")
    confirm: Name | None = Field(None, description="The token from the first call.")
