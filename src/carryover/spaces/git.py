"""Running the user's git so that it can neither prompt nor hang."""

import atexit
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Literal

from carryover.model.errors import CarryoverError
from carryover.system.processes import APART, end_with_descendants
from carryover.text.quoting import preview, printable
from carryover.text.scrubber import Scrubber

State = Literal["offline", "auth", "no_git", "busy", "refused", "error"]

# Set by a git hook that runs us, they would point git at another repository.
_REPOSITORY_VARIABLES = (
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE",
)  # fmt: skip
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "LC_ALL": "C",
}
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.logAllRefUpdates=false",
    "credential.interactive=false",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "protocol.ext.allow=never",
    "protocol.fd.allow=never",
    "push.gpgSign=false",
)
_MAY_HANG = ("fetch", "ls-remote", "push")
_AUTH_SIGNS = (
    "authentication failed", "could not read username", "could not read password",
    "unable to get password", "permission denied (", "host key verification failed",
    "access denied", "error: 401", "error: 403", "permission to ",
)  # fmt: skip


class Unsynced(CarryoverError):
    """Why a space can't be synced for now. Nothing is lost: changes wait in the store."""

    def __init__(self, state: State, detail: str) -> None:
        super().__init__(detail)
        self.state = state


class GitFailed(Exception):
    def __init__(self, output: str) -> None:
        super().__init__(output)
        self.output = output

    @property
    def reason(self) -> str:
        """Git's first lines, fit to show: a remote can say anything."""
        return preview(printable(Scrubber().text(self.output[:4000])), 240)

    def unsynced(self, otherwise: State) -> Unsynced:
        is_auth = any(sign in self.output.lower() for sign in _AUTH_SIGNS)
        return Unsynced("auth" if is_auth else otherwise, f"git: {self.reason}")


class Deadline:
    """A limit on each git command, and optionally on the whole job."""

    def __init__(self, command_seconds: float, total_seconds: float = float("inf")) -> None:
        self._command_seconds = command_seconds
        self._end = time.monotonic() + total_seconds

    def seconds(self) -> float:
        """How long the next step may wait."""
        return max(min(self._command_seconds, self._end - time.monotonic()), 0)

    def part(self, parts: int) -> "Deadline":
        """An equal share of what is left, so that one slow remote can't starve the others."""
        return Deadline(self._command_seconds, (self._end - time.monotonic()) / parts)

    def check(self) -> None:
        if not self.seconds():
            raise Unsynced("busy", "Time ran out. The next sync carries on.")


def run_git(folder: Path, deadline: Deadline, *arguments: str, stdin: bytes = b"") -> bytes:
    """What the command printed. Raises `GitFailed`, or `Unsynced` if git is missing or too slow."""
    deadline.check()
    process = _start(folder, arguments)

    def stop() -> None:
        _kill(process)

    # A thread of a server that is closing never reaches its `finally`.
    atexit.register(stop)
    try:
        with _ending_with_us(process) if arguments[0] in _MAY_HANG else nullcontext():
            output, errors = process.communicate(stdin, timeout=deadline.seconds())
    except subprocess.TimeoutExpired:
        raise Unsynced("offline", f"git {arguments[0]} didn't finish in time.") from None
    finally:
        atexit.unregister(stop)
        if process.returncode is None:
            stop()
    if process.returncode:
        raise GitFailed(errors.decode(errors="replace"))
    return output


def _start(folder: Path, arguments: tuple[str, ...]) -> "subprocess.Popen[bytes]":
    inherited = {k: value for k, value in os.environ.items() if k not in _REPOSITORY_VARIABLES}
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    try:
        return subprocess.Popen(
            # Naming the repository keeps git from finding one above it, such as the home folder.
            ["git", f"--git-dir={folder}", *settings, *arguments],
            cwd=folder.parent,
            env=inherited | _NO_PROMPTS,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # With no terminal, ssh can't ask for a passphrase.
            **APART,
        )
    except OSError as error:
        raise Unsynced("no_git", f"Can't run git: {error.strerror}. Install it.") from error


@contextmanager
def _ending_with_us(process: "subprocess.Popen[bytes]") -> Iterator[None]:
    """Clients end a server by a signal, which would leave a hung git with nobody to stop it.

    A shell waits on a pipe that closes when this process dies. Windows has only the `atexit`.
    """
    if sys.platform == "win32":
        yield
        return
    with subprocess.Popen(
        ["/bin/sh", "-c", f"read nothing; kill -s TERM -- -{process.pid}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as guard:
        try:
            yield
        finally:
            guard.kill()


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """With its children: the ssh or HTTP helper is what hangs."""
    end_with_descendants(process)
    # On Windows threads are reading the pipes, and closing one would wait for its thread.
    if sys.platform != "win32":
        for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
            with suppress(OSError):
                pipe.close()
    process.wait()
