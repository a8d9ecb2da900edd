import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from carryover.clients.catalog import NAMES
from carryover.clients.launcher import Launcher, split_command
from tests.support.systems import needs_posix

THEIR_HOOK = {"hooks": [{"type": "command", "command": "notify-send carryover hook done"}]}
THEIR_JSON = {
    "theme": "dunkel ☾",
    "mcpServers": {"other": {"command": "other"}},
    "servers": {},
    "hooks": {"Stop": [THEIR_HOOK], "SessionStart": []},
}
THEIR_TOML = '# mine\nmodel = "o3"\n\n[mcp_servers.other]\ncommand = "other"\n\n[tui]\nx = 1\n'
THEIR_YAML = "# mine\nextensions:\n    other:\n        args: [a]  # one\n\n# last\nMODE: 'auto'\n"
SAVED_AS = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
}


@pytest.fixture(params=NAMES)
def client(request):
    return request.param


@pytest.fixture
def settings_files(client, setup, user_home):
    plan = setup(client, "--dry-run").stdout
    paths = re.findall(r"create ~.(.*\.(?:json|toml|yaml)): (?:the MCP server|hooks)", plan)
    return [user_home / path for path in paths]


def hook_of(program, client):
    return f"{Path(program).as_posix()} hook --client {client}"


def read(path):
    return json.loads(path.read_bytes())


def test_a_client_without_settings_is_connected_and_left_as_it_was(
    client, settings_files, setup, snapshot
):
    setup(client)
    assert {"carryover" in path.read_text() for path in settings_files} == {True}

    setup(client, "--remove")
    assert snapshot() == {}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_connecting_twice_and_removing_gives_back_every_byte(
    client, settings_files, save, setup, write, snapshot, home
):
    for path in settings_files:
        as_json = json.dumps(THEIR_JSON, indent=4, ensure_ascii=False)
        write(path, save({".toml": THEIR_TOML, ".yaml": THEIR_YAML}.get(path.suffix, as_json)))
    before = snapshot()

    setup(client)
    assert "is connected" in setup(client).stdout
    backups = [path.read_bytes() for path in home.glob("client-backups/*/*")]
    assert sorted(backups) == sorted(before[path] for path in settings_files)

    setup(client, "--remove")
    assert snapshot() == before


def test_a_folder_that_two_clients_share_goes_with_the_last(setup, snapshot):
    for options in ([], ["--remove"]):
        for name in ("copilot", "vscode"):
            setup(name, *options)
    assert snapshot() == {}


def test_removing_keeps_what_the_user_added_meanwhile(setup, user_home):
    path = user_home / ".claude/settings.json"
    setup("claude")
    settings = read(path)
    settings["hooks"]["Stop"].append(THEIR_HOOK)
    settings["hooks"]["SessionEnd"][0]["hooks"] += THEIR_HOOK["hooks"]
    path.write_text(json.dumps({**settings, "model": "opus"}))

    setup("claude", "--remove")
    hooks = {"Stop": [THEIR_HOOK], "SessionEnd": [THEIR_HOOK]}
    assert read(path) == {"hooks": hooks, "model": "opus"}


def test_a_new_installation_replaces_the_old_in_place_and_keeps_the_users_options(
    setup, program, write
):
    old = 'command = "/old place/carryover"\nargs = ["serve", "--tools", "crbro"]\n'
    config = write(".codex/config.toml", f"[mcp_servers.carryover]\n{old}")
    old_hook = {"hooks": [{"type": "command", "command": "'/old place/carryover' hook"}]}
    hooks = write(".codex/hooks.json", json.dumps({"hooks": {"Stop": [old_hook, THEIR_HOOK] * 2}}))

    setup("codex")
    server = tomllib.loads(config.read_text())["mcp_servers"]["carryover"]
    assert (server["command"], server["args"]) == (program, ["serve", "--tools", "crbro"])
    assert server["env_vars"] == ["CARRYOVER_OFF"]
    commands = [group["hooks"][0]["command"] for group in read(hooks)["hooks"]["Stop"]]
    assert commands == [hook_of(program, "codex"), *[THEIR_HOOK["hooks"][0]["command"]] * 2]


def test_the_users_own_server_and_settings_are_neither_replaced_nor_removed(setup, write):
    text = 'mcp_optional_startup_grace_ms = 8000\n[mcp_servers.carryover]\nurl = "http://x/mcp"\n'
    path = write(".codex/config.toml", text)
    for options in ([], ["--remove"]):
        setup("codex", *options)
        assert path.read_text() == text


@pytest.mark.parametrize(
    "broken",
    [
        '{"hooks": {',
        '{"a": 1,}',
        "// no\n{}",
        "[]",
        '{"hooks": []}',
        '{"hooks": {"Stop": {}}}',
        b"\xff{",
    ],
)
def test_one_file_that_cannot_be_understood_keeps_the_whole_client_unchanged(
    broken, setup, write, snapshot
):
    write(".claude/settings.json", broken)
    before = snapshot(".claude*")
    assert "settings.json, so it was left alone" in setup("claude", check=False).stderr
    assert snapshot(".claude*") == before


