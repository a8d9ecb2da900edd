"""The lease that lets one run at a time work on a project, and records what that run was shown."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple, TypeVar

from carryover.briefing.atoms import raw
from carryover.briefing.progress import progress_of, project_key
from carryover.briefing.unread import bookmark_of
from carryover.entries.context import Context, Work
from carryover.model.errors import InvalidInput
from carryover.model.filters import EVERY_ENTRY
from carryover.model.ids import new_id, short_id
from carryover.model.replies import Reply, instant
from carryover.store.records.state import Personal

LEASE_TIME = timedelta(minutes=15)
# The holder of a lease taken by separate commands, which can't present a token.
COMMANDS = "commands"

_SECTION = Personal("consolidation leases")
_Handed = TypeVar("_Handed")


class Lease(NamedTuple):
    token: str
    epoch: str
    started: str
    # The log number at which the window of atoms ends, and the latest one when it was cut.
    through: int
    opened: int
    # The window's atoms, and the other entries whose text the run was shown.
    atoms: Sequence[str] = ()
    shown: Sequence[str] = ()
    # `COMMANDS`, a background run's id, or None for an agent's own call.
    holder: str | None = None
    # The turns that it was shown, and the `Bookmark` that counts them as read.
    messages: Sequence[str] = ()
    bookmark: Sequence[Any] | None = None
    # To rule on, each by the ids of its newer and its older entry.
    pairs: Sequence[Sequence[str]] = ()

    @property
    def expires(self) -> datetime:
        return datetime.fromisoformat(self.started) + LEASE_TIME


def take(
    context: Context, project: str | None, read: Callable[[Work, Lease], tuple[_Handed, Lease]]
) -> _Handed | Reply:
    """What `read` hands a run, or a reply that says `busy`. It fills in the lease as it reads.

    Reading holds up no writer, so it is done again if another run has come between.
    """
    while True:
        with context.read(project) as work:
            if other := live_lease(work):
                return _busy(other)
            (epoch, number), stand = work.tx.log.cursor(), _stand(work)
            blank = Lease(short_id(new_id()), epoch, work.now.isoformat(), number, number)
            handed, lease = read(work, blank)
        with context.write(project) as work:
            if not live_lease(work) and _stand(work) == stand:
                lease = lease._replace(epoch=work.tx.log.cursor().epoch)
                work.tx.state.put(_SECTION, project_key(work), lease._asdict())
                return handed


def release(work: Work) -> None:
    work.tx.state.delete(_SECTION, project_key(work))


def lease_of(work: Work) -> Lease | None:
    """The latest lease. One that has expired stays good until another run takes its place."""
    stored = work.tx.state.get(_SECTION, project_key(work))
    return Lease(**stored) if stored and stored["epoch"] == work.tx.log.cursor().epoch else None


def live_lease(work: Work) -> Lease | None:
    """The lease that keeps other runs out, if there is one."""
    lease = lease_of(work)
    # Measured both ways, so that a clock that was set back can't lock a project for long.
    if lease is None or abs(work.now - datetime.fromisoformat(lease.started)) >= LEASE_TIME:
        return None
    return None if _is_spoiled(work, lease) or _was_left(work, lease) else lease


def refuse_if_spoiled(work: Work, lease: Lease) -> None:
    if _is_spoiled(work, lease):
        raise InvalidInput(
            "Something that this run read has been forgotten since, so nothing was written. "
            "Start the run again, and use only what it gives you then."
        )


def _is_spoiled(work: Work, lease: Lease) -> bool:
    """Whether the run read something that has been erased since, and might write it back."""
    read = list({*lease.atoms, *lease.shown, *lease.messages})
    return work.tx.entries.count(EVERY_ENTRY._replace(ids=read)) < len(read)


def _was_left(work: Work, lease: Lease) -> bool:
    """Shown an empty store, tmem's skill stops without unlocking, and returns once it is seeded."""
    if lease.holder != COMMANDS or lease.atoms or lease.shown:
        return False
    atoms = raw(work)
    was_empty = not work.tx.entries.count_up_to(atoms._replace(changed_through=lease.opened), 1)
    return was_empty and bool(work.tx.entries.count_up_to(atoms, 1))


def _stand(work: Work) -> object:
    return progress_of(work)[1:], bookmark_of(work)


def _busy(lease: Lease) -> Reply:
    until = instant(lease.expires)
    return {"busy": True, "message": f"Another run holds this project. Try again by {until}."}
