"""The record of background runs, from which the daily cap is counted."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from carryover.consolidation.leases import LEASE_TIME, Lease
from carryover.entries.context import Work

Outcome = Literal["running", "changed", "no-op", "skipped", "failed"]

_SECTION = "consolidation runs"
_KEPT_FOR = timedelta(days=30)


class Run(NamedTuple):
    id: str
    project: str | None
    agent: str
    started: str
    outcome: Outcome = "running"
    # In our own words only. An agent's output may quote memories, which `forget` couldn't reach.
    detail: str = ""

    def age(self, now: datetime) -> timedelta:
        return now - datetime.fromisoformat(self.started)


def all_runs(work: Work) -> list[Run]:
    """The newest first. One that never reported back counts as failed."""
    runs = (Run(**stored) for stored in work.tx.state.latest(_SECTION).values())
    return [
        run._replace(outcome="failed", detail="its process was killed")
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


def note_commit(work: Work, lease: Lease, changed: bool) -> None:
    """A run's outcome is what it committed, whatever its agent goes on to say."""
    if lease.holder and (run := find_run(work, lease.holder)):
        outcome: Outcome = "changed" if changed else "no-op"
        save_run(work, run._replace(outcome=outcome, detail=f"{len(lease.atoms)} atoms read"))
