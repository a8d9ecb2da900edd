"""The arguments of `wake`."""

from typing import Annotated

from pydantic import Field

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.types import NUMBER, Name, Reference
from carryover.model.limits import BRIEFING_CHARS, REPLY_CHARS, SHORTEST_BRIEFING

_Budget = Annotated[int, Field(ge=SHORTEST_BRIEFING, le=REPLY_CHARS), NUMBER]


class WakeArguments(Arguments):
    """Get briefed at the start of a session, unless a Carryover briefing is already in your
    context. Returns, as text with ids: the user's standing rules, where the last session stopped,
    open goals, recent decisions and active topics. Changes no memory. For a specific question, use
    recall.
    """

    effects = Effects(read_only=True)

    project: Reference | None = Field(
        None, description="Id, name or path; later calls use it too. Default: the working folder."
    )
    channel: Name | None = Field(None, description="Only this channel's work.")
    budget: _Budget = Field(BRIEFING_CHARS, description="Characters. Default 4000.")
