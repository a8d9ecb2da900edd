"""What a hook asks, and what it gets. Both travel as JSON between a hook and a server."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple
from zlib import crc32

Cause = Literal["briefing", "match", "rule", "fix", "correction", "replacement"]


class Occasion(NamedTuple):
    kind: Literal["start", "subagent", "prompt", "failure"]
    # The prompt, or the failed command's output.
    text: str = ""
    # The entries that the agent has in its context.
    seen: Sequence[str] = ()
    # The id and mark of each entry that it was ever given, and that no correction has taken back.
    standing: Sequence[tuple[str, int]] = ()
    # Since when the agent has had the conversation itself before it, in seconds since 1970.
    since: float = 0
    # Where the client keeps the user's own instruction file, if not in the usual place.
    client_folder: str = ""


class Reason(NamedTuple):
    """Why an entry was injected. It holds none of the entry's text, and none of the prompt."""

    entry: str
    cause: Cause
    # `mark_of` the text that was given.
    mark: int = 0
    confidence: float | None = None
    by_meaning: bool = False
    # Which of the entry's words matched, by position.
    places: Sequence[int] = ()


class Offer(NamedTuple):
    text: str = ""
    reasons: Sequence[Reason] = ()
    project: str | None = None

    @classmethod
    def of(cls, text: str, reasons: Sequence[Sequence[Any]], project: str | None) -> "Offer":
        return cls(text, [Reason(*reason) for reason in reasons], project)


def mark_of(text: str) -> int:
    """Enough to notice an edit, and far too little to tell what the text was."""
    return crc32(text.encode()) & 0xFFFF
