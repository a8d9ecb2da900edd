"""What every hook knows of its session from the transcript: where it began, and if it is off."""

import os
from pathlib import Path

from carryover.conversations.lines import opening_of
from carryover.conversations.off_notes import note_off, note_on
from carryover.hooks.events import Event


def keep_out(home: Path, event: Event) -> None:
    """For a hook that may not capture. What its session has said must not be captured later."""
    if transcript := event.transcript_file:
        note_off(home, transcript, is_over=event.moment in ("stop", "end"))
    elif (database := event.sender.database) and event.conversation:
        # It has no place that a note could mark, so none of it is ever imported.
        note_off(home, database / event.conversation.partition(":")[2], is_over=False)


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
