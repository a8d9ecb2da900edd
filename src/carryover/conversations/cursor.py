"""Cursor's transcript. It has no results of tools, and only a prompt has a time, to the minute."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from carryover.conversations.events import (
    Edited,
    Event,
    Listed,
    Prompted,
    Ran,
    Said,
    Todo,
    tool_events,
)
from carryover.conversations.lines import Record, blocks, string, table, tables, text_of
from carryover.text.patches import patched_files
from carryover.text.typed import as_typed

_EDITORS = ("Write", "StrReplace", "Delete", "EditNotebook")
# It stands where the model's thinking was.
_THINKING = "[REDACTED]"
# As in "Tuesday, Jul 21, 2026, 1:11 PM (UTC+5:30)".
_TIME = r"<timestamp>\w+, (\w{3})\w* (\d+, \d+, \d+:\d+\s[AP]M) \(UTC(?:([+-])(\d+)(?::(\d+))?)?\)"
_STEP = timedelta(milliseconds=1)


class Cursor:
    def __init__(self, started: datetime | None) -> None:
        """Earlier versions give no times, so there all is dated from the session's start."""
        self._started = started
        self._at: datetime | None = None

    def events(self, record: Record) -> Iterator[Event]:
        content = table(record.get("message")).get("content")
        if record.get("role") == "user":
            yield from self._user(text_of(content))
        elif record.get("role") == "assistant":
            if text := text_of(content).strip().removesuffix(_THINKING).strip():
                yield Said("assistant", text, self._next_time(None), reported_by="cursor")
            for call in (block for block in blocks(content) if block.get("type") == "tool_use"):
                yield from _effects(string(call.get("name")), call.get("input"))

    def _user(self, message: str) -> Iterator[Event]:
        """Attached files, rules and the time are outside the tags."""
        before, opening, rest = message.partition("<user_query>")
        typed = (rest.rpartition("</user_query>")[0] or rest) if opening else message
        if text := as_typed(typed):
            stated = _time_in(before) or (None if self._at else self._started)
            yield Prompted()
            yield Said("user", text, self._next_time(stated), reported_by="cursor")

    def _next_time(self, stated: datetime | None) -> datetime | None:
        """Each is later than the last, so that the turns keep their order."""
        self._at = max(filter(None, (stated, self._at and self._at + _STEP)), default=None)
        return self._at


def _time_in(text: str) -> datetime | None:
    if found := re.search(_TIME, text):
        month, rest, sign, hours, minutes = found.groups("0")
        with suppress(ValueError, OverflowError):
            local = datetime.strptime(f"{month} {rest} +0000", "%b %d, %Y, %I:%M %p %z")
            offset = timedelta(hours=int(hours), minutes=int(minutes))
            return (local + offset if sign == "-" else local - offset).astimezone(UTC)
    return None


def _effects(tool: str, arguments: object) -> Iterator[Event]:
    given = table(arguments)
    if tool in _EDITORS:
        yield Edited(string(given.get("path") or given.get("target_notebook")))
    elif tool == "ApplyPatch":
        yield from map(Edited, patched_files(string(given.get("patch") or arguments)))
    elif tool == "TodoWrite":
        todos = (
            Todo(string(todo.get("id")), string(todo.get("content")), string(todo.get("status")))
            for todo in tables(given.get("todos"))
        )
        yield Listed(tuple(todos), is_whole=not given.get("merge"))
    elif tool == "Shell":
        yield Ran(string(given.get("command")), "", failed=False)
    else:
        yield from tool_events(f"{string(given.get('server'))} {given.get('toolName') or tool}")
