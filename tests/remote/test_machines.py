"""With a server in place of its store, a machine has all that it has locally."""

import json
import os
import sys
import time
from datetime import UTC, datetime, timedelta

import pytest

from carryover import InvalidInput, NotFound
from tests.support.git import git
from tests.support.server import ServerProcess

RULE = "Use pnpm here, never npm."
STAGING = "Staging deploys from the release branch."


def rows(memory, query, **options):
    return memory.recall(query, **options)["results"]


def test_hooks_brief_inject_capture_and_hand_off(ana, hers):
    entry = hers.learn(STAGING, kind="decision")["entry_id"]
    talk = ana.session()
    assert STAGING in ana.told(talk, "SessionStart")
    assert STAGING in ana.told(ana.session(), "UserPromptSubmit", prompt="staging release branch?")
    assert entry in ana.run("why").stdout
    talk.user("Add a refund button to the basket.").edit("src/basket.py").answer("It is there.")
    ana.hook(talk, "Stop")
    briefing = ana.told(ana.session(), "SessionStart")
    assert "Add a refund button" in briefing
    assert "Files: src/basket.py" in briefing
    assert ana.turns() == ["Add a refund button to the basket.", "It is there."]
    assert not (ana.home / "memory.db").exists()


def test_guards_and_file_notes_come_without_the_call_being_sent(ana, hers, wire):
    hers.learn(RULE, kind="constraint", guard={"commands": ["npm install"]})
    hers.learn("Amounts here are integer cents.", paths=["src/billing/**"])
    talk = ana.session()
    assert [ana.decision(talk, "npm install leftpad") for _ in "12"] == ["deny", "ask"]
    read = {"tool_name": "Read", "tool_input": {"file_path": "src/billing/ledger.py"}}
    assert "integer cents" in ana.told(talk, "PreToolUse", **read)
    assert "leftpad" not in wire.text
    assert "ledger" not in wire.text


def test_a_failed_command_gets_its_fix(ana, hers):
    hers.learn("EADDRINUSE on port 3000 means that the old dev server still runs.", kind="error")
    failure = {"tool_name": "Bash", "tool_input": {"command": "pnpm dev"}}
    told = ana.told(ana.session(), "PostToolUseFailure", error="Error: EADDRINUSE", **failure)
    assert "old dev server" in told


def test_what_the_instruction_files_say_is_left_out_and_they_are_not_sent(ana, hers, wire):
    hers.learn(STAGING, kind="decision")
    hers.learn(RULE, kind="constraint")
    (ana.project / "CLAUDE.md").write_text(f"- {RULE}\n- Call me Captain.\n")
    briefing = ana.told(ana.session(), "SessionStart")
    assert STAGING in briefing
    assert RULE not in briefing
    assert "Captain" not in wire.text


def test_sources_are_fingerprinted_and_checked_on_the_machine(ana, hers, wire):
    file = ana.project / "pool.py"
    file.write_text("POOL_SIZE = 20  # measured on the quokka cluster\n")
    entry = hers.learn("The pool has 20 connections.", sources=["pool.py#L1"])["entry_id"]
    assert "possibly_stale" not in hers.recall("pool connections")
    file.write_text("POOL_SIZE = 40\n")
    assert "pool.py#L1" in json.dumps(hers.recall("pool connections")["possibly_stale"])
    hers.revise("verify", entries=[entry])
    assert "possibly_stale" not in hers.recall("pool connections")
    assert "quokka" not in wire.text
    with pytest.raises(InvalidInput, match="outside the project"):
        hers.learn("The key is elsewhere.", sources=["../.carryover/config.toml"])


def test_a_branch_keeps_its_change_until_it_is_merged_and_then_everyone_has_it(ana, hers, machine):
    old = hers.learn("The queue is RabbitMQ.")["entry_id"]
    git(ana.project, "switch", "-c", "kafka")
    (ana.project / "queue.txt").write_text("kafka")
    git(ana.project, "add", ".")
    git(ana.project, "commit", "-m", "Use Kafka")
    hers.learn("The queue is Kafka.", supersedes=[old])
    git(ana.project, "switch", "main")
    assert rows(hers, "queue")[0]["content"] == "The queue is RabbitMQ."
    git(ana.project, "merge", "kafka")
    assert [row["content"] for row in rows(hers, "queue")] == ["The queue is Kafka."]
    hers.checkpoint("Merged the new messaging.")
    with machine("ben").memory() as his:
        assert [row["content"] for row in rows(his, "queue")] == ["The queue is Kafka."]


def test_the_commands_and_the_stdio_server_use_it(ana):
    with ServerProcess(env=ana.variables, cwd=ana.project) as server:
        entry = server.call("learn", content=STAGING)["entry_id"]
        assert server.call("inspect", view="status")["store"].startswith("http://127.0.0.1:")
    assert STAGING in ana.run("recall", "staging").stdout
    talk = ana.session().user("From now on, always run the linter first.").answer("I will.")
    ana.hook(talk, "Stop")
    assert "linter" in ana.run("review").stdout
    ana.run("forget", entry)
    assert STAGING not in ana.run("recall", "staging").stdout


