"""`Memory` as a programmer meets it."""

import subprocess
import sys

import pytest

from carryover import InvalidInput

PROGRAM = """
from datetime import date
from pathlib import Path
from carryover import Memory

memory = Memory()
saved = memory.learn("Use pnpm.", kind="constraint", tags="js", guard={"commands": ["npm i"]})
memory.revise("pin", saved["entry_id"])
memory.checkpoint("Chose pnpm.", memories=["A fact.", {"content": "Another."}], project=Path())
best: str = memory.recall("pnpm", since=date(2020, 1, 1))["results"][0]["content"]
count: int = memory.inspect("status")["entries"]
first: str = memory.inspect("recent")["entries"][0]["entry_id"]
briefing: str = memory.wake()
"""
MISTAKES = {
    'memory.learn("x", topik="a")': 'did you mean "topic"',
    'memory.learn("x", kind="rumour")': 'Argument "kind"',
    'memory.recall("x")["rsults"]': 'has no key "rsults"',
}


def test_a_type_checker_accepts_a_working_program_and_finds_mistakes(project):
    subprocess.run([sys.executable, "-c", PROGRAM], check=True)
    (project / "program.py").write_text(PROGRAM + "\n".join(MISTAKES))
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "program.py"]
    report = subprocess.run(command, capture_output=True, text=True).stdout
    errors = [line for line in report.splitlines() if ": error: " in line]
    assert len(errors) == len(MISTAKES), report
    for error, expected in zip(errors, MISTAKES.values(), strict=True):
        assert expected in error


def test_a_call_that_python_would_refuse_is_refused(memory):
    with pytest.raises(TypeError, match="positional"):
        memory.learn("A fact.", "fact")
    with pytest.raises(TypeError, match="multiple values"):
        memory.learn("A fact.", content="Another.")
    with pytest.raises(InvalidInput, match="content is required"):
        memory.learn()
    assert memory.inspect("status")["entries"] == 0


def test_metadata_is_stored_as_json_would_have_it(memory):
    saved = memory.learn("A fact.", metadata={1: ("half \ud83d", None), "nul": "\0"})
    [row] = memory.inspect("entries", saved["entry_id"])["entries"]
    assert row["metadata"] == {"1": ["half \ufffd", None], "nul": "\ufffd"}
    with pytest.raises(InvalidInput, match="metadata: should be plain JSON"):
        memory.learn("Another.", metadata={"when": object()})


def test_another_caller_has_its_own_workspace_project_and_conversation(memory):
    memory.learn("The shop opens at nine.")
    stranger = memory.for_caller(workspace="acme")
    assert stranger.recall("shop opens", scope="all")["results"] == []

    colleague = memory.for_caller(conversation="call 2", client="phone", project="blog")
    colleague.learn("Posts go out on Mondays.")
    assert [row["client"] for row in colleague.inspect("sessions")["sessions"]] == ["phone"]
    assert memory.inspect("status")["project"]["name"] == "shop"
    assert colleague.for_caller(project="").inspect("status")["project"]["name"] == "shop"


def test_a_remote_caller_has_no_folder_and_opens_no_file(memory, project):
    (project / "db.py").write_text("POOL = 10\n")
    remote = memory.for_caller(remote=True, project="shop")
    remote.learn("The pool holds ten.", sources="db.py#L1")
    (project / "db.py").write_text("POOL = 25\n")
    assert "possibly_stale" not in remote.recall("pool")
    assert remote.recall("pool")["results"]
    assert "store" not in remote.inspect("status")


def test_inspect_heeds_a_topic_and_a_limit_wherever_it_lists_entries(memory):
    ids = [memory.learn(f"The {name} is blue.", topic=name)["entry_id"] for name in ("van", "sea")]
    assert [row["topic"] for row in memory.inspect("recent", topic="van")["entries"]] == ["van"]
    assert memory.inspect("entries", entries=ids, limit=1)["next_offset"] == 1
