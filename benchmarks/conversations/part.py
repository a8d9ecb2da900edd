"""What a part of the benchmark is told during a replay. It overrides what it needs.

A module of this package that sets `PART` to a subclass is a part, under the module's name.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from benchmarks.conversations.sessions import Prompt, Session

if TYPE_CHECKING:
    from benchmarks.conversations.replay import Replay


class Part:
    # Whether the hooks find a running server, with its models loaded.
    needs_server = False

    def started(self, replay: "Replay", session: Session, injected: str) -> None:
        """After the hook at a session's start, and again after each compaction."""

    def prompted(self, replay: "Replay", session: Session, prompt: Prompt, injected: str) -> None:
        """After the hook for a typed prompt, which is not in the transcript yet."""

    def failed(self, replay: "Replay", session: Session, output: str, injected: str) -> None:
        """After the hook for a shell command that failed."""

    def ended(self, replay: "Replay", session: Session) -> None:
        """After the hook at a session's end."""

    def finished(self, replay: "Replay") -> None:
        """After a repository's last session, while its store is still there."""

    def figures(self) -> dict[str, Any]:
        """Over all the repositories, by what each measures."""
        raise NotImplementedError

    def cases(self) -> Iterable[str]:
        """What the figures were counted from, for reading."""
        return ()


def share(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({count / total:.0%})" if total else "0 of 0"
