"""The background process: one run after another, until nothing is due or a cap is reached."""

import shutil
import sys
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from carryover.clients.catalog import all_clients
from carryover.clients.distillers import RUNNER_LOCK
from carryover.consolidation.agents import Ending, run_agent
from carryover.consolidation.runs import Run, all_runs
from carryover.consolidation.schedule import Machine, end_run, start_next
from carryover.entries.context import Context, open_context
from carryover.entries.projects import stored_projects
from carryover.remote.modes import read_modes
from carryover.remote.server import Server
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
        # On a server, a run that hasn't ended may be one of the same person's other machine.
        if not context.server:
            _end_killed_runs(context)
        # The settings are read for each run, so that turning runs off stops a long backlog.
        while run := _start_next(context := _with_present_settings(context), project):
            end_run(context, run.id, run_agent(context.config, run))


def _has_store(context: Context) -> bool:
    """The user may have purged it while this process was starting or waiting."""
    is_elsewhere = context.config.database_url or context.server
    return bool(is_elsewhere) or Path(context.store.location).exists()


def _with_present_settings(context: Context) -> Context:
    config = load_config()
    return context._replace(config=config, server=context.server and Server(config))


def _start_next(context: Context, project: str) -> Run | None:
    installed = [one.name for one in all_clients() if one.can_distil and shutil.which(one.name)]
    off = []
    if context.server:
        is_off = read_modes(context.config).is_off
        off = [one.id for one in stored_projects(context) if is_off(one)]
    return start_next(context, Machine(project, installed, off))


def _end_killed_runs(context: Context) -> None:
    """Their runner would have held the lock."""
    with context.read_everywhere() as work:
        unended = [run.id for run in all_runs(work) if run.outcome in ("running", "killed")]
    for run_id in unended:
        end_run(context, run_id, Ending("killed", ""))


if __name__ == "__main__":
    main(sys.argv[1])
