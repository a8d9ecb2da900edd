"""The past sessions in OpenCode's database. Those that are going on are captured from events."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from carryover.clients.known.opencode import choices, unquoted
from carryover.conversations.events import (
    Edited,
    Event,
    Listed,
    Muted,
    Prompted,
    Ran,
    Said,
    Todo,
    tool_events,
)
from carryover.conversations.lines import Record, string, table, table_in, tables
from carryover.text.patches import patched_files
from carryover.text.typed import as_typed

# A session with a parent is a subagent's.
_SESSIONS = """
SELECT id, directory, time_updated, (SELECT count(*) FROM part WHERE session_id = session.id)
FROM session WHERE parent_id IS NULL
"""
# `opencode run` forbids its agent to ask questions.
_SESSION = """
SELECT time_created, json_extract(revert, '$.messageID'), EXISTS (
    SELECT 1 FROM json_each(permission)
    WHERE json_extract(value, '$.permission') = 'question'
    AND json_extract(value, '$.action') = 'deny'
) FROM session WHERE id = ?
"""
_PARTS = """
SELECT message.id, message.data, part.data FROM message JOIN part ON part.message_id = message.id
WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id
"""
_END_OF_TIME = 1 << 47


class Session(NamedTuple):
    id: str
    folder: str
    # In milliseconds since 1970.
    updated: int
    parts: int


def sessions_in(database: Path) -> list[Session]:
    return [Session(*row) for row in _rows(database, _SESSIONS)]


def events_in(database: Path, session: str) -> Iterator[tuple[datetime, list[Event]]]:
    """Those of each part of each message, with the message's time."""
    for began, undone, is_script in _rows(database, _SESSION, session):
        prompted = ""
        for name, *texts in _rows(database, _PARTS, session):
            message, part = map(table_in, texts)
            created = table(message.get("time")).get("created")
            if name == undone:
                return
            if not isinstance(created, int) or not 0 < created < _END_OF_TIME:
                continue
            at = datetime.fromtimestamp(created / 1000, UTC)
            if created < began:
                # A fork begins with a copy of another session, whose private words stay private.
                if message.get("role") == "user":
                    yield at, [Muted(), Said("user", as_typed(_text(part)), at)]
            elif message.get("role") != "user":
                yield at, list(_answered(message, part, at))
            elif text := as_typed(_text(part)):
                said = Said("script", unquoted(text), at) if is_script else Said("user", text, at)
                yield at, [said] if name == prompted else [Prompted(), said]
                prompted = name


def _rows(database: Path, sql: str, *given: str) -> Iterator[Any]:
    """Raises OSError, as a transcript that can't be read does."""
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
            yield from connection.execute(sql, given)
    except sqlite3.Error as error:
        raise OSError(0, f"OpenCode's database can't be read: {error}") from error


def _text(part: Record) -> str:
    """Empty for what OpenCode or a plugin added."""
    is_spoken = part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored"))
    return string(part.get("text")) if is_spoken else ""


def _answered(message: Record, part: Record, at: datetime) -> Iterator[Event]:
    if (text := _text(part)) and not message.get("summary"):
        yield Said("assistant", text, at)
    tool, state = string(part.get("tool")), table(part.get("state"))
    given, details = table(state.get("input")), table(state.get("metadata"))
    if state.get("status") != "completed":
        return
    if tool == "bash" and isinstance(code := details.get("exit"), int):
        yield Ran(string(given.get("command")), string(state.get("output")), code != 0)
    elif tool in ("edit", "write", "multiedit"):
        yield Edited(string(given.get("filePath")))
    elif tool == "apply_patch":
        yield from map(Edited, patched_files(string(given.get("patchText"))))
    elif tool == "question":
        for question, answer in choices(given, details):
            yield Said("user", answer, at, question=question)
    elif tool == "todowrite":
        todos = tables(given.get("todos"))
        yield Listed(
            tuple(Todo("", string(t.get("content")), string(t.get("status"))) for t in todos)
        )
    else:
        yield from tool_events(tool)
