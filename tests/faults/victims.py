"""Forked processes that report through a pipe. With Carryover loaded, each starts at once."""

import os
import signal
import traceback
from contextlib import suppress
from multiprocessing import Pipe

from carryover import CarryoverError
from tests.faults.ledger import require

_PATIENCE_SECONDS = 120


class Victim:
    """Runs `job(report)`. It never closes the store: it waits to be killed.

    No database may be open in the process that forks.
    """

    def __init__(self, job):
        self._pipe, theirs = Pipe()
        self._pid = os.fork()
        if self._pid:
            theirs.close()
            return
        try:
            self._pipe.close()
            theirs.send(_outcome(job, theirs.send))
            theirs.recv()
        finally:
            os._exit(1)

    def has_news(self, seconds):
        return self._pipe.poll(seconds)

    def receive(self):
        if not self.has_news(_PATIENCE_SECONDS):
            self.kill()
            require(False, "a process hung")
        return self._pipe.recv()

    def kill(self):
        """Returns what it had reported and was not yet received."""
        os.kill(self._pid, signal.SIGKILL)
        os.waitpid(self._pid, 0)
        reports = []
        with self._pipe, suppress(EOFError):
            while True:
                reports.append(self._pipe.recv())
        return reports


def _outcome(job, report):
    try:
        job(report)
    except CarryoverError as error:
        return "refused", str(error)
    except Exception:
        return "crashed", traceback.format_exc()
    return "acknowledged", ""
