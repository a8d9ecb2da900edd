"""What a hook asks, and what it gets. Both travel as JSON between a hook and a server."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

Cause = Literal["briefing", "match", "rule", "fix", "correction", "replacement"]


class Occasion(NamedTuple):
    kind: Literal["start", "subagent", "prompt", "failure"]
    # The prompt, or the failed command's output.
    text: str = ""
    # The entries that the agent has in its context.
    seen: Sequence[str] = ()
    # The entries that its session was ever given, and that no correction has taken back.
    standing: Sequence[str] = ()
    # Since when the agent has had the conversation itself before it, in seconds since 1970.
    since: float = 0
    # Where the client keeps the user's own instruction file, if not in the usual place.
    client_folder: str = ""


class Reason(NamedTuple):
    """Why an entry was injected. It holds none of the entry's text, and none of the prompt."""

    entry: str
    cause: Cause
    confidence: float | None = None
    by_meaning: bool = False
    # Which of the entry's words matched, by position, and the length of the text they were in.
    places: Sequence[int] = ()
    length: int = 0


class Offer(NamedTuple):
    text: str = ""
    reasons: Sequence[Reason] = ()
    project: str | None = None

    @classmethod
    def of(cls, text: str, reasons: Sequence[Sequence[Any]], project: str | None) -> "Offer":
        return cls(text, [Reason(*reason) for reason in reasons], project)
