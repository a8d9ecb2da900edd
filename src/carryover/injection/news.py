"""The line that tells the user how much was saved without their asking."""

from contextlib import suppress

from carryover.briefing.unseen import count_unseen
from carryover.entries.context import Context
from carryover.system.hook_files import file_name, folder_of, replace
from carryover.text.quoting import counted


def news(context: Context) -> str:
    """Of what was saved since the user was last told in this project. Each thing is news once."""
    with context.read() as work:
        note = folder_of(context.config.home, "told") / file_name(work.project_id or "")
        now, told = work.tx.log.cursor(), 0
        with suppress(OSError, ValueError):
            epoch, number = note.read_text("ascii").split()
            told = int(number) if epoch == now.epoch else 0
        count = 0 if work.place.mode == "off" else count_unseen(work, told)
    if not count:
        return ""
    replace(note, f"{now.epoch} {now.number}")
    return (
        f"Carryover saved {counted(count, 'thing')} since your last session. "
        f"`carryover review` shows {'it' if count == 1 else 'them'}."
    )
