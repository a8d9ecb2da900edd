"""Joining a server's tool calls to the session that its client's hooks know.

A server can't go by its folder, which sessions share, nor by its environment, which outlives
`/clear`. Codex names the session in each call. Claude Code gives the call an id, and shows that to
a hook first, which leaves a note for the server. For a client whose calls have no id, the note is
named for their arguments.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from zlib import crc32

from carryover.hooks.events import Event, first_text
from carryover.system.hook_files import expire, file_name, folder_of, replace

# A call may wait this long for the user to allow it.
_NOTE_SECONDS = 86_400


def note_call(home: Path, event: Event) -> None:
    if event.conversation and "carryover" in event.text("tool_name"):
        name, given = event.sender.mcp_name, event.payload.get("tool_input")
        if call := _by_arguments(name, given) if name else event.text("tool_use_id"):
            replace(_note(home, call), event.conversation)


def conversation_of(
    home: Path, meta: Mapping[str, Any], client: str, arguments: object
) -> str | None:
    """The alias of the session that made a tool call. `client` is its name to a server."""
    if "x-codex-turn-metadata" in meta and first_text(meta, "sessionId"):
        return Event("codex", "", meta).conversation
    note = _note(home, first_text(meta, "claudecode/toolUseId") or _by_arguments(client, arguments))
    with suppress(OSError, ValueError):
        conversation = note.read_text("utf-8")
        note.unlink()
        return conversation
    return None


def drop_old_notes(home: Path) -> None:
    expire(folder_of(home, "calls"), _NOTE_SECONDS)


def _by_arguments(client: str, arguments: object) -> str:
    """A checksum, since they hold what is to be remembered."""
    return f"{crc32(json.dumps([client, arguments or {}], sort_keys=True).encode()):08x}"


def _note(home: Path, call: str) -> Path:
    return folder_of(home, "calls") / file_name(call)
