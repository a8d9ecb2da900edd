"""The errands that hand a conversation to capture, from its transcript or from the payload."""

from pathlib import Path
from typing import TYPE_CHECKING

from carryover.hooks.events import Event, first_text

if TYPE_CHECKING:
    from carryover.conversations.events import Event as Happening
    from carryover.conversations.live import Captured
    from carryover.entries.context import Context
    from carryover.hooks.errands import Errand

_WITH_TRANSCRIPTS = ("claude", "codex")
_GEMINI_EDITORS = ("write_file", "replace")
# The briefing must still fit in the time that is left.
_CATCH_UP_SECONDS = 1.5
# A batch that has begun is finished.
_LAST_BATCH_SECONDS = 1.0


def capture_errands(event: Event) -> list["Errand"]:
    if not event.conversation:
        return []
    if event.moment == "start":
        return [_catch_up]
    if event.client not in _WITH_TRANSCRIPTS:
        return [_capture_payload] if _happenings(event) else []
    is_due = event.moment in ("stop", "compact", "end") and event.transcript
    return [_capture_transcript] if is_due else []


def _catch_up(context: "Context", event: Event, seconds: float) -> str | None:
    from carryover.conversations.live import catch_up

    own = event.client in _WITH_TRANSCRIPTS and event.transcript
    path = _transcript(event) if own else None
    return _summary(catch_up(context, path, seconds=min(seconds, _CATCH_UP_SECONDS)))


def _capture_transcript(context: "Context", event: Event, seconds: float) -> str | None:
    from carryover.conversations.live import capture_transcript

    # After a failure, the "last message" is the client's own notice.
    answer = event.text("last_assistant_message") if event.name == "Stop" else None
    seconds -= _LAST_BATCH_SECONDS
    captured = capture_transcript(context, _transcript(event), seconds=seconds, last_answer=answer)
    return _summary(captured)


def _capture_payload(context: "Context", event: Event, seconds: float) -> str | None:
    from carryover.conversations.live import capture_events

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
