"""What happens in a conversation, in no particular client's terms."""

from datetime import datetime
from typing import Literal, NamedTuple


class Said(NamedTuple):
    by: Literal["user", "assistant"]
    text: str
    at: datetime | None = None


class Edited(NamedTuple):
    path: str


class Ran(NamedTuple):
    command: str
    output: str
    failed: bool
    at: datetime | None = None


class Checkpointed(NamedTuple):
    """The agent saved a summary of its own."""


Event = Said | Edited | Ran | Checkpointed
