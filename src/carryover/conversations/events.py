"""What happens in a conversation, in no particular client's terms."""

import re
from datetime import datetime
from typing import Literal, NamedTuple

# How each client hands an approved plan to a fresh session, up to the plan's title.
_PLAN = (
    r"(?:Implement the following plan:|PLEASE IMPLEMENT THIS PLAN:"
    r"|A previous agent produced the plan below.*)\s+#+ (?:Plan: )?(.+)"
)


class Prompted(NamedTuple):
    """A prompt comes next, and begins an exchange."""

    # The record that it follows, where the client says. Two prompts with one parent are a rewind.
    parent: str = ""


class Said(NamedTuple):
    by: Literal["user", "assistant", "script"]
    text: str
    at: datetime | None = None
    branch: str = ""
    # The agent's question, if this is the user's choice among its answers.
    question: str = ""
    # Whether its record names the one before it.
    is_linked: bool = False
    # Where its line starts in the transcript.
    offset: int = 0
    # False for what only informs the handoff: it is stored already, or will come again.
    is_new: bool = True
    # A client whose hooks may have captured it without the transcript, and so at another time.
    reported_by: str = ""


class Edited(NamedTuple):
    path: str


class Ran(NamedTuple):
    command: str
    output: str
    failed: bool


class Todo(NamedTuple):
    id: str
    # Empty in an update that leaves it as it was.
    text: str
    status: str = "pending"


class Listed(NamedTuple):
    """The agent wrote its to-do list, or changed a part of it."""

    todos: tuple[Todo, ...]
    is_whole: bool = True


class Planned(NamedTuple):
    """The session was started to carry out a plan that the user had approved."""

    title: str


class Checkpointed(NamedTuple):
    """The agent saved a summary of its own."""


class Forgot(NamedTuple):
    """The agent called `forget`, so this exchange most likely holds the words that were erased."""


class Muted(NamedTuple):
    """Memory was off here."""


class Rewound(NamedTuple):
    exchanges: int


Event = Prompted | Said | Edited | Ran | Listed | Planned | Checkpointed | Forgot | Muted | Rewound


def plan_events(message: str) -> list[Event]:
    plan = re.match(_PLAN, message)
    return [Planned(plan[1])] if plan else []


def tool_events(name: str) -> list[Event]:
    """What the call of a tool means, if it is one of Carryover's."""
    if "carryover" not in name:
        return []
    if name.endswith("checkpoint"):
        return [Checkpointed()]
    return [Forgot()] if name.endswith("forget") else []


def is_answer(event: Event) -> bool:
    return isinstance(event, Said) and event.by == "assistant"
