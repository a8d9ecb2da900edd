"""The shell command that a tool event is about, and whether it failed."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from carryover.hooks.events import Event, first_text
from carryover.text.error_lines import reports_error

# What these print is a file's text, in which an error is only mentioned.
_READERS = ("cat", "sed", "head", "tail", "nl", "rg", "grep", "less", "awk", "git diff", "git log",
            "git show", "git grep", "get-content", "select-string", "carryover")  # fmt: skip
_END_CHARS = 8_000


class Command(NamedTuple):
    line: str
    output: str
    failed: bool


def command_of(event: Event) -> Command | None:
    """None for any other tool, and for a command that the user interrupted."""
    payload = event.payload
    if not event.sender.runs(event.text("tool_name")) or payload.get("is_interrupt"):
        return None
    line = first_text(payload.get("tool_input"), "command", "cmd")
    response = payload.get("tool_response")
    streams = (first_text(response, name) for name in ("llmContent", "output", "stdout", "stderr"))
    output = event.text("error", "tool_response")
    output = output or "\n".join(filter(None, streams))
    if len(output) > 2 * _END_CHARS:
        output = f"{output[:_END_CHARS]}\n{output[-_END_CHARS:]}"
    return Command(line, output, _has_failed(event, line, output))


def _has_failed(event: Event, line: str, output: str) -> bool:
    response = event.payload.get("tool_response")
    if event.name.lower().endswith("failure"):
        return True
    if isinstance(response, Mapping) and isinstance(response.get("exit_code"), int):
        return bool(response["exit_code"])
    if stated := re.search(r"(?im)^(?:exit code:?|process exited with code) (-?\d+)", output):
        return stated[1] != "0"
    last_step = " ".join(line.lower().rpartition("&&")[2].split())
    is_reading = f"{last_step} ".startswith(tuple(f"{reader} " for reader in _READERS))
    return not (event.sender.reports_failure or is_reading) and reports_error(output)
