"""A run made of separate commands, which carry no token from one to the next.

Each write commits alone, and only `mark_done` moves the watermark.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import takewhile

from carryover.arguments.consolidate import SceneArguments
from carryover.briefing.atoms import updated_since
from carryover.briefing.progress import count_waiting, waiting
from carryover.consolidation.begin import Reading, open_run
from carryover.consolidation.commit import (
    check_budget,
    finish,
    refuse_if_spoiled,
    rewrite_scenes,
)
from carryover.consolidation.journal import Journal
from carryover.consolidation.leases import COMMANDS, Lease, lease_of, live_lease, release
from carryover.consolidation.rewriting import Rewriter
from carryover.consolidation.tracing import Tracer
from carryover.entries.context import Context, Work
from carryover.model.errors import InvalidInput
from carryover.model.filters import EVERY_ENTRY
from carryover.model.ids import new_id
from carryover.model.records import Entry
from carryover.model.replies import Reply, instant
from carryover.text.scrubbing import Scrubber
from carryover.text.tiers import Charter

# After this long, a command is no step of the run that took the lease.
_ABANDONED = timedelta(days=1)
_WINDOW_CHARS = 500_000

# Gives the reply for a window and the number of atoms left over, and what else that reply shows.
Describe = Callable[[Work, list[Entry], int], tuple[Reply, Sequence[Entry]]]


def cut_window(context: Context, limit: int, since: datetime | None, describe: Describe) -> Reply:
    """Take the lease, or say `busy`. With `since`, what is passed over earns no credit."""

    def read(work: Work) -> Reading:
        due = waiting(work, limit)
        atoms = _fitting(updated_since(work, since, limit) if since else [a for _, a in due])
        ids = {atom.id: None for atom in atoms}
        covered = list(takewhile(lambda row: row[1].id in ids, due))
        remaining = count_waiting(work) - len(covered)
        through = covered[-1][0] if covered else 0
        reply, shown = describe(work, atoms, remaining)
        read = [*ids, *(entry.id for entry in shown)]
        return Reading(reply, [a.id for _, a in covered], read, through if remaining else None)

    return open_run(context, None, COMMANDS, read)[1]


def write_scenes(context: Context, scenes: Sequence[SceneArguments]) -> Reply:
    with step(context) as journal:
        rewriter = _rewriter(journal)
        return {"scenes": rewrite_scenes(rewriter, scenes), **rewriter.notes()}


def write_rules(context: Context, charter: Charter, markdown: str, *, force: bool) -> Reply:
    """`force` lifts the budgets. It never lets a credential be stored."""
    if not force:
        check_budget(markdown)
        scrubber = Scrubber()
        if charter == "persona" and scrubber.text(markdown) and scrubber.kinds:
            raise InvalidInput(
                f"It holds a credential ({', '.join(scrubber.kinds)}), and every project reads "
                "the persona. Take it out, or pass --force to store the text with it redacted."
            )
    with step(context) as journal:
        rewriter = _rewriter(journal)
        return {"rules": rewriter.rules(charter, markdown), **rewriter.notes()}


def mark_done(context: Context) -> tuple[int, int] | None:
    """How many atoms were credited and how many remain. None if commands have cut no window."""
    with context.write() as work:
        lease = _own_lease(work)
        if lease is None:
            return None
        refuse_if_spoiled(work, lease)
        finish(Journal.resume(work, lease.token), lease)
        return len(lease.atoms), count_waiting(work)


def unlock(context: Context) -> bool:
    """End whichever run holds the project, crediting nothing. False if there was none."""
    with context.write(even_if_off=True) as work:
        held = live_lease(work) is not None
        release(work)
        return held


@contextmanager
def step(context: Context, project: str | None = None) -> Iterator[Journal]:
    """One write. Within a run it joins that run's journal; outside any, it is a run of its own."""
    with context.write(project) as work:
        lease = _own_lease(work)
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


def _own_lease(work: Work) -> Lease | None:
    lease = lease_of(work)
    is_own = lease and lease.holder == COMMANDS and work.now - lease.expires < _ABANDONED
    return lease if is_own else None


def _rewriter(journal: Journal) -> Rewriter:
    """A write replaces the whole text, except what others have added since the run began."""
    work, lease = journal.work, _own_lease(journal.work)
    if lease is None:
        return Rewriter(journal, Tracer(work), lambda entry: True)
    before = EVERY_ENTRY._replace(changed_through=lease.opened)

    def may_drop(entry: Entry) -> bool:
        return entry.id in journal.spans() or bool(
            work.tx.entries.count(before._replace(ids=[entry.id]))
        )

    return Rewriter(journal, Tracer(work, lease.shown), may_drop)


def _fitting(atoms: list[Entry]) -> list[Entry]:
    room = _WINDOW_CHARS
    for index, atom in enumerate(atoms):
        room -= len(atom.content)
        if room < 0:
            return atoms[: index or 1]
    return atoms
