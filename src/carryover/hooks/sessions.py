"""What every hook knows of its session: where it began, and what must be kept out of it."""

import os
from contextlib import suppress
from pathlib import Path

from carryover.conversations.lines import opening_of, string
from carryover.conversations.off_notes import drop_idle_notes, note_off, note_on
from carryover.hooks.events import Event


def keep_notes(home: Path, event: Event) -> None:
    """Whether or not the hook goes on to capture, and before anything that may fail."""
    if event.moment == "start" and event.sender.transcripts:
        # Another session may be doing the same.
        with suppress(OSError):
            drop_idle_notes(home, event.sender.folder, event.sender.transcripts)
    if event.moment not in ("start", "prompt") or event.has_transcripts or event.agent:
        return
    from carryover.conversations.private_notes import note_private
    from carryover.text.typed import as_typed

    earlier = event.payload.get("earlier_prompts")
    prompts = [event.text("prompt"), *map(string, earlier if isinstance(earlier, list) else ())]
    if event.conversation:
        note_private(home, event.conversation, map(as_typed, prompts))


def keep_out(home: Path, event: Event) -> None:
    """For a hook that may not capture. What its session has said must not be captured later.

    Unless all of it is surely written, the note stays open until a hook finds memory on again.
    """
    client, session = event.sender, event.conversation.partition(":")[2]
    if transcript := event.transcript_file:
        is_over = event.moment == "stop" and not client.writes_late and transcript.is_file()
        note_off(home, transcript, is_over=is_over)
    elif session and client.database:
        # It has no place that a note could mark, so none of it is ever imported.
        note_off(home, client.database / session, is_over=False)
    elif session and client.writes_late:
        # A transcript that is still to come will be named for its session.
        note_off(home, client.folder / f"{session}.jsonl", is_over=False)


def let_in(home: Path, event: Event) -> None:
    """What its session says from here on may be captured, though memory was off before."""
    if transcript := event.transcript_file:
        note_on(home, transcript)


def where_it_started(event: Event) -> Event:
    """A client's folder follows the agent's `cd`, even into another repository."""
    start = event.transcript_file and opening_of(event.transcript_file).folder
    if not start or start == event.folder or not os.path.isdir(start):
        return event
    # Then it has moved only because the user resumed the session elsewhere.
    if not (event.sender.follows_cd or Path(event.folder).is_relative_to(start)):
        return event
    from carryover.git.checkout import find_checkout

    there, here = find_checkout(Path(start)), find_checkout(Path(event.folder))
    # A worktree is the same project, and has the branch that the work is on.
    if there and here and there.repository == here.repository:
        return event
    moved = {"cwd": start, "call_cwd": event.folder, "transcript_path": str(event.transcript_file)}
    return event._replace(payload={**event.payload, **moved})
