import itertools
import json
import multiprocessing
import os
import signal
from datetime import timedelta

import pytest

from carryover.entries.context import system_clock
from tests.consolidation import workers
from tests.consolidation.batches import CACHE, DEPLOY, atoms, bodies, key_facts, learn, scene

# Forked from a process that has imported Carryover, each starts at once.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["carryover.memory"])


@pytest.fixture
def start(home, project):
    url = os.environ.get("CARRYOVER_DATABASE_URL", "")
    settings = {"home": home, "folder": project, "models": "off", "database_url": url}

    def started(worker, *arguments):
        process = PROCESSES.Process(target=worker, args=(settings, *arguments))
        process.start()
        return process

    return started


def test_of_runs_that_race_one_gets_the_lease(memory, start):
    learn(memory, DEPLOY)
    barrier, queue = PROCESSES.Barrier(4), PROCESSES.Queue()
    racers = [start(workers.begin_together, barrier, queue) for _ in range(4)]
    replies = [queue.get(timeout=120) for _ in racers]
    for racer in racers:
        racer.join()
    assert sum(reply.get("busy", False) for reply in replies) == 3
    assert [atoms(reply) for reply in replies if "lease" in reply] == [[DEPLOY]]


def test_a_run_by_command_leaves_what_another_process_saves_for_the_next(memory, cli, start, peek):
    learn(memory, DEPLOY)
    lease = json.loads(cli("consolidate", "begin", "--json").stdout)["lease"]
    start(workers.learn, CACHE).join()
    commit = ("consolidate", "commit", "--lease", lease, "--scenes")
    refused = cli(*commit, json.dumps([scene(CACHE, name="A"), scene(heat=9)]), check=False)
    assert "scenes[1].heat" in refused.stderr
    cli(*commit, json.dumps([scene(DEPLOY)]))
    after = peek()
    assert (atoms(after), bodies(after)) == ([CACHE], {"Operations": key_facts(DEPLOY)})


def test_a_run_killed_after_any_write_loses_no_atom(memory, open_memory, start, peek):
    learn(memory, DEPLOY)
    learn(memory, "ok thanks")
    after_the_lease = open_memory(clock=lambda: system_clock() + timedelta(minutes=16))
    for fatal_write in itertools.count(1):
        run = start(workers.run_until_killed, fatal_write)
        run.join()
        after = peek(after_the_lease)
        if run.exitcode != -signal.SIGKILL:
            break
        assert (atoms(after), after["scenes"]) == ([DEPLOY, "ok thanks"], [])
    assert (run.exitcode, fatal_write > 4) == (0, True)
    assert (atoms(after), bodies(after)) == ([], {"Operations": key_facts(DEPLOY)})
