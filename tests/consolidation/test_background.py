import json
import os
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from carryover.clients.catalog import CLIENTS
from carryover.clients.connector import Connector
from carryover.clients.launcher import find_launcher
from carryover.consolidation.agents import SERVER
from carryover.entries.context import system_clock
from tests.consolidation.batches import DEPLOY, atoms, learn, scene
from tests.support.hooks import fire
from tests.support.mock_model import Call, MockModel, Say
from tests.support.real_clients import Claude, Codex

BULLET = "Staging is rebuilt nightly from the release branch."


@pytest.fixture
def configure(home):
    def write(**settings):
        home.mkdir(exist_ok=True)
        settings = {"models": "off", "consolidate_every": 1, **settings}
        if url := os.environ.get("CARRYOVER_DATABASE_URL"):
            settings["database_url"] = url
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
        (home / "config.toml").write_text("".join(lines))

    return write


@pytest.fixture
def agent(tmp_path, monkeypatch):
    """Puts a shell script on the PATH as `claude`, and gives the file of its process ids."""

    def install(script):
        program, log = tmp_path / "bin" / "claude", tmp_path / "started"
        program.parent.mkdir()
        program.write_text(f"#!/bin/sh\necho $$ >> '{log}'\n{script}\n")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
        return log

    return install


@pytest.fixture
def outcomes(memory, home):
    """Waits for the runs to end, and gives `doctor`'s line on each."""

    def is_runner(process):
        try:
            named = any("consolidation.runner" in word for word in process.cmdline())
            return named and process.environ().get("CARRYOVER_HOME") == str(home)
        except psutil.Error:
            return False

    def ended():
        while True:
            lines = [f.message for f in memory.admin.examine() if " UTC, " in f.message]
            running = any(line.endswith(": running") for line in lines)
            if not (running or any(map(is_runner, psutil.process_iter()))):
                return lines
            time.sleep(0.2)

    return ended


def commit_a_scene(request):
    lease = re.findall(r'"lease": ?"(\w+)"', request.text)[-1]
    batch = {"action": "commit", "lease": lease, "scenes": [scene(BULLET)]}
    return Call("consolidate", batch, SERVER)


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_the_real_client_completes_a_run_and_a_later_prompt_gets_the_bullet(
    kind, configure, memory, outcomes, peek, home, user_home, project
):
    configure(consolidate_with=kind.name)
    learn(memory, DEPLOY)
    with MockModel() as model:
        client = kind(user_home, model)
        Connector(home, find_launcher(home), system_clock).apply(CLIENTS[kind.name]())
        if kind is Codex:
            client.trust_hooks()
        begin = Call("consolidate", {"action": "begin"}, SERVER)
        model.script(Say("Hello."), begin, commit_a_scene, Say("Done."))
        client.ask("Good morning", folder=project)
        [outcome] = outcomes()
        assert "shop: changed" in outcome
        session, run, *_ = model.requests
        assert "carryover-consolidate" in session.text
        tools = json.dumps(run.body["tools"])
        assert re.search(r'"name": "\w*(Bash|Read|exec_command|shell|learn|forget)"', tools) is None
        assert "<carryover-" not in run.text
        assert DEPLOY not in atoms(peek())

        configure()
        model.script(Say("Nightly."))
        client.ask("Which branch is staging rebuilt from?", folder=project)
        assert BULLET in model.requests[0].text


def test_nothing_starts_until_the_user_turns_runs_on(configure, agent, memory, outcomes):
    configure()
    log = agent("")
    learn(memory, DEPLOY)
    fire("Stop")
    assert (outcomes(), log.exists()) == ([], False)


def test_a_hundred_stops_stay_within_the_cap(configure, agent, open_memory, outcomes, tmp_path):
    configure(consolidate_with="claude", consolidate_runs_per_day=2)
    log = agent("")
    folders = [tmp_path / f"project {n}" for n in range(4)]
    for folder in folders:
        folder.mkdir()
        learn(open_memory(folder=folder), DEPLOY)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda folder: fire("Stop", cwd=folder), folders * 25))
    assert (len(outcomes()), len(log.read_text().split())) == (2, 2)


def test_an_agent_that_fires_the_hooks_starts_no_other_and_earns_no_credit(
    configure, agent, memory, outcomes, peek, project, open_memory, cli
):
    configure(consolidate_with="claude")
    learn(memory, DEPLOY)
    learn(open_memory(project=project.parent / "bin"), DEPLOY)
    stop = {"hook_event_name": "Stop", "session_id": "child", "cwd": str(project.parent / "bin")}
    log = agent(
        f"echo '{json.dumps(stop)}' | env -u CARRYOVER_OFF '{sys.executable}' -m carryover hook"
    )
    fire("Stop")
    [outcome] = outcomes()
    assert outcome.endswith("shop: failed (claude ended without committing)")
    fire("Stop")
    assert (len(outcomes()), len(log.read_text().split())) == (1, 1)
    assert atoms(peek()) == [DEPLOY]
    assert "ended without committing" in cli("doctor", check=False).stdout


def test_an_agent_that_overruns_is_ended(configure, agent, memory, outcomes):
    configure(consolidate_with="claude", consolidate_seconds=1)
    log = agent("exec sleep 600")
    learn(memory, DEPLOY)
    fire("SessionEnd")
    assert "stopped at the limit of 1 seconds" in outcomes()[0]
    assert not psutil.pid_exists(int(log.read_text()))
