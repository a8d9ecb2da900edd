"""`crystal_recent`."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import Field

from carryover.arguments.base import Effects
from carryover.arguments.types import NUMBER, Name
from carryover.compat.crystal.memories import (
    DEFENCE_HEADER,
    CrystalArguments,
    defused,
    line,
    two_blocks,
)
from carryover.entries.context import Context, Work
from carryover.model.ids import id_prefix, short_id
from carryover.model.records import Entry
from carryover.model.replies import Reply, clipped, compact, fitting, instant
from carryover.text.quoting import preview
from carryover.tools import Answer

_Limit = Annotated[int, Field(ge=1, le=100), NUMBER]
_Milliseconds = Annotated[float, Field(ge=0, le=10**13), NUMBER]

# Each message is sent twice, once in each block.
_ROWS_CHARS = 11_000
_CONTENT_CHARS = 2_000
_LINE_CHARS = 200


class RecentArguments(CrystalArguments):
    """Read the latest stored conversation messages, oldest first. Changes nothing. For what was
    learned rather than what was said, use crystal_recall.
    """

    effects = Effects(read_only=True)

    limit: _Limit = Field(20, description="Default 20.")
    channel: Name | None = Field(None, description="Only this channel.")
    session_key: Name | None = Field(None, description="Only this conversation.")
    since_ms: _Milliseconds | None = Field(None, description="Only since this Unix time, in ms.")


def recent(context: Context, given: RecentArguments) -> Answer:
    with context.read() as work:
        where = work.applying._replace(
            kinds=["turn"],
            channel=given.channel or None,
            session=_session(work, given.session_key) if given.session_key else None,
            since=datetime.fromtimestamp(given.since_ms / 1000, UTC) if given.since_ms else None,
        )
        turns = work.tx.entries.find(where, "newest", given.limit)
    room = min(_CONTENT_CHARS, max(_LINE_CHARS, _ROWS_CHARS // (2 * len(turns) + 1)))
    messages = fitting((_message(turn, room) for turn in turns), _ROWS_CHARS)[::-1]
    text = "\n".join(map(_line, messages)) or "No messages are stored."
    reply = {"messages": messages, "query": given.model_dump(by_alias=True, exclude_none=True)}
    reply |= compact(leftOut=len(turns) - len(messages) or None)
    return two_blocks(f"{DEFENCE_HEADER}\n{text}", reply)


def _session(work: Work, key: str) -> str:
    """The id of the session, or for an unknown key an id that no entry has."""
    prefix = id_prefix(key)
    session = work.tx.sessions.with_alias(work.project_id, key) or (
        work.tx.sessions.get(prefix) if prefix else None
    )
    return session.id if session else "unknown"


def _message(turn: Entry, room: int) -> Reply:
    content = clipped(turn.content, room)
    return compact(
        messageId=short_id(turn.id),
        role=turn.by or "user",
        content=defused(content),
        contentChars=len(turn.content) if content != turn.content else None,
        timestamp=turn.at and round(turn.at.timestamp() * 1000),
        channel=turn.channel,
        sessionKey=turn.session and short_id(turn.session),
    )


def _line(message: Reply) -> str:
    stamp = message.get("timestamp")
    time = instant(datetime.fromtimestamp(stamp / 1000, UTC)) if stamp else "undated"
    return f"[{time}] {line(message['role'])}: {line(preview(message['content'], _LINE_CHARS))}"
