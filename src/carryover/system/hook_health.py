"""When each client's hooks last ran, injected, captured and failed."""

import json
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from carryover.system.hook_files import folder_of, replace

OUTCOMES = ("ran", "injected", "captured", "failed")


class Run(NamedTuple):
    at: datetime
    # The client's name for it.
    event: str
    milliseconds: int
    # Counts, or the cause of a failure. Never memory text.
    detail: str = ""


def read_health(home: Path, client: str) -> dict[str, Run]:
    """The latest run with each of `OUTCOMES`, for those that there has been one of."""
    runs = {}
    for outcome in OUTCOMES:
        with suppress(OSError, ValueError, TypeError):
            at, event, milliseconds, detail = json.loads(_file(home, client, outcome).read_bytes())
            runs[outcome] = Run(datetime.fromisoformat(at), event, int(milliseconds), detail)
    return runs


def record_health(home: Path, client: str, outcome: str, run: Run) -> None:
    """A file for each outcome, so that hooks running at once can't undo each other's."""
    with suppress(OSError):
        replace(_file(home, client, outcome), json.dumps([run.at.isoformat(), *run[1:]]))


def hooks_have_run(home: Path) -> bool:
    return folder_of(home, "health").is_dir()


def _file(home: Path, client: str, outcome: str) -> Path:
    return folder_of(home, "health") / f"{client}-{outcome}.json"
