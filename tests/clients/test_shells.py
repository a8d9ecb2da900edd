"""A client hands a hook's command to a shell, and doesn't say which."""

import json
import os
import shutil
import subprocess

import pytest


@pytest.mark.parametrize("folder", ["memory", "O'Neil & Üser (2)"])
def test_the_command_that_setup_wrote_briefs_a_session_through_the_systems_shells(
    folder, cli, setup, user_home, monkeypatch
):
    monkeypatch.setenv("CARRYOVER_HOME", str(user_home / folder))
    cli("learn", "--kind", "goal", "Ship the invoice export to Zürich.")
    setup("claude")
    monkeypatch.delenv("CARRYOVER_HOME")
    settings = json.loads((user_home / ".claude" / "settings.json").read_bytes())
    command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]

    others = [[path, "-c", command] for name in ("bash", "pwsh") if (path := shutil.which(name))]
    for number, line in enumerate([command, *others]):
        event = {"hook_event_name": "SessionStart", "session_id": f"s{number}", "cwd": os.getcwd()}
        output = subprocess.check_output(
            line, shell=line is command, input=json.dumps(event).encode()
        )
        assert "to Zürich" in json.loads(output)["hookSpecificOutput"]["additionalContext"]
