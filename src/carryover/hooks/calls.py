"""Joining a server's tool calls to the session that its client's hooks know.

A server can't go by its folder, which sessions share, nor by its environment, which outlives
`/clear`. Codex names the session in each call. Claude Code gives the call an id, and shows that to
a hook first, which leaves a note for the server.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from carryover.hooks.events import Event, first_text
from carryover.system.hook_files import expire, file_name, folder_of, replace

# A call may wait this long for the user to allow it.
_NOTE_SECONDS = 86_400


def note_call(home: Path, event: Event) -> None:
    call = event.text("tool_use_id")
    if call and event.conversation and "carryover" in event.text("tool_name"):
        replace(_note(home, call), event.conversation)


def conversation_of(home: Path, meta: Mapping[str, Any]) -> str | None:
    """The alias of the session that made a tool call, from the call's `_meta`."""
    if "x-codex-turn-metadata" in meta and first_text(meta, "sessionId"):
        return Event("codex", "", meta).conversation
    if call := first_text(meta, "claudecode/toolUseId"):
        with suppress(OSError, ValueError):
            conversation = _note(home, call).read_text("utf-8")
            _note(home, call).unlink()
            return conversation
    return None


def drop_old_notes(home: Path) -> None:
    expire(folder_of(home, "calls"), _NOTE_SECONDS)


def _note(home: Path, call: str) -> Path:
    return folder_of(home, "calls") / file_name(call)
