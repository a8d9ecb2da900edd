import json
import os
import re
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from carryover.clients.catalog import client_named
from carryover.clients.connector import Connector
from carryover.clients.headless import SERVER
from carryover.clients.launcher import find_launcher
from carryover.entries.context import system_clock
from tests.consolidation.batches import DEPLOY, atoms, handed, learn, say, scene
from tests.support.hooks import fire
from tests.support.mock_model import Call, MockModel, Say, UsageLimit
from tests.support.real_clients import Claude, Codex, Copilot, Gemini, OpenCode
from tests.support.runs import ended_runs

MOCKS = "hm, mocks again. we tend to hit a real database in these. anyway, fix the login test"
RULE = "Tests use a real database, never mocks."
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
    """Puts a shell script on the PATH as a client, and gives the file of its process ids."""

    def install(script, name="claude"):
        program, log = tmp_path / "bin" / name, tmp_path / f"{name} started"
        program.parent.mkdir(exist_ok=True)
        program.write_text(f"#!/bin/sh\necho $$ >> '{log}'\n{script}\n")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
        return log

    return install


@pytest.fixture
def outcomes(memory):
    return lambda: ended_runs(memory)


def connected(kind, user_home, model):
    client, home = kind(user_home, model), user_home / ".carryover"
    Connector(home, find_launcher(home), system_clock).apply(client_named(kind.name))
    if kind is Codex:
        client.trust_hooks()
    return client


def commit_a_scene(request):
    lease = re.findall(r'"lease": ?"(\w+)"', request.text)[-1]
    batch = {"action": "commit", "lease": lease, "scenes": [scene(BULLET)]}
    return Call("consolidate", batch, SERVER)


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_the_real_client_completes_a_run_and_a_later_prompt_gets_the_bullet(
    kind, configure, memory, outcomes, peek, user_home, project
):
    configure(consolidate_with=kind.name)
    learn(memory, DEPLOY)
    with MockModel() as model:
        client = connected(kind, user_home, model)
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
    assert "shop: failed (claude ended without saving its answer)" in outcome
    fire("Stop")
    assert (len(outcomes()), len(log.read_text().split())) == (1, 1)
    assert atoms(peek()) == [DEPLOY]
    assert "Nothing is lost" in cli("doctor", check=False).stdout


def test_what_copilot_said_to_another_provider_is_not_sent_to_github(
    configure, agent, memory, outcomes, user_home
):
    transcript = user_home / ".copilot/session-state/1/events.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.write_text('{"type":"session.usage_record","data":{"usage":{"isByok":true}}}\n')
    configure(consolidate_with="copilot")
    log = agent("true", name="copilot")
    learn(memory, DEPLOY)
    fire("SessionEnd")
    assert "providers.json" in outcomes()[0]
    assert not log.exists()


def test_an_agent_that_overruns_is_ended(configure, agent, memory, outcomes):
    configure(consolidate_with="claude", consolidate_seconds=1)
    log = agent("exec sleep 600")
    learn(memory, DEPLOY)
    fire("SessionEnd")
    assert "stopped at the limit of 1 seconds" in outcomes()[0]
    assert not psutil.pid_exists(int(log.read_text()))


@pytest.mark.parametrize(
    ("first", "second"),
    [(Claude, Codex), *((other, Claude) for other in (Codex, Gemini, Copilot, OpenCode))],
)
def test_a_softly_worded_rule_in_one_client_is_in_the_first_request_of_another(
    first, second, configure, outcomes, user_home, project
):
    configure(distil="on", headless_is_typed=True)
    server = SERVER.replace("_", "-") if first is Gemini else SERVER

    def commit(request):
        text = request.text.replace("\\", "")
        lease = re.findall(r'"lease": ?"(\w+)"', text)[-1]
        source = re.findall(r'"entry_id": ?"(\w+)",\s*"role": ?"user"', text)
        quote = "we tend to hit a real database"
        given = {"content": RULE, "kind": "preference", "from": source, "quote": quote}
        return Call(
            "consolidate", {"action": "commit", "lease": lease, "memories": [given]}, server
        )

    with MockModel() as model:
        begin = Call("consolidate", {"action": "begin"}, server)
        model.script(Say("Fixed."), begin, commit, Say("Saved one."))
        connected(first, user_home, model).ask(MOCKS, folder=project)
        [outcome] = outcomes()
        assert "shop: changed" in outcome
        session, run, *_ = model.requests
        assert first not in (Claude, OpenCode) or "haiku" in run.body["model"]
        tools = json.dumps(run.body["tools"])
        others = r'"name": "\w*([Bb]ash|Read|read_file|exec_command|shell\w*|learn|forget)"'
        assert re.search(others, json.dumps(session.body["tools"]))
        assert re.search(others, tools) is None
        kept = (path for path in user_home.rglob("*") if path.is_file())
        assert not [path for path in kept if b"Saved one." in path.read_bytes()]

        configure()
        model.script(Say("Sure."))
        connected(second, user_home, model).ask("Add a logout page", folder=project)
        assert RULE in model.requests[0].text


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_a_client_at_its_usage_limit_is_left_alone_for_a_while(
    kind, configure, outcomes, peek, user_home, project
):
    configure(distil="on", headless_is_typed=True)
    with MockModel() as model:
        client = connected(kind, user_home, model)
        for _ in range(2):
            model.script(Say("Fixed."), UsageLimit())
            client.ask(MOCKS, folder=project)
            [outcome] = outcomes()
            assert "at its usage limit" in outcome
        assert len(model.requests) == 1
    assert ("user", MOCKS) in handed(peek())


