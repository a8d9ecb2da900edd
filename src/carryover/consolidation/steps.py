"""The writes of a run that is made of separate commands, which carry no token between them."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from carryover.consolidation.journal import Journal
from carryover.consolidation.leases import (
    COMMANDS,
    Lease,
    lease_of,
    live_lease,
    refuse_if_spoiled,
)
from carryover.entries.context import Context, Work
from carryover.model.errors import InvalidInput
from carryover.model.ids import new_id
from carryover.model.replies import instant

# After this long, a command is no step of the run that took the lease.
_ABANDONED = timedelta(days=1)


@contextmanager
def step(context: Context, project: str | None = None) -> Iterator[Journal]:
    """One write. Within a run it joins that run's journal; outside any, it is a run of its own."""
    with context.write(project) as work:
        lease = lease_of_commands(work)
        if lease:
            refuse_if_spoiled(work, lease)
        elif other := live_lease(work):
            raise InvalidInput(
                f"Another run holds this project until {instant(other.expires)}, so nothing was "
                "written. Wait for it, or end it with `carryover tmem unlock`."
            )
        journal = Journal.resume(work, lease.token if lease else new_id())
        yield journal
        if journal.has_changes():
            journal.keep()
    context.catch_up()


def lease_of_commands(work: Work) -> Lease | None:
    lease = lease_of(work)
    is_own = lease and lease.holder == COMMANDS and work.now - lease.expires < _ABANDONED
    return lease if is_own else None
