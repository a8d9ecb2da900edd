"""The step that hands a conversation to capture, from its transcript or from the payload."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from carryover.conversations.events import Edited, Listed, Ran, Said, Todo, is_answer, tool_events
from carryover.conversations.lines import table, tables
from carryover.hooks.commands import command_of
from carryover.hooks.events import Event, first_text
from carryover.hooks.hook import Hook
from carryover.text.typed import as_typed

if TYPE_CHECKING:
    from carryover.conversations.capture import Captured
    from carryover.conversations.events import Event as Happening

# The briefing must still fit in the time that is left.
_CATCH_UP_SECONDS = 1.5
# Kept back for the steps that follow.
_SPARE_SECONDS = 0.75
# A batch that has begun is finished.
_LAST_BATCH_SECONDS = 1.0
# For a client that is late with its transcript. Past that, the next session catches up.
_WAITS, _WAIT_SECONDS = 40, 0.025


def capture(hook: Hook, *, of_others: bool = False) -> None:
    is_catching_up = of_others or hook.event.moment == "start"
    if captured := _caught_up(hook) if is_catching_up else _captured(hook):
        counts = ((captured.turns, "turn", "turns"), (captured.entries, "entry", "entries"))
        parts = [f"{count:,} {one if count == 1 else more}" for count, one, more in counts if count]
        if summary := ", ".join([*parts, *["more to read"] * (not captured.finished)]):
            hook.note("captured", summary)


def _caught_up(hook: Hook) -> "Captured":
    from carryover.conversations.capture import catch_up

    seconds = min(hook.seconds_left() - _SPARE_SECONDS, _CATCH_UP_SECONDS)
    return catch_up(hook.context, hook.event.transcript_file, seconds=seconds)


def _captured(hook: Hook) -> "Captured | None":
    event, path = hook.event, hook.event.transcript_file
    prompt, happened = (None, []) if event.has_transcripts else (_prompt(event), _happened(event))
    last = event.sender.turn_ends_at
    ends_turn = event.name == last if last else any(map(is_answer, happened))
    if not (path or prompt or happened or (ends_turn and not event.has_transcripts)):
        return None
    from carryover.conversations.capture import Reported, capture_events, capture_transcript

    if path is None:
        return capture_events(hook.context, Reported(prompt, happened, ends_turn))
    if event.moment in ("stop", "end"):
        _wait_for_turn(event, path)
    # After a failure, the "last message" is the client's own notice. And one that comes before its
    # prompt is written may repeat private words.
    is_usable = event.name != "StopFailure" and not event.sender.writes_late
    answer = event.text("last_assistant_message") if is_usable else ""
    seconds = hook.seconds_left() - _SPARE_SECONDS - _LAST_BATCH_SECONDS
    return capture_transcript(hook.context, path, seconds=seconds, last_answer=answer)


def _wait_for_turn(event: Event, transcript: Path) -> None:
    for _ in range(_WAITS):
        if event.sender.has_written_turn(transcript):
            return
        time.sleep(_WAIT_SECONDS)


def _prompt(event: Event) -> Said | None:
    """A subagent's prompt is another agent's."""
    text = as_typed(event.text("prompt")) if event.moment in ("prompt", "stop") else ""
    if not text or event.agent:
        return None
    return Said("script" if event.is_scripted else "user", text)


def _happened(event: Event) -> list["Happening"]:
    tool, given = event.text("tool_name"), table(event.payload.get("tool_input"))
    if event.moment == "stop":
        answer = event.text("last_assistant_message")
        return [Said("assistant", answer)] if answer and not event.agent else []
    if choices := table(event.payload.get("choices")):
        return [Said("user", first_text(choices, asked), question=asked) for asked in choices]
    if event.sender.edits(tool):
        failed = event.text("error") or table(event.payload.get("tool_response")).get("error")
        return [] if failed else list(map(Edited, event.action.edited))
    if tool.lower() in event.sender.planners:
        todos = (
            Todo("", first_text(todo, "content", "description"), first_text(todo, "status"))
            for todo in tables(given.get("todos"))
        )
        return [Listed(tuple(todos))]
    command = command_of(event) if event.sender.reports_success else None
    return [Ran(*command)] if command else tool_events(tool)
