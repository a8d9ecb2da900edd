"""The record of background runs, from which the daily caps and the rests are counted."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Literal, NamedTuple

from carryover.consolidation.leases import LEASE_TIME, Lease
from carryover.entries.context import Context, Work
from carryover.model.errors import CarryoverError
from carryover.model.ids import new_id
from carryover.model.limits import REPLY_CHARS
from carryover.remote.served import served
from carryover.store.records.state import Personal

Outcome = Literal[
    "running", "changed", "no-op", "skipped", "failed", "retried", "limited", "killed"
]

DAY = timedelta(days=1)
_SECTION = Personal("consolidation runs")
# The refused commits of runs that an agent made in a session, which have no record of their own.
_REFUSED = Personal("consolidation refusals")
_KEPT_FOR = timedelta(days=7)
_FIRST_REST = timedelta(hours=1)
_DOUBLINGS = 4


class Run(NamedTuple):
    """One start of an agent, for one window of one project."""

    id: str
    project: str | None
    agent: str
    started: str
    outcome: Outcome = "running"
    # In our own words only. An agent's output may quote memories, which `forget` couldn't reach.
    detail: str = ""
    # Whose conversations it may read. A run with none reads atoms.
    clients: Sequence[str | None] = ()
    # The characters that it may be handed, and that it was.
    room: int = REPLY_CHARS
    chars: int = 0
    # Its commits that were refused, and its memories that were left out.
    malformed: int = 0

    def age(self, now: datetime) -> timedelta:
        return now - datetime.fromisoformat(self.started)


def all_runs(work: Work) -> list[Run]:
    """The newest first. One that never reported back was killed."""
    runs = (Run(**stored) for stored in work.tx.state.latest(_SECTION).values())
    return [
        run._replace(outcome="killed")
        if run.outcome == "running" and run.age(work.now) > LEASE_TIME
        else run
        for run in sorted(runs, key=lambda run: run.age(work.now))
    ]


def find_run(work: Work, run_id: str) -> Run | None:
    stored = work.tx.state.get(_SECTION, run_id)
    return Run(**stored) if stored else None


def save_run(work: Work, run: Run) -> None:
    work.tx.state.expire(_SECTION, work.now - _KEPT_FOR)
    work.tx.state.put(_SECTION, run.id, run._asdict())


def note_commit(work: Work, lease: Lease, changed: bool, left_out: int) -> None:
    """A run's outcome is what it committed, whatever its agent goes on to say."""
    if lease.holder and (run := find_run(work, lease.holder)):
        read = f"{len(lease.messages)} messages" if run.clients else f"{len(lease.atoms)} atoms"
        outcome: Outcome = "changed" if changed else "no-op"
        run = run._replace(malformed=run.malformed + left_out)
        save_run(work, run._replace(outcome=outcome, detail=f"{read} read"))


def note_refusal(context: Context) -> None:
    # The agent must hear why its commit was refused, not why that couldn't be counted.
    with suppress(CarryoverError):
        _note_refusal(context)


@served(repeatable=False)
def _note_refusal(context: Context) -> None:
    with context.write_everywhere() as work:
        work.tx.state.expire(_REFUSED, work.now - _KEPT_FOR)
        work.tx.state.put(_REFUSED, new_id(), work.now.isoformat())


def count_malformed(work: Work) -> int:
    """Of every run in the last week, in the background or not."""
    refused = map(datetime.fromisoformat, work.tx.state.latest(_REFUSED).values())
    in_sessions = sum(work.now - at < _KEPT_FOR for at in refused)
    return in_sessions + sum(r.malformed for r in all_runs(work) if r.age(work.now) < _KEPT_FOR)


def is_resting(runs: Sequence[Run], agent: str, project: str | None, now: datetime) -> bool:
    """A usage limit rests the client, and a failure the project. Each in a row doubles the rest."""
    of_agent = [run for run in runs if run.agent == agent]
    of_project = [run for run in of_agent if run.project == project]
    streaks = (
        list(takewhile(lambda run: run.outcome == "limited", of_agent)),
        list(takewhile(lambda run: run.outcome == "failed", of_project)),
    )
    return any(
        streak[0].age(now) < _FIRST_REST * 2 ** min(len(streak) - 1, _DOUBLINGS)
        for streak in streaks
        if streak
    )
