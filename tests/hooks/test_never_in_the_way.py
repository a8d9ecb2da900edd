import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from carryover.system.hook_health import read_health
from tests.support.hooks import fire, prompt, run_hook

FACT = "Staging deploys from the release branch."
QUESTION = "Which branch does staging deploy from?"
ERROR = "Error: staging deploys only from the release branch"


def payload(event, **fields):
    return json.dumps({"hook_event_name": event, "cwd": os.getcwd(), **fields})


@pytest.mark.parametrize(
    ("client", "event", "keys"),
    [
        ("claude", "UserPromptSubmit", {"hookSpecificOutput"}),
        ("codex", "PostToolUse", {"hookSpecificOutput"}),
        ("gemini", "BeforeAgent", {"hookSpecificOutput"}),
        ("vscode", "SessionStart", {"hookSpecificOutput", "additionalContext"}),
        ("copilot", "UserPromptSubmit", {"additionalContext"}),
        ("cursor", "beforeSubmitPrompt", {"additional_context"}),
        ("vscode", "UserPromptSubmit", None),
        ("codex", "Stop", None),
        ("claude", "PreCompact", None),
        ("claude", "SomethingNew", None),
    ],
)
def test_each_client_gets_its_own_shape_or_silence(memory, client, event, keys):
    memory.learn(FACT, kind="error")
    fields = {"prompt": QUESTION, "tool_name": "Bash", "tool_response": ERROR}
    output = run_hook(payload(event, **fields).encode(), f"--client={client}")
    assert (set(json.loads(output)) if output else None) == keys
    if keys == {"hookSpecificOutput"}:
        specific = json.loads(output)["hookSpecificOutput"]
        assert set(specific) == {"hookEventName", "additionalContext"}
        assert specific["hookEventName"] == event


def test_cursor_running_claudes_hooks_is_answered_as_cursor_and_only_once(
    memory, project, user_home, tmp_path
):
    memory.learn(FACT, kind="decision")
    fields = {"cursor_version": "3", "cwd": "", "workspace_roots": [str(project)]}
    raw = payload("sessionStart", conversation_id="c", **fields).encode("utf-8-sig")
    assert FACT in json.loads(run_hook(raw, cwd=tmp_path))["additional_context"]
    (user_home / ".cursor").mkdir()
    (user_home / ".cursor" / "hooks.json").write_text(
        '["carryover hook --client cursor"]', "utf-16"
    )
    assert run_hook(raw) == ""
    assert FACT in run_hook(raw, "--client", "cursor")


@pytest.mark.parametrize(
    "raw", [b"", b"\xff\x00garbage", b"[" * 100_000, b'{"prompt": 1}'], ids=len
)
def test_garbage_is_recorded_and_nothing_else(home, raw):
    assert run_hook(raw, "--unheard-of") == ""
    assert re.search("not a JSON object", read_health(home, "claude")["failed"].detail)


@pytest.mark.sqlite
def test_a_locked_store_gives_one_notice_and_never_blocks(memory, home):
    memory.learn(FACT)
    memory.close()
    with closing(sqlite3.connect(home / "memory.db", isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        assert FACT in prompt(QUESTION)
        db.rollback()
        db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        assert "stayed locked" in prompt(QUESTION)
        assert prompt(QUESTION) == fire("Stop") == ""
    assert "locked" in read_health(home, "claude")["failed"].detail


@pytest.mark.sqlite
def test_a_damaged_store_gives_one_notice_and_is_left_as_it_is(home):
    home.mkdir()
    (home / "memory.db").write_bytes(b"not a database" * 100)
    assert "is damaged" in fire("SessionStart")
    assert prompt(QUESTION) == fire("PreCompact") == fire("SessionEnd") == ""
    assert (home / "memory.db").read_bytes() == b"not a database" * 100


def test_a_home_that_can_not_be_used_or_bad_settings_are_no_obstacle(home, tmp_path):
    (tmp_path / "file").touch()
    raw = payload("SessionStart", session_id="s").encode()
    assert run_hook(raw, "--home", tmp_path / "file" / "home") == ""
    home.mkdir()
    (home / "config.toml").write_text("not = = toml")
    assert run_hook(raw) == ""
    assert "not valid TOML" in read_health(home, "claude")["failed"].detail


def test_a_hook_whose_input_never_ends_stops_at_its_deadline(home):
    command = [sys.executable, "-m", "carryover", "hook"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as hook:
        assert hook.wait(30) == 0
    assert "deadline" in read_health(home, "claude")["failed"].detail


def test_a_damaged_record_costs_only_its_bad_lines(memory, home):
    memory.learn(FACT)
    assert FACT in prompt(QUESTION)
    [path] = (home / "hooks" / "sessions").iterdir()
    path.write_bytes(path.read_bytes() + b'\n7\n[1e99,2,3,4,5,6,[]]\n[17,"claude:s\xff')
    assert prompt(QUESTION) == ""
    assert "failed" not in read_health(home, "claude")


@pytest.mark.sqlite
def test_a_prompt_imports_nothing_slow(memory):
    memory.learn(FACT)
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "carryover", "hook"],
        input=payload("UserPromptSubmit", prompt=QUESTION),
        capture_output=True,
        text=True,
    )
    assert FACT in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    slow = {"click", "pydantic", "numpy", "mcp", "dataclasses", "hashlib", "logging", "subprocess"}
    assert "sqlite3" in imported
    assert not imported & slow


@pytest.mark.parametrize(
    "odd", [None, 7, [], {"command": ["x"], "stdout": 1}, "\0\ud800/.."], ids=ascii
)
def test_a_field_of_any_shape_fails_no_hook(memory, home, odd):
    memory.learn(FACT)
    fields = ("session_id", "workspace_roots", "prompt", "tool_input", "tool_response", "error")
    for event in ("UserPromptSubmit", "PostToolUseFailure"):
        assert fire(event, tool_name="Bash", **dict.fromkeys(fields, odd)) == ""
    assert set(read_health(home, "claude")) == {"ran"}
