"""Gemini CLI's chat file.

A message is written again, whole, each time that it gains tool calls, their results or a count of
tokens. When the chat is compressed, the part that is kept is written again under new ids.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from carryover.clients.known.gemini import is_from_script
from carryover.conversations.events import (
    Edited,
    Event,
    Listed,
    Prompted,
    Ran,
    Rewound,
    Said,
    Todo,
    tool_events,
)
from carryover.conversations.lines import (
    Record,
    blocks,
    string,
    table,
    table_in,
    tables,
    time_of,
)
from carryover.text.typed import as_typed

_ATTACHED = "--- Content from referenced files ---"
_SUMMARY = "<state_snapshot>"
_AFTER_SUMMARY = "Got it. Thanks for the additional context!"
# What it says in the user's name to make the model go on.
_NUDGE = r"Please continue\.$|System: "
_SHELL_NOTES = r"(?m)^(?:</?untrusted_context>|Output: |Process Group PGID: \d+)\n?"


class Gemini:
    def __init__(self) -> None:
        self._last_message, self._is_copy = "", False
        # The calls of the last message that have been reported.
        self._finished: set[str] = set()

    def events(self, record: Record) -> Iterator[Event]:
        if "$patch" in record or "messages" in table(record.get("$set")):
            self._is_copy = False
        elif prompt := string(record.get("$rewindTo")):
            # A prompt that comes again takes back the first, and then goes itself.
            yield from (Prompted(prompt), Rewound(1))
        elif record.get("type") == "user" and "content" in record:
            yield from self._user(record)
        elif record.get("type") == "gemini":
            yield from self._model(record)

    def _user(self, record: Record) -> Iterator[Event]:
        self._last_message = string(record.get("id"))
        message = _text(record.get("displayContent") or record.get("content"))
        self._is_copy |= _SUMMARY in message and "displayContent" not in record
        text = as_typed(message.partition(_ATTACHED)[0])
        if text and not (self._is_copy or re.match(_NUDGE, text)):
            yield Prompted(self._last_message)
            by: Literal["script", "user"] = "script" if is_from_script(message) else "user"
            yield Said(by, text, time_of(record), reported_by="gemini")

    def _model(self, record: Record) -> Iterator[Event]:
        text, calls = _text(record.get("content")), tables(record.get("toolCalls"))
        # Only what a model has just said names one.
        if "model" not in record and not calls:
            self._is_copy |= text == _AFTER_SUMMARY
            return
        self._is_copy = False
        if (message := string(record.get("id"))) != self._last_message:
            # Reading that begins at a message's calls has passed its words already.
            if text and (self._last_message or not calls):
                yield Said("assistant", text, time_of(record), reported_by="gemini")
            self._last_message, self._finished = message, set()
        for call in calls:
            if call.get("result") and string(call.get("id")) not in self._finished:
                self._finished.add(string(call.get("id")))
                yield from _effects(call, time_of(call))


def _text(content: object) -> str:
    spoken = (part for part in blocks(content) if not part.get("thought"))
    return "".join(string(part.get("text")) for part in spoken)


def _effects(call: Record, at: datetime | None) -> Iterator[Event]:
    name, given = string(call.get("name")), table(call.get("args"))
    responses = (table(part.get("functionResponse")) for part in tables(call.get("result")))
    output = "".join(string(table(one.get("response")).get("output")) for one in responses)
    if call.get("status") != "success":
        return
    if name == "run_shell_command":
        if not (given.get("is_background") or output.startswith("Command was cancelled")):
            failed = bool(re.search(r"(?m)^Exit Code: -?[1-9]", output))
            yield Ran(string(given.get("command")), re.sub(_SHELL_NOTES, "", output), failed)
    elif name in ("write_file", "replace"):
        yield Edited(string(given.get("file_path")))
    elif name == "write_todos":
        todos = tables(given.get("todos"))
        yield Listed(
            tuple(Todo("", string(t.get("description")), string(t.get("status"))) for t in todos)
        )
    elif name == "ask_user":
        answers = table(table_in(output).get("answers"))
        for number, asked in enumerate(tables(given.get("questions"))):
            if answer := string(answers.get(str(number))):
                yield Said("user", answer, at, question=string(asked.get("question")))
    else:
        yield from tool_events(name)
