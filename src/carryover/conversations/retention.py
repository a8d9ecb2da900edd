"""How long turns are kept. It counts from the day that they were stored, however old they are."""

from datetime import date

from carryover.entries.context import Work
from carryover.model.filters import EVERY_ENTRY
from carryover.store.records.access import EVERYWHERE
from carryover.system.config import Config

# The format that past conversations are imported as.
HISTORY = "client-history"

# For each day of capture, how far the log had got.
_DAYS = "capture-days"
# Few enough for a hook's time. The next capture goes on.
_ERASED_AT_ONCE = 300


def days_kept(config: Config) -> int:
    return config.number("keep_turns_days")


def expire_turns(work: Work) -> None:
    """What was made from a turn stays, and so does a turn that the user has pinned."""
    tx, today, kept = work.tx.seen_from(EVERYWHERE), work.now.date(), days_kept(work.context.config)
    marks = tx.state.latest(_DAYS) | {today.isoformat(): tx.log.cursor().number}
    tx.state.put(_DAYS, today.isoformat(), marks[today.isoformat()])
    due = [day for day in marks if not kept or (today - date.fromisoformat(day)).days > kept]
    if not due:
        return
    from carryover.entries.erase import discard

    expired = EVERY_ENTRY._replace(
        kinds=["turn"],
        origins=["captured", f"import:{HISTORY}"],
        pinned=False,
        changed_through=max(marks[day] for day in due),
    )
    turns = tx.entries.numbered(expired, _ERASED_AT_ONCE)
    discard(tx, [turn.id for _, turn in turns])
    for day in due if len(turns) < _ERASED_AT_ONCE else ():
        tx.state.delete(_DAYS, day)
