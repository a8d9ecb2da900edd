"""What a hook asks, and the answer. Both travel as JSON between a hook and a server."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple
from zlib import crc32

Kind = Literal["start", "subagent", "prompt", "failure", "guard", "note"]
Cause = Literal[
    "briefing", "match", "rule", "fix", "correction", "replacement", "file", "command", "denied",
    "asked", "passed",
]  # fmt: skip

_END_CHARS = 500


class Call(NamedTuple):
    """A tool call. Its paths are absolute."""

    # Where the client is, and where the call runs.
    cwd: str
    folder: str
    command: str
    read: Sequence[str]
    edited: Sequence[str]
    # Each entry that an earlier call met, with the mark of that command or file.
    met: Sequence[tuple[str, int]]
    # Whether its client can put a question to the user.
    can_ask: bool
    has_run: bool


class Request(NamedTuple):
    kind: Kind
    # The prompt, the failed command's output, or the words of a tool call.
    text: str = ""
    # The entries that the agent has in its context.
    seen: Sequence[str] = ()
    # The id and mark of each entry that it was ever given, and that no correction has taken back.
    standing: Sequence[tuple[str, int]] = ()
    # Since when the agent has had the conversation itself before it, in seconds since 1970.
    since: float = 0
    # Where the client keeps the user's own instruction file, if not in the usual place.
    client_folder: str = ""
    # Of a prompt: whether no other has set a task in this context.
    is_first: bool = False
    # Whether a person typed it, with nothing private in it, so that it may be saved.
    may_remind: bool = False
    # The command that failed.
    command: str = ""
    # The fields of a `Call`.
    call: Sequence[Any] = ()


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
    # `mark_of` each command or file of the tool call that it was given for.
    met: Sequence[int] = ()


class Answer(NamedTuple):
    text: str = ""
    reasons: Sequence[Reason] = ()
    project: str | None = None
    # Whether the prompt had a subject, unlike "hi" or "go on".
    is_task: bool = False


def question_in(typed: str) -> str:
    """The start and the end of a long prompt are where its request is. The middle is pasted."""
    is_long = len(typed) > 2 * _END_CHARS
    return f"{typed[:_END_CHARS]}\n{typed[-_END_CHARS:]}" if is_long else typed


def mark_of(text: str) -> int:
    """Enough to notice an edit, and far too little to tell what the text was."""
    return crc32(text.encode()) & 0xFFFF
