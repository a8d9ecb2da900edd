"""What each session was given: a file of JSON lines for each, holding ids and reasons alone."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from carryover.injection.requests import Kind, Reason
from carryover.system.hook_files import append, expire, file_name, folder_of, newest_first

KEPT_DAYS = 30

# That a context was emptied, that a prompt set its task, that the store's failure was reported.
Mark = Literal["reset", "task", "notice"]


class Injection(NamedTuple):
    at: datetime
    conversation: str
    kind: Kind | Mark
    # The subagent that got it; empty for the session itself.
    agent: str = ""
    project: str | None = None
    characters: int = 0
    reasons: Sequence[Reason] = ()


def record(home: Path, injection: Injection) -> None:
    line = json.dumps([injection.at.timestamp(), *injection[1:]], separators=(",", ":"))
    # The line break comes first, so that a line cut short by a crash spoils no other.
    append(_file(home, injection.conversation), f"\n{line}")


def history_of(home: Path, conversation: str) -> list[Injection]:
    """The oldest first."""
    return list(_read(_file(home, conversation)))


def histories(home: Path) -> Iterator[tuple[datetime, list[Injection]]]:
    """Each session's, with when it was last added to, the latest first."""
    for written, path in newest_first(folder_of(home, "sessions")):
        yield datetime.fromtimestamp(written, UTC), list(_read(path))


def drop_old_histories(home: Path) -> None:
    expire(folder_of(home, "sessions"), KEPT_DAYS * 86_400)


def in_context(history: Sequence[Injection], agent: str) -> tuple[list[str], float]:
    """The entries that an agent still has before it, and since when its context has lasted."""
    own = [injection for injection in history if injection.agent == agent]
    resets = [place for place, injection in enumerate(own) if injection.kind == "reset"]
    if not resets:
        return list(_uncorrected(own)), 0
    return list(_uncorrected(own[resets[-1] :])), own[resets[-1]].at.timestamp()


def met_in(history: Sequence[Injection], kind: Kind, agent: str) -> list[tuple[str, int]]:
    """What an agent's calls have met. Notes go with its context, and a denial lasts."""
    since = in_context(history, agent)[1] if kind == "note" else 0
    own = (i for i in history if (i.kind, i.agent) == (kind, agent) and i.at.timestamp() >= since)
    return [(reason.entry, mark) for each in own for reason in each.reasons for mark in reason.met]


def has_task(history: Sequence[Injection]) -> bool:
    """Whether a prompt has set one since the context was last emptied."""
    marks = [injection.kind for injection in history if injection.kind in ("reset", "task")]
    return marks[-1:] == ["task"]


def standing(history: Sequence[Injection]) -> list[tuple[str, int]]:
    """What the session may still believe. A summary of its context can keep a fact alive."""
    return list(_uncorrected([injection for injection in history if not injection.agent]).items())


def _uncorrected(history: Sequence[Injection]) -> dict[str, int]:
    latest = {reason.entry: reason for injection in history for reason in injection.reasons}
    return {entry: reason.mark for entry, reason in latest.items() if reason.cause != "correction"}


def _file(home: Path, conversation: str) -> Path:
    return folder_of(home, "sessions") / f"{file_name(conversation)}.jsonl"


def _read(path: Path) -> Iterator[Injection]:
    try:
        lines = path.read_bytes().split(b"\n")
    except OSError:
        return
    for line in filter(None, lines):
        with suppress(ValueError, TypeError, OverflowError, OSError):
            at, conversation, kind, agent, project, characters, reasons = json.loads(line)
            moment, given = datetime.fromtimestamp(at, UTC), [Reason(*each) for each in reasons]
            yield Injection(moment, conversation, kind, agent, project, characters, given)
