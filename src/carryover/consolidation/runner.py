"""The background process: one run after another, until nothing is due or a cap is reached."""

import sys
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from carryover.clients.distillers import RUNNER_LOCK
from carryover.consolidation.agents import Ending, run_agent
from carryover.consolidation.leases import lease_of, live_lease, release
from carryover.consolidation.runs import Run, all_runs, find_run, save_run
from carryover.consolidation.schedule import next_run
from carryover.entries.context import Context, Work, open_context
from carryover.system.config import load_config

# For a runner that is just leaving. One that stays will see the new work itself.
_WAIT_SECONDS = 3


def main(project: str) -> None:
    context = open_context(load_config(), None)
    if not _has_store(context):
        return
    lock = FileLock(context.config.home / RUNNER_LOCK, timeout=_WAIT_SECONDS)
    with closing(context.store), suppress(Timeout), lock:
        if not _has_store(context):
            return
        _end_killed_runs(context)
        # The settings are read for each run, so that turning runs off stops a long backlog.
        while run := _start_next(context := context._replace(config=load_config()), project):
            ending = run_agent(context.config, run)
            with context.write_everywhere() as work:
                _end(work, run.id, ending)


def _has_store(context: Context) -> bool:
    """The user may have purged it while this process was starting or waiting."""
    return bool(context.config.database_url) or Path(context.store.location).exists()


def _start_next(context: Context, project: str) -> Run | None:
    with context.read_everywhere() as work:
        run = next_run(work, project)
    if run:
        with context.write_everywhere() as work:
            save_run(work, run)
    return run


def _end_killed_runs(context: Context) -> None:
    """Their runner would have held the lock."""
    with context.write_everywhere() as work:
        for run in all_runs(work):
            _end(work, run.id, Ending("killed", ""))


def _end(anywhere: Work, run_id: str, ending: Ending) -> None:
    """A run that hasn't committed gives up its lease, and what it was handed goes on waiting."""
    run = find_run(anywhere, run_id)
    if run is None or run.outcome != "running":
        return
    is_gone = run.project and not anywhere.tx.projects.get(run.project)
    work = anywhere if is_gone else anywhere.enter(run.project, even_if_off=True)
    lease = lease_of(work)
    if lease and lease.holder == run.id:
        release(work)
    if live_lease(work):
        ending = Ending("skipped", "another run had begun")
    save_run(work, run._replace(outcome=ending.outcome, detail=ending.detail))


if __name__ == "__main__":
    main(sys.argv[1])
