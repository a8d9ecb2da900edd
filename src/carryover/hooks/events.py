"""Each client's hook payload, read as one kind of record, and the output that it accepts."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from carryover.clients.catalog import as_sent, client_named
from carryover.clients.client import Client
from carryover.conversations.lines import opening_of
from carryover.hooks.actions import Action
from carryover.model.errors import InvalidInput

if TYPE_CHECKING:
    from carryover.clients.client import Moment

_NAME_CHARS = 200


class Event(NamedTuple):
    client: str
    # As the client spelled it.
    name: str
    # With the fields named as `Client.read` names them.
    payload: Mapping[str, Any]

    @property
    def sender(self) -> Client:
        return client_named(self.client)

    @property
    def moment(self) -> "Moment":
        return self.sender.on(self.name).moment

    @property
    def conversation(self) -> str:
        """The alias of its session. Empty if the client gave it no id."""
        session = self.text("session_id", "sessionId")
        return session and f"{self.client}:{session[:_NAME_CHARS]}"

    @property
    def agent(self) -> str:
        """The subagent that it is about, whose context is not the session's."""
        return self.text("agent_id", "agentId")[:_NAME_CHARS]

    @property
    def folder(self) -> str:
        return os.path.abspath(self.text("cwd"))

    @property
    def action(self) -> Action:
        return Action(self.sender, dict(self.payload))

    @property
    def transcript_file(self) -> Path | None:
        """If its client's can be read."""
        name = self.has_transcripts and self.text("transcript_path")
        return Path(self.folder, os.path.expanduser(name)) if name else None

    @property
    def has_transcripts(self) -> bool:
        """Whether its session's transcript can be read. Others are captured from their events."""
        if self.sender.may_lack_transcript:
            return self.text("transcript_path").endswith(".jsonl")
        return bool(self.sender.transcripts)

    @property
    def is_scripted(self) -> bool:
        if self.sender.is_scripted(self.payload):
            return True
        return bool(self.transcript_file and opening_of(self.transcript_file).is_script)

    @property
    def can_inject(self) -> bool:
        return self.sender.on(self.name).injects

    @property
    def can_tell_the_user(self) -> bool:
        return self.sender.shows_messages and not self.is_scripted

    def output(self, context: str, message: str = "") -> dict[str, Any]:
        """In this client's shape, with a message for the user."""
        shown = {"systemMessage": message} if message else {}
        return self.sender.context(self.name, context) | shown if context else shown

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
    if isinstance(payload, dict):
        sender, payload = as_sent(client, payload)
        if name := first_text(payload, "hook_event_name"):
            return Event(sender.name, name[:_NAME_CHARS], payload)
    raise InvalidInput("The hook's input was not a JSON object with a hook_event_name.")