def test_a_read_only_file_is_refused(setup, write):
    write(".gemini/settings.json", "{}").chmod(0o444)
    assert "read-only" in setup("gemini", check=False).stderr


@needs_posix("permission bits")
def test_a_linked_file_stays_linked_and_keeps_its_mode(setup, write, user_home):
    real = write("dotfiles/gemini.json", "{}\n")
    real.chmod(0o640)
    link = user_home / ".gemini/settings.json"
    link.parent.mkdir()
    link.symlink_to(real)

    setup("gemini")
    assert link.is_symlink()
    assert "carryover" in read(real)["mcpServers"]
    assert real.stat().st_mode & 0o777 == 0o640


def test_removal_works_when_carryovers_home_is_gone(setup, write, home):
    path = write(".gemini/settings.json", '{"theme": "dark"}')
    setup("gemini")
    (home / "clients.json").unlink()
    setup("gemini", "--remove")
    assert path.read_text() == '{"theme": "dark"}'


def test_clients_are_found_where_their_variables_put_them(setup, monkeypatch, tmp_path, snapshot):
    for name, variable in [("claude", "CLAUDE_CONFIG_DIR"), ("codex", "CODEX_HOME")]:
        monkeypatch.setenv(variable, str(tmp_path / name))
        setup(name)
    assert (tmp_path / "claude/.claude.json").exists()
    assert (tmp_path / "codex/hooks.json").exists()
    assert snapshot(".c*") == {}


def test_each_client_gets_hooks_in_its_own_shape(setup, program, user_home):
    for name in ("cursor", "gemini"):
        setup(name)
    cursor = read(user_home / ".cursor/hooks.json")
    assert cursor["version"] == 1
    server = read(user_home / ".cursor/mcp.json")["mcpServers"]["carryover"]
    assert server["args"] == ["serve", "--folder", "${workspaceFolder}"]
    assert cursor["hooks"]["sessionStart"][0]["command"] == hook_of(program, "cursor")
    [group] = read(user_home / ".gemini/settings.json")["hooks"]["BeforeAgent"]
    assert group["hooks"][0]["timeout"] == 15_000


@needs_posix("sh")
@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize(
    ("name", "windows"),
    [("Test Üser (2)", False), ("it's $HOME; `x`", False), ("O'Neil & Üser (2)", True)],
)
def test_a_hook_command_runs_from_an_awkward_path(shell, name, windows, write):
    echo = f"#!{sys.executable}\nimport json, sys\nprint(json.dumps(sys.argv))"
    program = write(f"{name}/carryover", echo)
    program.chmod(0o755)
    command = Launcher((os.fspath(program),), program.parent, windows).hook_command("codex")

    words = json.loads(subprocess.check_output([shell, "-c", command]))
    assert words == [str(program), "hook", "--client", "codex", "--home", str(program.parent)]
    assert split_command(command) == words


def test_a_windows_command_neither_opens_with_a_quote_nor_holds_a_backslash():
    launcher = Launcher((r"C:\Users\Test Üser (2)\carryover.exe",), windows=True)
    expected = 'C:/"Users/Test Üser (2)/carryover.exe" hook --client claude'
    assert launcher.hook_command("claude") == expected


@pytest.mark.parametrize("text", ["", "{ }", '{\n  "mcpServers": {\n    \n  }\n}'])
def test_removing_gives_an_empty_file_or_table_its_spacing_back(text, setup, write):
    path = write(".codeium/windsurf/mcp_config.json", text)
    setup("windsurf")
    setup("windsurf", "--remove")
    assert path.read_text() == text


def test_the_users_own_plugin_of_the_same_name_stays_and_hooks_run_beside_it(
    setup, write, snapshot
):
    theirs = write(".cline/plugins/carryover.js", "export default {}\n")
    before = snapshot()
    setup("cline")
    assert "is connected" in setup("cline").stdout
    assert theirs.read_bytes() == before[theirs]
    assert '"hook", "--client", "cline"' in theirs.with_name("carryover-hooks.js").read_text()
    setup("cline", "--remove")
    assert snapshot() == before


def test_a_plugin_that_the_user_has_changed_is_not_doubled_and_is_said_to_remain(setup, user_home):
    setup("cline")
    [plugin] = user_home.glob(".cline/plugins/*")
    plugin.write_text(plugin.read_text().partition("\n")[2])
    setup("cline")
    assert list(user_home.glob(".cline/plugins/*")) == [plugin]
    assert "connection, in ~/.cline/plugins/carryover.js" in setup("cline", "--remove").stdout
