"""The arguments of `wake`."""

from typing import Annotated

from pydantic import Field

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.schema import rare, terse
from carryover.arguments.types import NUMBER, Name, Reference
from carryover.model.limits import BRIEFING_CHARS, REPLY_CHARS, SHORTEST_BRIEFING

_Budget = Annotated[int, Field(ge=SHORTEST_BRIEFING, le=REPLY_CHARS), NUMBER]


class WakeArguments(Arguments):
    """Get the user's rules, the last session's state and open goals. Call it first, unless a
    Carryover briefing is already in your context.
    """

    effects = Effects(read_only=True)

    project: Reference | None = terse(
        "Id, name or path; later calls use it too. Default: the working folder.",
        listed="Name or path; later calls use it too.",
    )
    channel: Name | None = rare("Only this channel's work.")
    budget: _Budget = rare("Characters. Default 4000.", BRIEFING_CHARS)
