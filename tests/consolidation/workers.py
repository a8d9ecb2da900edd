"""What the processes of `test_processes` do. Each opens the store for itself."""

import itertools
import os
import signal

from carryover import Memory
from carryover.store.records.access import Access
from tests.consolidation.batches import scene


def begin_together(settings, barrier, replies):
    with Memory(**settings) as memory:
        barrier.wait()
        replies.put(memory.consolidate("begin"))


def learn(settings, content):
    with Memory(**settings) as memory:
        memory.learn(content)


def run_until_killed(settings, fatal_write):
    """A whole run, in which the process is killed just after that many changes to the store."""
    writes, log = itertools.count(1), Access.log

    def log_and_die(*arguments):
        number = log(*arguments)
        if next(writes) == fatal_write:
            os.kill(os.getpid(), signal.SIGKILL)
        return number

    Access.log = log_and_die
    with Memory(**settings) as memory:
        begun = memory.consolidate("begin")
        kept, junk = begun["atoms"]["project"]
        memory.consolidate(
            "commit",
            lease=begun["lease"],
            verdicts=[{"action": "skip", "entries": [junk["entry_id"]]}],
            scenes=[scene(kept["content"])],
        )
