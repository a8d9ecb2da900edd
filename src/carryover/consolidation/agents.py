"""Running the user's own client headless, with one tool, no hooks and no record of the session."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from carryover.clients.catalog import client_named
from carryover.clients.distillers import named_agent
from carryover.clients.headless import FOLDER_PREFIX, Launch
from carryover.consolidation.leases import LEASE_TIME
from carryover.consolidation.runs import Outcome, Run
from carryover.model.errors import InvalidInput
from carryover.system.config import RUN_SETTING, Config
from carryover.system.processes import APART, end_with_descendants
from carryover.text.instructions import background_instructions

_USAGE_LIMIT = re.compile(rb"(?i)(?:usage|rate)[ _-]limit|hit your .{0,20}limit|quota|\b429\b")


class Ending(NamedTuple):
    """What to record of a run if it turns out not to have committed."""

    outcome: Outcome
    detail: str


def run_agent(config: Config, run: Run) -> Ending:
    agent, client = run.agent, client_named(run.agent)
    program = shutil.which(client.program or agent)
    if program is None:
        return Ending("failed", f"{agent} is not on the PATH")
    environment = {**os.environ, "CARRYOVER_OFF": "1", f"CARRYOVER_{RUN_SETTING.upper()}": run.id}
    model = config.text("consolidate_model") if named_agent(config) in (agent, None) else ""
    # A run must end while its lease still holds.
    seconds = min(config.number("consolidate_seconds"), LEASE_TIME.seconds - 60)
    try:
        with tempfile.TemporaryDirectory(prefix=FOLDER_PREFIX, ignore_cleanup_errors=True) as name:
            launch = Launch(program, Path(name), environment, model, bool(run.clients))
            try:
                code, output = _wait_for(launch, client.headless(launch), seconds)
            finally:
                client.clear_up(launch)
    except subprocess.TimeoutExpired as late:
        return Ending("failed", f"{agent} was stopped at the limit of {late.timeout:.0f} seconds")
    except InvalidInput as error:
        return Ending("failed", str(error))
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        return Ending("failed", f"{agent} could not be started: {type(error).__name__}")
    if code and _USAGE_LIMIT.search(output):
        return Ending("limited", f"{agent} is at its usage limit, and is asked again later")
    if code:
        return Ending("failed", f"{agent} exited with code {code}; check that it is signed in")
    return Ending("failed", f"{agent} ended without saving its answer")


def _wait_for(launch: Launch, arguments: list[str], seconds: int) -> tuple[int, bytes]:
    prompt = background_instructions(for_conversations=launch.is_small)
    with subprocess.Popen(
        [launch.program, *arguments],
        cwd=launch.folder,
        env=launch.environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        **APART,
    ) as child:
        try:
            output, _ = child.communicate(prompt.encode(), timeout=seconds)
        finally:
            end_with_descendants(child)
        return child.returncode, output