@pytest.fixture
def distiller(agent, tmp_path):
    """A client that calls the tool as these lines say. Gives a function for what it was handed."""

    def install(lines="commit([])", name="claude"):
        script, log = tmp_path / f"{name}.py", tmp_path / f"{name} was handed"
        script.write_text(_DISTILLER.format(log=str(log), lines=lines))
        agent(f"exec '{sys.executable}' '{script}'", name)
        return lambda: log.read_text() if log.exists() else ""

    return install


_DISTILLER = """
import os, time
from carryover import CarryoverError, Memory

tool = Memory().consolidation.unattended
begun = tool(dict(action="begin"))
with open({log!r}, "a") as log:
    print(begun, file=log)
first = begun["conversations"][0]["messages"][0]["entry_id"]
good = dict(content="Tests use a real database, never mocks.", quote="hit a real database")
good |= {{"kind": "constraint", "from": [first]}}

def commit(memories):
    try:
        tool(dict(action="commit", lease=begun["lease"], memories=memories))
    except CarryoverError:
        pass

{lines}
"""


def test_conversations_are_not_sent_until_the_user_agrees(
    configure, distiller, memory, outcomes, cli
):
    configure(consolidate_with="claude")
    sent = distiller()
    say(memory.for_caller(client="claude"), MOCKS)
    fire("SessionEnd")
    assert (outcomes(), sent()) == ([], "")
    assert 'distil = "on"' in cli("doctor", check=False).stdout


def test_a_run_starts_when_a_session_ends_or_enough_waits(configure, distiller, memory, outcomes):
    configure(distil="on", consolidate_every=2)
    distiller()
    for event, runs in (("Stop", 0), ("Stop", 1), ("SessionEnd", 2)):
        say(memory.for_caller(client="claude"), MOCKS)
        fire(event)
        assert len(outcomes()) == runs


def test_a_conversation_goes_to_another_client_only_if_the_user_has_named_it(
    configure, distiller, memory, outcomes
):
    configure(distil="on")
    to_claude, to_gemini = distiller(), distiller(name="gemini")
    for client in ("claude", "gemini", "cursor"):
        say(memory.for_caller(client=client), f"Told to {client}.", session=client)
    fire("SessionEnd")
    assert len(outcomes()) == 2
    assert re.findall(r"Told to (\w+)", to_claude() + to_gemini()) == ["claude", "gemini"]
    configure(distil="on", consolidate_with="gemini")
    fire("SessionEnd", client="cursor")
    assert len(outcomes()) == 3
    assert re.findall(r"Told to (\w+)", to_gemini()) == ["gemini", "cursor"]


def test_history_is_distilled_newest_first_within_the_cap(
    configure, distiller, open_memory, outcomes, peek, memory, tmp_path
):
    configure(distil="on", distil_chars_per_day=24_000)
    sent = distiller()
    other = open_memory(project="other")
    for day in range(1, 10):
        there = (memory if day < 6 else other).for_caller(client="claude")
        say(there, f"Day {day}. " + "Words and words. " * 200, session=day, at=f"2026-01-0{day}")
    fire("SessionEnd")
    assert len(outcomes()) > 1
    days = "".join(re.findall(r"Day (\d)", sent()))
    assert "987654321".startswith(days)
    assert len(sent()) < 24_000
    assert handed(peek())[0][1].startswith(f"Day {9 - len(days)}.")


def test_a_malformed_answer_costs_only_itself_and_is_counted(
    configure, distiller, memory, outcomes, cli
):
    configure(distil="on")
    distiller('for _ in range(2): commit([good | dict(quote="never use mocks"), 7, good])')
    say(memory.for_caller(client="claude"), MOCKS)
    fire("SessionEnd")
    assert "changed" in outcomes()[0]
    assert RULE in memory.wake()
    assert "3 malformed answers" in cli("doctor", check=False).stdout


def test_doctor_tries_a_failed_run_again_at_once(configure, distiller, memory, outcomes, cli):
    configure(distil="on")
    distiller("raise SystemExit(1)")
    say(memory.for_caller(client="claude"), MOCKS)
    fire("SessionEnd")
    assert "failed" in outcomes()[0]
    distiller("commit([good])")
    assert "tried again" in cli("doctor", "--fix", check=False).stdout
    assert [line.split()[4] for line in outcomes()] == ["changed", "retried"]
    assert RULE in memory.wake()


def test_a_runner_that_is_killed_loses_nothing(configure, distiller, memory, outcomes, tmp_path):
    configure(distil="on")
    noted = tmp_path / "runner"
    distiller(
        f"open({str(noted)!r}, 'w').write(f'{{os.getppid()}} {{os.getpid()}}.'); time.sleep(60)"
    )
    say(memory.for_caller(client="claude"), MOCKS)
    fire("SessionEnd")
    while not (noted.exists() and noted.read_text().endswith(".")):
        time.sleep(0.1)
    for process in noted.read_text().rstrip(".").split():
        os.kill(int(process), signal.SIGKILL)
    distiller("commit([good])")
    fire("SessionEnd")
    assert [line.split()[4] for line in outcomes()] == ["changed", "killed"]
    assert RULE in memory.wake()
