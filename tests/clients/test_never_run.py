"""Windsurf, Goose and Zed can't be run here, so these hold to what their makers document."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest
import yaml

from tests.support.systems import needs_posix

TASK = "Add a coupon field"
RULE = "Use pnpm here, never npm."


def windsurfs(event, **info):
    return event, {"agent_action_name": event, "trajectory_id": "t1", "tool_info": info}


def gooses(event, **fields):
    return event, {"event": event, "session_id": "20260105_1", **fields}


@pytest.fixture
def fire(setup, user_home):
    """Runs the command that `setup` wrote for an event."""
    files = {
        "windsurf": ".codeium/windsurf/hooks.json",
        "goose": ".agents/plugins/carryover/hooks/hooks.json",
    }

    def fire(client, event, payload):
        setup(client)
        [entry] = json.loads((user_home / files[client]).read_bytes())["hooks"][event]
        command = ["sh", "-c", entry.get("hooks", [entry])[0]["command"]]
        return subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True)

    return fire


@needs_posix("sh")
@pytest.mark.parametrize(
    ("client", "events"),
    [
        (
            "windsurf",
            [
                windsurfs("pre_user_prompt", user_prompt=TASK),
                windsurfs("post_write_code", file_path="form.tsx"),
                windsurfs(
                    "post_cascade_response",
                    response="### Planner Response\n\nOK.\n\n### Planner Response\n\nAdded.",
                ),
            ],
        ),
        (
            "goose",
            [
                gooses("UserPromptSubmit", message=TASK),
                gooses("PostToolUse", tool_name="write", tool_input={"path": "form.tsx"}),
                gooses(
                    "PostToolUse",
                    tool_name="developer__text_editor",
                    tool_input={"command": "view", "path": "cart.tsx"},
                ),
                gooses("Stop", last_assistant_message="Added."),
            ],
        ),
    ],
)
def test_a_session_leaves_a_handoff(client, events, fire, memory):
    assert {fire(client, *event).returncode for event in events} == {0}
    [handoff] = memory.recall("coupon field", kind="episode")["results"]
    assert handoff["content"] == f"Request: {TASK}\nLast answer: Added.\nFiles: form.tsx"


@needs_posix("sh")
def test_an_answer_is_not_kept_if_its_prompt_named_no_session(fire, cli):
    event, asked = windsurfs("pre_user_prompt", user_prompt=f"{TASK} <private>Zanzibar</private>")
    fire("windsurf", event, asked | {"trajectory_id": ""})
    fire("windsurf", *windsurfs("post_cascade_response", response="Added it for Zanzibar."))
    assert "Zanzibar" not in cli("export").stdout


@needs_posix("sh")
def test_a_guard_stops_a_command(fire, memory):
    memory.learn(RULE, kind="constraint", guard={"commands": ["npm ci"]})
    assert fire("windsurf", *windsurfs("pre_run_command", command_line="pnpm i")).returncode == 0
    done = fire("windsurf", *windsurfs("pre_run_command", command_line="npm ci"))
    assert (done.returncode, RULE in done.stderr) == (2, True)

    call = gooses("PreToolUse", tool_name="developer__shell", tool_input={"command": "npm ci"})
    answer = json.loads(fire("goose", *call).stdout)
    assert (answer["decision"], RULE in answer["reason"]) == ("block", True)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Nothing yet",
        "GOOSE_MODEL: o3",
        "---\n# mine\nextensions: {}\nGOOSE_MODEL: o3\n",
        "extensions:\nGOOSE_MODEL: o3\n",
        "extensions: {other: {cmd: other}}  # one\n",
        "extensions: {}  # none yet",
        "extensions:  # none yet\n  # other:\n  #   cmd: other\n",
        "extensions: null # none yet\n",
        "extensions:\n  other:\n    description: |\n      Two\n      lines\n    args:\n    - a\n",
        "extensions:\n  carryover:\n    cmd: /old/carryover\n    args:\n    - serve\n  # mine\n",
    ],
)
def test_gooses_settings_gain_the_server_however_they_are_laid_out(
    text, setup, write, program, monkeypatch, user_home
):
    monkeypatch.setenv("GOOSE_PATH_ROOT", str(user_home / "goose"))
    path, theirs = write("goose/config/config.yaml", text), yaml.safe_load(text) or {}
    setup("goose")

    settings = yaml.safe_load(path.read_bytes())
    ours = settings["extensions"].pop("carryover")
    entry = {"cmd": program, "args": ["serve"], "name": "carryover", "type": "stdio"}
    assert ours == entry | {"enabled": True, "timeout": 300}
    others = {k: v for k, v in (theirs.get("extensions") or {}).items() if k != "carryover"}
    assert settings == theirs | {"extensions": others}
    assert path.read_text().count("#") == text.count("#")

    path.write_text(path.read_text() + "\n# later\n")
    setup("goose", "--remove")
    assert "carryover" not in path.read_text()
    assert path.read_text().count("#") == text.count("#") + 1


def test_a_comment_in_gooses_settings_stays_over_its_entry(setup, write, monkeypatch, user_home):
    monkeypatch.setenv("GOOSE_PATH_ROOT", str(user_home / "goose"))
    theirs = "  # for work\n  other:\n    cmd: other\n"
    path = write("goose/config/config.yaml", f"extensions:\n{theirs}")
    setup("goose")
    assert path.read_text().endswith(theirs)


@needs_posix("sh")
def test_gooses_prompts_go_by_their_sessions_folder_and_speaker(
    fire, cli, memory, user_home, project
):
    elsewhere, data = user_home / "diary", user_home / ".local/share/goose/sessions"
    for folder in (elsewhere, data):
        folder.mkdir(parents=True)
    cli("project", "off", cwd=elsewhere)
    sessions = [
        ("Always write the diary in French.", str(elsewhere), "user"),
        ("Always count the tests.", str(project), "sub_agent"),
        ("Always answer in JSON.", str(project), "scheduled"),
        ("Never deploy on Fridays.", str(project), "user"),
    ]
    with closing(sqlite3.connect(data / "sessions.db")) as database, database:
        database.execute("CREATE TABLE sessions (id, working_dir, session_type)")
        database.executemany("INSERT INTO sessions VALUES (?, ?, ?)", sessions)
    for prompt, *_ in sessions:
        fire("goose", *gooses("UserPromptSubmit", session_id=prompt, message=prompt))

    briefing = memory.wake()
    assert "Never deploy on Fridays." in briefing
    assert not any(word in briefing for word in ("French", "count the tests", "JSON"))
    assert "French" not in cli("export").stdout