def test_so_do_the_tools_of_other_systems(ana, hers):
    with ServerProcess("--tools", "crystal", env=ana.variables, cwd=ana.project) as server:
        hers.learn(STAGING)
        assert STAGING in str(server.result("crystal_recall", query="staging"))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no TZ.")
@pytest.mark.parametrize(("zone", "hours"), [("Pacific/Kiritimati", 14), ("XXX+12", -12)])
def test_days_are_counted_in_the_machines_time_zone(ana, zone, hours):
    ana.variables["TZ"] = zone
    ana.run("learn", "Ship the basket.", "--kind", "goal", "--due", "today")
    [row] = json.loads(ana.run("recall", "basket", "--since", "today", "--json").stdout)["results"]
    today = (datetime.now(UTC) + timedelta(hours=hours)).date().isoformat()
    assert (row["added"], row["due"]) == (today, today)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no TZ.")
def test_a_day_begins_by_the_clocks_of_its_own_season(ana):
    ana.variables["TZ"] = "Europe/Berlin"
    for day in ("2026-01-15", "2026-07-15"):
        ana.run("learn", f"The audit of {day} passed.", "--at", day)
    exported = ana.run("export").stdout
    assert "2026-01-14T23:00:00Z" in exported
    assert "2026-07-14T22:00:00Z" in exported


def test_an_error_comes_back_as_what_it_is(hers):
    with pytest.raises(NotFound, match="abcdefabcdef"):
        hers.revise("retract", entries=["abcdefabcdef"])


@pytest.mark.parametrize(
    "command",
    [["backup"], ["restore", "x.db"], ["maintain"], ["key", "list"], ["space", "list"], ["ui"],
     ["serve", "--http", "--port", "0"], ["project", "merge", "a", "b"]],
    ids=lambda command: command[0],
)  # fmt: skip
def test_what_needs_the_store_itself_says_so(ana, command, quick_cli, monkeypatch):
    monkeypatch.setenv("CARRYOVER_HOME", str(ana.home))
    done = quick_cli(*command)
    assert done.returncode == 1
    assert "Run it on the server" in done.stderr
    assert not list(ana.home.rglob("*.db"))


def test_notes_are_imported_followed_and_taken_back(ana, hers):
    notes = ana.project / "notes"
    notes.mkdir()
    (notes / "deploy.md").write_text(f"# Deploying\n\n- {STAGING}\n")
    (notes / "tools.md").write_text(f"# Tools\n\n- {RULE}\n")
    first = hers.import_file(notes)
    assert (first["created"], hers.import_file(notes)["created"]) == (2, 0)
    (notes / "tools.md").unlink()
    assert hers.import_file(notes)["retired"] == 1
    hers.undo_import(first["run"])
    assert not rows(hers, "staging")


def test_a_large_import_goes_in_parts_and_is_one_run(ana, hers):
    lines = (json.dumps({"content": f"Note {n} says {'so on ' * 2_000}"}) for n in range(90))
    (file := ana.user / "notes.jsonl").write_text("\n".join(lines))
    reply = hers.import_file(file)
    assert reply["created"] == hers.undo_import(reply["run"])["removed"] == 90


def test_past_sessions_are_imported_once_the_user_agrees(ana, hers, wire):
    ana.session().user("Move the invoices to Postgres.").edit("db.py").answer("They are moved.")
    clients = {"claude": ana.user / ".claude"}
    [past] = hers.history.survey(clients)
    assert "invoices" not in wire.text
    hers.history.bring_in([past])
    assert "Move the invoices to Postgres." in hers.wake()
    assert hers.history.survey(clients) == []


AGENT = """
import json, os, re
from carryover import Memory
run = Memory().consolidation.unattended
window = run({"action": "begin"})
said = window["conversations"][0]["messages"][0]
memory = {"content": "Tests use a real database, never mocks.", "kind": "constraint",
          "from": [said["entry_id"]], "quote": "we tend to hit a real database"}
run({"action": "commit", "lease": window["lease"], "memories": [memory]})
"""


@pytest.mark.skipif(sys.platform == "win32", reason="The agent is a script.")
def test_conversations_are_distilled_by_the_machines_own_client(ana, hers):
    program = ana.user / "bin" / "claude"
    program.parent.mkdir()
    program.write_text(f"#!{sys.executable}{AGENT}")
    program.chmod(0o755)
    ana.variables["PATH"] = f"{program.parent}{os.pathsep}{os.environ['PATH']}"
    talk = ana.session().user("hm, mocks again. we tend to hit a real database in these. fix login")
    ana.hook(talk.answer("Fixed."), "Stop", settings={"distil": "on", "consolidate_every": 1})
    deadline = time.monotonic() + 120
    while not any("shop: changed" in one.message for one in hers.admin.examine()):
        assert time.monotonic() < deadline, hers.admin.examine()
        time.sleep(0.3)
    assert rows(hers, "mocks")[0]["content"] == "Tests use a real database, never mocks."
