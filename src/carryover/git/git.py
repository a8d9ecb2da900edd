"""Asking git about a checkout, read-only and against a deadline."""

import os
import time
from pathlib import Path


class GitUnavailable(Exception):
    """Git is missing or too slow, so the question has no answer either way."""


class Git:
    """Runs git in one folder until `seconds` of waiting have been spent."""

    def __init__(self, root: Path, seconds: float) -> None:
        self.root = root
        self._seconds_left = seconds

    def output(self, *arguments: str, stdin: bytes = b"") -> bytes | None:
        """What the command printed, or None if it failed."""
        if self._seconds_left <= 0:
            raise GitUnavailable
        import subprocess

        # A git hook's variables would point git at another repository.
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith("GIT_")
        }
        environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
        started = time.monotonic()
        try:
            done = subprocess.run(
                ["git", "-c", "core.fsmonitor=false", "--literal-pathspecs", *arguments],
                cwd=self.root,
                env=environment,
                input=stdin,
                capture_output=True,
                timeout=self._seconds_left,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise GitUnavailable from error
        finally:
            self._seconds_left -= time.monotonic() - started
        return done.stdout if done.returncode == 0 else None

    def succeeds(self, *arguments: str) -> bool:
        return self.output(*arguments) is not None

    def lines(self, *arguments: str, stdin: bytes = b"") -> list[str]:
        return (self.output(*arguments, stdin=stdin) or b"").decode(errors="replace").splitlines()

    def paths(self, command: str, *arguments: str) -> list[str] | None:
        listed = self.output(command, "-z", *arguments)
        return None if listed is None else list(map(os.fsdecode, listed.split(b"\0")[:-1]))


def commit_or_none(text: str | None) -> str | None:
    """The text if it is a commit's hash. Imported entries can hold anything, options included."""
    return text if text and len(text) >= 7 and not text.strip("0123456789abcdef") else None
