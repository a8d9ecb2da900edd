"""One run of `carryover hook`: it ends by its deadline, and no failure changes its exit code."""

import _thread
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from carryover.clients.catalog import DEFAULT, NAMES
from carryover.hooks.events import Event, read_event
from carryover.hooks.hook import Hook, failure
from carryover.hooks.sessions import keep_notes, keep_out, let_in, where_it_started
from carryover.hooks.steps import take_steps
from carryover.model.errors import InvalidInput
from carryover.system.config import home_folder, load_config
from carryover.system.hook_health import Run, record_health

if TYPE_CHECKING:
    from carryover.clients.client import Moment

# All below the time that `setup` has clients allow. Codex gives the end of a session 3 seconds.
_SECONDS: dict["Moment", float] = {"start": 6, "subagent": 5, "stop": 10, "compact": 10, "end": 2.5}
_USUAL_SECONDS = 3.0


def run(read: Callable[[], bytes], options: dict[str, str]) -> int:
    """The exit code. Past the deadline, it ends the whole process."""
    client = options.get("--client", DEFAULT).lower()
    timer = _Timer(options.get("--home"), client if client in NAMES else DEFAULT)
    code = 0
    try:
        code = _run(timer, client, read)
    except BaseException as error:
        timer.outcomes["failed"] = failure(error)
    timer.finish()
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()
    return code


def _run(timer: "_Timer", client: str, read: Callable[[], bytes]) -> int:
    if client not in NAMES:
        raise InvalidInput(f"--client must be one of {', '.join(NAMES)}.")
    event = read_event(read(), client)
    timer.begin(event)
    keep_notes(home_folder(timer.home), event)
    try:
        config = load_config(timer.home)
    except InvalidInput:
        keep_out(home_folder(timer.home), event)
        raise
    if config.is_on("off"):
        # `doctor` should know that hooks fire, but that is no reason to make a home.
        timer.outcomes = {"ran": "switched off by CARRYOVER_OFF"} if config.home.is_dir() else {}
        keep_out(config.home, event)
    elif event.client == client or not event.sender.has_own_hooks():
        let_in(config.home, event)
        hook = Hook(config, where_it_started(event), timer.deadline, timer.outcomes)
        take_steps(hook)
        return hook.exit_code
    return 0


class _Timer:
    """Keeps a run's deadline, and records how it went."""

    def __init__(self, home: str | None, client: str) -> None:
        self.home, self._client, self._event = home, client, ""
        self.outcomes = {"ran": ""}
        self._started, self._seconds = time.monotonic(), _USUAL_SECONDS
        self._ending = _thread.allocate_lock()
        # A thread, as Windows has no alarm signal.
        _thread.start_new_thread(self._enforce, ())

    def begin(self, event: Event) -> None:
        self._client, self._event = event.client, event.name
        self._seconds = _SECONDS.get(event.moment, _USUAL_SECONDS)

    @property
    def deadline(self) -> float:
        return self._started + self._seconds

    def finish(self) -> None:
        self._ending.acquire()
        self._record()

    def _enforce(self) -> None:
        while (left := self.deadline - time.monotonic()) > 0:
            time.sleep(min(left, 0.5))
        if self._ending.acquire(blocking=False):
            self.outcomes["failed"] = f"It was stopped at its deadline of {self._seconds:g} s."
            self._record()
            os._exit(0)

    def _record(self) -> None:
        now, milliseconds = datetime.now(UTC), round(1000 * (time.monotonic() - self._started))
        with suppress(Exception):
            for outcome, detail in list(self.outcomes.items()):
                run = Run(now, self._event, milliseconds, detail)
                record_health(home_folder(self.home), self._client, outcome, run)
