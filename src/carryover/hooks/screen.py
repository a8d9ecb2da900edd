"""The first look at an event, which lets a tool call that nothing bears on go without delay.

Every tool call waits for this module, so it imports neither `typing` nor `pathlib`.
"""

import _thread
import json
import os
import sys
from itertools import pairwise

from carryover.clients.catalog import DEFAULT, as_sent
from carryover.hooks.actions import Action

# A tool's whole output may be in the payload.
_INPUT_BYTES = 32 * 1024 * 1024
_PATIENCE_SECONDS = 0.1


def run_hook(argv: list[str]) -> None:
    """Takes the arguments after `hook`, and ends the process."""
    if sys.stdin and sys.stdin.isatty():
        print("Clients run this, with an event as JSON on standard input.", file=sys.stderr)
        sys.exit()
    given, options, code = _Input(), _options(argv), 0
    if not _needs_nothing(given.get(_PATIENCE_SECONDS), options):
        from carryover.hooks.main import run

        code = run(given.get, options)
    # Tearing the interpreter down would add a tenth to a hook's time.
    os._exit(code)


class _Input:
    """Read in a thread, since a client may never close it and no deadline is kept yet."""

    def __init__(self) -> None:
        self._raw = b""
        self._reading = _thread.allocate_lock()
        self._reading.acquire()
        _thread.start_new_thread(self._read, ())

    def get(self, seconds: float = -1) -> bytes:
        """Empty if it hasn't all come in time."""
        if self._reading.acquire(timeout=seconds):
            self._reading.release()
        return self._raw

    def _read(self) -> None:
        try:
            self._raw = sys.stdin.buffer.read(_INPUT_BYTES) if sys.stdin else b""
        finally:
            self._reading.release()


def _options(argv: list[str]) -> dict[str, str]:
    """No argument is refused: a usage error's exit code would block the user's prompt."""
    words = [part for word in argv for part in (word.split("=", 1) if word[:2] == "--" else [word])]
    return {name: value for name, value in pairwise(words) if name[:2] == "--"}


def _needs_nothing(raw: bytes, options: dict[str, str]) -> bool:
    """In any doubt the hook proper runs, and reports what is wrong."""
    try:
        name = options.get("--client", DEFAULT).lower()
        client, payload = as_sent(name, json.loads(raw))
        moment = client.on(payload["hook_event_name"]).moment
        if moment not in ("call", "tool"):
            return False
        action = Action(client, payload)
        # What a command or an edit led to may be captured, or have a fix.
        if moment == "tool" and not action.read:
            return False
        if not action:
            return "carryover" not in str(payload.get("tool_name"))
        from carryover.system.cues import is_quiet

        home = options.get("--home") or os.environ.get("CARRYOVER_HOME") or "~/.carryover"
        return is_quiet(os.path.expanduser(home), action.cwd, action.text)
    except Exception:
        return False
