"""The line that tells the user how much was saved without their asking."""

from contextlib import suppress

from carryover.briefing.unseen import count_unseen
from carryover.entries.context import Context
from carryover.remote.served import served
from carryover.system.hook_files import file_name, folder_of, newest_first, replace
from carryover.text.quoting import counted


def news(context: Context) -> str:
    """Of what was saved since the user was last told in this project. Each thing is news once."""
    notes, told = folder_of(context.config.home, "told"), {}
    for _, note in newest_first(notes):
        with suppress(OSError, ValueError):
            epoch, number = note.read_text("ascii").split()
            told[note.name] = epoch, int(number)
    project, now, count = _unseen(context, told)
    if not count:
        return ""
    replace(notes / file_name(project), now)
    return (
        f"Carryover saved {counted(count, 'thing')} since your last session. "
        f"`carryover review` shows {'it' if count == 1 else 'them'}."
    )


@served()
def _unseen(context: Context, told: dict[str, tuple[str, int]]) -> tuple[str, str, int]:
    """The project, where the log stands, and the count."""
    with context.read() as work:
        project, now = work.project_id or "", work.tx.log.cursor()
        epoch, number = told.get(file_name(project), ("", 0))
        since = number if epoch == now.epoch else 0
        count = 0 if work.place.mode == "off" else count_unseen(work, since)
        return project, f"{now.epoch} {now.number}", count
