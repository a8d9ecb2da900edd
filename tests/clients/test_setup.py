import json
import os
import subprocess
import sys
import tomllib

import pytest

from carryover import CarryoverError
from carryover.clients.launcher import Launcher, split_command
from carryover.clients.trial import save_and_recall
from carryover.system.config import load_config
from tests.support.systems import needs_posix


def test_with_no_terminal_it_shows_its_plan_proves_the_server_and_changes_no_client(
    cli, write, snapshot, home
):
    write(".claude/settings.json", "{}")
    before = snapshot()
    output = cli("setup", input="y\n").stdout

    assert "edit ~/.claude/settings.json" in output
    assert "--yes" in output
    assert "It works" in output
    assert snapshot() == before
    assert not (home / "memory.db").exists()


def test_a_dry_run_writes_nothing_at_all(cli, user_home):
    output = cli("setup", "--dry-run", "--yes", "--client", "codex").stdout
    assert "create ~/.codex/hooks.json" in output
    assert list(user_home.iterdir()) == []


def test_with_no_client_it_prints_an_entry_to_paste(cli, program):
    output = cli("setup", "--dry-run").stdout
    entry, _ = json.JSONDecoder().raw_decode(output, output.index("{"))
    assert entry["mcpServers"]["carryover"] == {"command": program, "args": ["serve"]}


@needs_posix("pseudo-terminals")
@pytest.mark.parametrize(("answer", "removed"), [(b"n\n", False), (b"y\n", True)])
def test_in_a_terminal_it_asks(answer, removed, setup, user_home):
    setup("cursor")
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    command = [sys.executable, "-m", "carryover", "setup", "--remove"]
    subprocess.run(command, stdin=terminal, capture_output=True, check=True)
    os.close(keyboard)
    os.close(terminal)
    assert (user_home / ".cursor").exists() != removed


def test_a_broken_client_fails_alone_and_given_settings_reach_the_others(
    cli, write, user_home, tmp_path, monkeypatch
):
    broken = write(".claude/settings.json", "{ oops")
    write(".codex/config.toml", "")
    elsewhere = tmp_path / "my memory"
    monkeypatch.setenv("CARRYOVER_HOME", str(elsewhere))
    monkeypatch.setenv("CARRYOVER_OFF", "1")
    done = cli("setup", "--yes", check=False)

    assert done.returncode == 1
    assert "~/.claude/settings.json" in done.stderr
    assert broken.read_text() == "{ oops"
    assert "/hooks" in done.stdout
    assert tomllib.loads((elsewhere / "config.toml").read_text()) == {
        "models": "off",
        "distil": "on",
    }
    codex = tomllib.loads((user_home / ".codex/config.toml").read_text("utf-8"))
    assert codex["mcp_servers"]["carryover"]["env"] == {"CARRYOVER_HOME": str(elsewhere)}
    assert "hooks" not in codex
    [stop] = json.loads((user_home / ".codex/hooks.json").read_bytes())["hooks"]["Stop"]
    assert split_command(stop["hooks"][0]["command"])[-2:] == ["--home", elsewhere.as_posix()]


def test_the_trial_uses_the_models(real_models, cli):
    assert "recalled it by meaning" in cli("setup").stdout


def test_the_trial_says_why_a_server_failed():
    broken = Launcher((sys.executable, "-c", "raise SystemExit('No module named mcp')"))
    with pytest.raises(CarryoverError, match="failed its trial: No module named mcp"):
        save_and_recall(broken, load_config())


def test_removing_keeps_the_memories_and_says_so(cli, setup, memory, snapshot):
    memory.learn("Deploys are on Fridays.")
    setup("claude")
    output = cli("setup", "--remove", "--yes").stdout

    assert snapshot() == {}
    assert "your memories and settings, in ~/.carryover" in output
    assert memory.recall("deploys")["results"]


def test_purging_needs_consent_and_erases_only_what_is_carryovers(cli, memory, home):
    memory.learn("Deploys are on Fridays.")
    memory.close()
    (home / "thesis.txt").write_text("mine")

    cli("setup", "--remove", "--purge")
    assert (home / "memory.db").exists()
    cli("setup", "--remove", "--purge", "--yes")
    assert [path.name for path in home.iterdir()] == ["thesis.txt"]


def test_purging_is_refused_where_the_home_is_the_users_own(cli, write, user_home, monkeypatch):
    theirs = write("backups/photos.tar", "mine")
    monkeypatch.setenv("CARRYOVER_HOME", str(user_home))
    assert cli("setup", "--remove", "--purge", "--yes", check=False).returncode == 1
    assert theirs.exists()


@pytest.mark.parametrize(
    "arguments", [["--purge"], ["--remove", "--purge", "--client", "codex"], ["--client", "emacs"]]
)
def test_flags_that_make_no_sense_are_usage_errors(cli, arguments):
    assert cli("setup", *arguments, check=False).returncode == 2
