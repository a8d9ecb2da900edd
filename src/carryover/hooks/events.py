"""Each client's hook payload, read as one kind of record, and the output that it accepts."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from carryover.conversations.lines import is_headless, opening_of
from carryover.model.errors import InvalidInput

Moment = Literal["start", "subagent", "prompt", "call", "tool", "stop", "compact", "end", "other"]

_LIKE_CLAUDE = ("sessionstart", "subagentstart", "userpromptsubmit", "pretooluse", "posttooluse")
# The events at which each client lets a hook add to the agent's context.
_INJECTING = {
    "claude": (*_LIKE_CLAUDE, "posttoolusefailure"),
    "codex": _LIKE_CLAUDE,
    "cursor": ("sessionstart", "beforesubmitprompt", "posttooluse", "posttoolusefailure"),
    "gemini": ("sessionstart", "beforeagent", "aftertool"),
    "vscode": ("sessionstart", "subagentstart", "pretooluse", "posttooluse"),
}
CLIENTS = tuple(_INJECTING)

# Clients differ in the case of a name, and never in what it means.
_MOMENTS: dict[str, Moment] = {
    "sessionstart": "start",
    "subagentstart": "subagent",
    "userpromptsubmit": "prompt",
    "beforesubmitprompt": "prompt",
    "beforeagent": "prompt",
    "pretooluse": "call",
    "beforetool": "call",
    "posttooluse": "tool",
    "posttoolusefailure": "tool",
    "aftertool": "tool",
    "afterfileedit": "tool",
    "stop": "stop",
    "stopfailure": "stop",
    "afteragent": "stop",
    "afteragentresponse": "stop",
    "precompact": "compact",
    "precompress": "compact",
    "sessionend": "end",
}
_NAME_CHARS = 200


class Event(NamedTuple):
    client: str
    # As the client spelled it.
    name: str
    payload: Mapping[str, Any]

    @property
    def moment(self) -> Moment:
        return _MOMENTS.get(self.name.lower(), "other")

    @property
    def conversation(self) -> str:
        """The alias of its session. Empty if the client gave it no id."""
        session = self.text("conversation_id", "session_id", "sessionId")
        return session and f"{self.client}:{session[:_NAME_CHARS]}"

    @property
    def agent(self) -> str:
        """The subagent that it is about, whose context is not the session's."""
        return self.text("agent_id", "agentId")[:_NAME_CHARS]

    @property
    def folder(self) -> str:
        roots = self.payload.get("workspace_roots")
        root = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
        # Cursor writes a Windows root as /c:/work.
        if os.name == "nt" and root[:1] + root[2:3] == "/:":
            root = root[1:]
        return os.path.abspath(root or self.text("cwd"))

    @property
    def transcript_file(self) -> Path | None:
        """If its client's can be read."""
        name = self.has_transcripts and self.text("transcript_path")
        return Path(self.folder, os.path.expanduser(name)) if name else None

    @property
    def has_transcripts(self) -> bool:
        """Whether its client's transcripts can be read. Others are captured from their events."""
        return self.client in ("claude", "codex")

    @property
    def is_scripted(self) -> bool:
        """Claude Code has no transcript yet at the first prompt, and says so in the environment."""
        if self.client == "claude" and is_headless(os.getenv("CLAUDE_CODE_ENTRYPOINT")):
            return True
        return bool(self.transcript_file and opening_of(self.transcript_file).is_script)

    @property
    def can_inject(self) -> bool:
        return self.name.lower() in _INJECTING[self.client]

    @property
    def can_tell_the_user(self) -> bool:
        return self.client in ("claude", "codex", "gemini") and not self.is_scripted

    def output(self, context: str, message: str = "") -> dict[str, Any]:
        """In this client's shape, with a message for the user. A key too many fails in Codex."""
        shown = {"systemMessage": message} if message else {}
        if not context:
            return shown
        if self.client == "cursor":
            return {"additional_context": context}
        specific = {"hookEventName": self.name, "additionalContext": context}
        return {"hookSpecificOutput": specific, **shown}

    def text(self, *names: str) -> str:
        """The first of these fields that holds text."""
        return first_text(self.payload, *names)


def first_text(fields: object, *names: str) -> str:
    values = map(fields.get, names) if isinstance(fields, Mapping) else ()
    text = next((value for value in values if value and isinstance(value, str)), "")
    # JSON can spell half a character, and no store or file name can hold one.
    return text.encode(errors="replace").decode().replace("\0", "")


def read_event(raw: bytes, client: str) -> Event:
    # Windows shells add a byte-order mark to what they pipe, or pipe it as UTF-16.
    text = raw.decode(json.detect_encoding(raw), errors="replace")
    try:
        payload = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        payload = None
    name = first_text(payload, "hook_event_name", "hookEventName")
    if not name:
        raise InvalidInput("The hook's input was not a JSON object with a hook_event_name.")
    # Cursor runs the hooks in Claude Code's settings too, with payloads of its own.
    return Event("cursor" if "cursor_version" in payload else client, name[:_NAME_CHARS], payload)
