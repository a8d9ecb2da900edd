"""What a machine sends to a server, and what it gets back."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

PATH = "/machine"
# Raise it when a served function, a question or a record that they carry changes its shape.
PROTOCOL = 1
# What each person sets for themselves. All other settings are the server's.
OWN_SETTINGS = (
    "distil", "distil_chars_per_day", "consolidate_every", "consolidate_with",
    "consolidate_runs_per_day", "consolidation_run", "keep_turns_days",
)  # fmt: skip


class Clone(NamedTuple):
    """As `Checkout` has them."""

    remote: str | None
    branch: str | None
    commit: str | None
    mark: str
    lasting_commit: str | None


class Folder(NamedTuple):
    """As `Site` has them."""

    folder: str
    root: str
    repository: str
    mode: Literal["on", "isolated", "off"] | None
    clone: Clone | None


class Zone(NamedTuple):
    # As the IANA names it, which Windows doesn't.
    name: str = ""
    # Ahead of UTC, now.
    seconds: int = 0


class Visit(NamedTuple):
    """One call of a served function."""

    protocol: int
    function: str
    arguments: Mapping[str, Any]
    conversation: str
    client: str | None = None
    project: str | None = None
    # The working folder under "", and each that the call names under that name. After a folder
    # come those that have it as a submodule.
    folders: Mapping[str, Sequence[Folder]] = {}
    settings: Mapping[str, str] = {}
    zone: Zone = Zone()
    # By `Question.id`.
    answers: Mapping[str, Any] = {}


class Question(NamedTuple):
    """What a server would have liked to know of a machine's files, and what it assumed."""

    id: str
    # One of those that the machine has named.
    folder: str
    name: str
    arguments: Sequence[Any]
    assumed: Any


class Outcome(NamedTuple):
    result: Any = None
    # The name of its class, and its message.
    error: tuple[str, str] | None = None
    # It stands if each was rightly assumed. Otherwise the call is made again, with the answers.
    questions: Sequence[Question] = ()
    # It can't stand, because nothing is ever written on an assumption.
    is_void: bool = False
