"""The process of one background run: start the agent, hold it to the time limit, and report."""

import os
import shutil
import subprocess
import tempfile
from contextlib import closing

from carryover.consolidation.agents import command_for
from carryover.consolidation.background import RUN_SETTING, Settings, settings_of
from carryover.consolidation.instructions import instructions
from carryover.consolidation.leases import lease_of, live_lease, release
from carryover.consolidation.runs import find_run, save_run
from carryover.entries.context import Context, open_context
from carryover.system.config import load_config
from carryover.system.processes import APART, end_with_descendants

# These tie a client to the session whose hook started the run.
_OF_THE_PARENT = (
    "CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_PROJECT_DIR",
)  # fmt: skip


def main() -> None:
    config = load_config()
    settings = settings_of(config)
    context = open_context(config, None)
    with closing(context.store):
        ending = _run_agent(settings) if settings else "background runs were turned off"
        _report(context, config.get(RUN_SETTING, ""), ending)


def _run_agent(settings: Settings) -> str:
    """How the agent ended, in the words to use if it turns out not to have committed."""
    agent, program = settings.agent, shutil.which(settings.agent)
    if program is None:
        return f"{agent} is not on the PATH"
    try:
        code = _wait_for(command_for(program, settings), settings.seconds)
    except subprocess.TimeoutExpired as expired:
        return f"{agent} was stopped at the limit of {expired.timeout:.0f} seconds"
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        return f"{agent} could not be started: {type(error).__name__}"
    if code:
        return f"{agent} exited with code {code}; check that it is signed in and has usage left"
    return f"{agent} ended without committing"


def _wait_for(command: list[str], seconds: int) -> int:
    inherited = {name: value for name, value in os.environ.items() if name not in _OF_THE_PARENT}
    # In an empty folder the agent finds no project's settings, instructions or files.
    with (
        tempfile.TemporaryDirectory(prefix="carryover-run-", ignore_cleanup_errors=True) as folder,
        subprocess.Popen(
            command,
            cwd=folder,
            env={**inherited, "CARRYOVER_OFF": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            **APART,
        ) as child,
    ):
        try:
            child.communicate(instructions().encode(), timeout=seconds)
        finally:
            end_with_descendants(child)
        return child.returncode


def _report(context: Context, run_id: str, ending: str) -> None:
    with context.write_everywhere() as anywhere:
        run = find_run(anywhere, run_id)
        if run is None or run.outcome != "running":
            return
        work = anywhere.enter(run.project, even_if_off=True)
        lease = lease_of(work)
        if lease and lease.holder == run.id:
            release(work)
        if live_lease(work):
            save_run(work, run._replace(outcome="skipped", detail="another run had begun"))
        else:
            save_run(work, run._replace(outcome="failed", detail=ending))


if __name__ == "__main__":
    main()
