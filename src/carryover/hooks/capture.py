"""The step that hands a conversation to capture, from its transcript or from the payload."""

from pathlib import Path
from typing import TYPE_CHECKING

from carryover.hooks.events import Event, first_text
from carryover.hooks.hook import Hook

if TYPE_CHECKING:
    from carryover.conversations.capture import Captured
    from carryover.conversations.events import Event as Happening
    from carryover.entries.context import Context

_GEMINI_EDITORS = ("write_file", "replace")
# The briefing must still fit in the time that is left.
_CATCH_UP_SECONDS = 1.5
# Kept back for the steps that follow.
_SPARE_SECONDS = 0.75
# A batch that has begun is finished.
_LAST_BATCH_SECONDS = 1.0


def capture(hook: Hook) -> None:
    event, seconds = hook.event, hook.seconds_left() - _SPARE_SECONDS
    if event.moment == "start":
        summary = _catch_up(hook.context, event, seconds)
    elif event.has_transcripts:
        summary = _capture_transcript(hook.context, event, seconds) if event.transcript else None
    else:
        summary = _capture_payload(hook.context, event) if _happenings(event) else None
    if summary:
        hook.note("captured", summary)


def _catch_up(context: "Context", event: Event, seconds: float) -> str | None:
    from carryover.conversations.capture import catch_up

    own = event.has_transcripts and event.transcript
    path = _transcript(event) if own else None
    return _summary(catch_up(context, path, seconds=min(seconds, _CATCH_UP_SECONDS)))


def _capture_transcript(context: "Context", event: Event, seconds: float) -> str | None:
    from carryover.conversations.capture import capture_transcript

    # After a failure, the "last message" is the client's own notice.
    answer = event.text("last_assistant_message") if event.name == "Stop" else None
    seconds -= _LAST_BATCH_SECONDS
    captured = capture_transcript(context, _transcript(event), seconds=seconds, last_answer=answer)
    return _summary(captured)


def _capture_payload(context: "Context", event: Event) -> str | None:
    from carryover.conversations.capture import capture_events

    return _summary(capture_events(context, _happenings(event)))


def _happenings(event: Event) -> list["Happening"]:
    from carryover.conversations.events import Edited, Ran, Said
    from carryover.hooks.commands import command_of

    prompt, answer = event.text("prompt"), event.text("prompt_response", "text")
    # Gemini repeats the prompt with the answer, where saving it keeps nobody waiting.
    if event.moment == "stop" or (event.moment == "prompt" and event.client != "gemini"):
        return [said for said in (Said("user", prompt), Said("assistant", answer)) if said.text]
    if event.name == "afterFileEdit":
        return [Edited(event.text("file_path"))]
    if event.text("tool_name") in _GEMINI_EDITORS:
        reply = event.payload.get("tool_response")
        failed = isinstance(reply, dict) and reply.get("error")
        return [] if failed else [Edited(first_text(event.payload.get("tool_input"), "file_path"))]
    # Cursor reports only the commands that fail, so one could never be seen to pass.
    command = command_of(event) if event.client == "gemini" else None
    return [Ran(*command)] if command else []


def _transcript(event: Event) -> Path:
    return Path(event.folder, Path(event.transcript).expanduser())


def _summary(captured: "Captured") -> str | None:
    counts = {"turns": captured.turns, "entries": captured.entries}
    counts["unreadable lines skipped"] = captured.skipped
    parts = [f"{count:,} {name}" for name, count in counts.items() if count]
    return ", ".join([*parts, *["more to read"] * (not captured.finished)]) or None
