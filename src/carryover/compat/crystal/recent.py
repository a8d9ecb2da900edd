"""`crystal_recent`."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

from pydantic import Field

from carryover.arguments.base import Effects
from carryover.arguments.types import NUMBER, Choice, Name, When, moment
from carryover.compat.crystal.memories import (
    DEFENCE_HEADER,
    CrystalArguments,
    defused,
    line,
    two_blocks,
)
from carryover.memory import Memory
from carryover.model.ids import short_id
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
    from_ms: _Milliseconds | None = Field(None, description="The same as sinceMs.")
    to_ms: _Milliseconds | None = Field(None, description="Only until this Unix time, in ms.")
    start_date: When | None = Field(None, description="Only since this day or time.")
    end_date: When | None = Field(None, description="Only until this day or time.")
    order: Choice[Literal["chronological", "newest"]] | None = None


def recent(memory: Memory, given: RecentArguments) -> Answer:
    records, now = memory.records, memory.now()
    session = records.session(given.session_key) if given.session_key else None
    since = _time(given.from_ms or given.since_ms) or moment("startDate", given.start_date, now)
    until = _time(given.to_ms) or moment("endDate", given.end_date, now, end_of_day=True)
    where = records.caller().applying._replace(
        kinds=[] if given.session_key and not session else ["turn"],
        channel=given.channel or None,
        session=session.id if session else None,
        since=since,
        before=until and until + timedelta(milliseconds=1),
    )
    turns = [row.entry for row in records.listed(where, "newest", given.limit)]
    room = min(_CONTENT_CHARS, max(_LINE_CHARS, _ROWS_CHARS // (2 * len(turns) + 1)))
    messages = fitting((_message(turn, room) for turn in turns), _ROWS_CHARS)
    messages = messages if given.order == "newest" else messages[::-1]
    text = "\n".join(map(_line, messages)) or "No messages are stored."
    reply = {"messages": messages, "query": given.model_dump(by_alias=True, exclude_none=True)}
    reply |= compact(leftOut=len(turns) - len(messages) or None)
    return two_blocks(f"{DEFENCE_HEADER}\n{text}", reply)


def _time(milliseconds: float | None) -> datetime | None:
    return None if milliseconds is None else datetime.fromtimestamp(milliseconds / 1000, UTC)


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
    time = instant(_time(message.get("timestamp"))) or "undated"
    return f"[{time}] {line(message['role'])}: {line(preview(message['content'], _LINE_CHARS))}"
