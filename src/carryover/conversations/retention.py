"""How long turns are kept. It counts from the day that they were stored, however old they are."""

from datetime import date

from carryover.entries.context import Work
from carryover.model.filters import EVERY_ENTRY
from carryover.store.records.access import EVERYWHERE
from carryover.store.records.state import Personal
from carryover.store.transaction import Transaction
from carryover.system.config import EVERYONES_DAYS, Config

# The format that past conversations are imported as.
HISTORY = "client-history"

# For each day of capture, how far the log had got.
_DAYS, _OWN_DAYS = "capture-days", Personal("capture-own-days")
# Few enough for a hook's time. The next capture goes on.
_ERASED_AT_ONCE = 300


def days_kept(config: Config) -> int:
    return config.number("keep_turns_days")


def expire_turns(work: Work) -> None:
    """What was made from a turn stays, and so does a turn that the user has pinned."""
    tx, config = work.tx.seen_from(EVERYWHERE), work.context.config
    everyones = config.values.get(EVERYONES_DAYS, days_kept(config))
    _expire(tx.for_person(None), _DAYS, work.now.date(), everyones)
    if days_kept(config) < everyones:
        _expire(tx, _OWN_DAYS, work.now.date(), days_kept(config))


def _expire(tx: Transaction, days: str, today: date, kept: int) -> None:
    marks = tx.state.latest(days) | {today.isoformat(): tx.log.cursor().number}
    tx.state.put(days, today.isoformat(), marks[today.isoformat()])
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
        tx.state.delete(days, day)
