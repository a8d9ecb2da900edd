import json
import os
import subprocess
import sys
import tomllib

import pytest

from carryover.clients.catalog import CLIENTS
from carryover.clients.connecting import Connector
from carryover.clients.launcher import Launcher, split_command
from carryover.entries.context import system_clock
from carryover.model.errors import InvalidInput
from tests.support.systems import needs_posix

THEIR_HOOK = {"hooks": [{"type": "command", "command": "notify-send carryover hook done"}]}
THEIR_JSON = {
    "theme": "dunkel ☾",
    "mcpServers": {"other": {"command": "other"}},
    "servers": {},
    "hooks": {"Stop": [THEIR_HOOK], "SessionStart": []},
}
THEIR_TOML = '# mine\nmodel = "o3"\n\n[mcp_servers.other]\ncommand = "other"\n\n[tui]\nx = 1\n'
SAVED_AS = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
}


@pytest.fixture(params=CLIENTS)
def client(request):
    return CLIENTS[request.param]()


def read(path):
    return json.loads(path.read_bytes())


def test_a_client_without_settings_is_connected_and_left_as_it_was(client, connector, snapshot):
    connector.apply(client)
    for settings in client.settings:
        assert any(part.programs(settings.read()) for part in settings.parts)

    connector.apply(client, remove=True)
    assert snapshot() == {}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_connecting_twice_and_removing_gives_back_every_byte(
    client, save, connector, write, snapshot, home
):
    for settings in client.settings:
        is_toml = settings.path.suffix == ".toml"
        text = THEIR_TOML if is_toml else json.dumps(THEIR_JSON, indent=4, ensure_ascii=False)
        write(settings.path, save(text))
    before = snapshot()

    connector.apply(client)
    assert connector.plan(client) == []
    backups = [path.read_bytes() for path in home.glob("client-backups/*/*")]
    assert sorted(backups) == sorted(before[settings.path] for settings in client.settings)

    connector.apply(client, remove=True)
    assert snapshot() == before


def test_removing_keeps_what_the_user_added_meanwhile(connector, user_home):
    claude, path = CLIENTS["claude"](), user_home / ".claude/settings.json"
    connector.apply(claude)
    settings = read(path)
    settings["hooks"]["Stop"].append(THEIR_HOOK)
    settings["hooks"]["SessionEnd"][0]["hooks"] += THEIR_HOOK["hooks"]
    path.write_text(json.dumps({**settings, "model": "opus"}))

    connector.apply(claude, remove=True)
    hooks = {"Stop": [THEIR_HOOK], "SessionEnd": [THEIR_HOOK]}
    assert read(path) == {"hooks": hooks, "model": "opus"}


def test_a_new_installation_replaces_the_old_in_place_and_keeps_the_users_options(
    connector, launcher, home, user_home
):
    codex = CLIENTS["codex"]()
    Connector(home, Launcher(("/old place/carryover",)), system_clock).apply(codex)
    config, hooks = (settings.path for settings in codex.settings)
    config.write_text(config.read_text().replace('"serve"', '"serve", "--tools", "crbro"'))
    stop = [*read(hooks)["hooks"]["Stop"], THEIR_HOOK]
    hooks.write_text(json.dumps({"hooks": {"Stop": stop * 2}}))

    connector.apply(codex)
    server = tomllib.loads(config.read_text())["mcp_servers"]["carryover"]
    assert server == {"command": launcher.words[0], "args": ["serve", "--tools", "crbro"]}
    commands = [group["hooks"][0]["command"] for group in read(hooks)["hooks"]["Stop"]]
    assert commands == [launcher.hook_command("codex"), *[THEIR_HOOK["hooks"][0]["command"]] * 2]


def test_the_users_own_server_and_settings_are_neither_replaced_nor_removed(connector, write):
    text = 'mcp_optional_startup_grace_ms = 8000\n[mcp_servers.carryover]\nurl = "http://x/mcp"\n'
    path = write(".codex/config.toml", text)
    for remove in (False, True):
        connector.apply(CLIENTS["codex"](), remove)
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
    broken, connector, write, snapshot
):
    write(".claude/settings.json", broken)
    before = snapshot()
    with pytest.raises(InvalidInput, match=r"settings\.json, so it was left alone"):
        connector.apply(CLIENTS["claude"]())
    assert snapshot() == before


def test_a_read_only_file_is_refused(connector, write):
    write(".gemini/settings.json", "{}").chmod(0o444)
    with pytest.raises(InvalidInput, match="read-only"):
        connector.apply(CLIENTS["gemini"]())


@needs_posix("permission bits")
def test_a_linked_file_stays_linked_and_keeps_its_mode(connector, write, user_home):
    real = write("dotfiles/gemini.json", "{}\n")
    real.chmod(0o640)
    link = user_home / ".gemini/settings.json"
    link.parent.mkdir()
    link.symlink_to(real)

    connector.apply(CLIENTS["gemini"]())
    assert link.is_symlink()
    assert "carryover" in read(real)["mcpServers"]
    assert real.stat().st_mode & 0o777 == 0o640


def test_removal_works_when_carryovers_home_is_gone(connector, write, home):
    path = write(".gemini/settings.json", '{"theme": "dark"}')
    connector.apply(CLIENTS["gemini"]())
    (home / "clients.json").unlink()
    connector.apply(CLIENTS["gemini"](), remove=True)
    assert path.read_text() == '{"theme": "dark"}'


def test_clients_are_found_where_their_variables_put_them(
    connector, monkeypatch, tmp_path, snapshot
):
    for name, variable in [("claude", "CLAUDE_CONFIG_DIR"), ("codex", "CODEX_HOME")]:
        monkeypatch.setenv(variable, str(tmp_path / name))
        connector.apply(CLIENTS[name]())
    assert (tmp_path / "claude/.claude.json").exists()
    assert (tmp_path / "codex/hooks.json").exists()
    assert snapshot() == {}


def test_each_client_gets_hooks_in_its_own_shape(connector, launcher, user_home):
    for name in ("cursor", "gemini"):
        connector.apply(CLIENTS[name]())
    cursor = read(user_home / ".cursor/hooks.json")
    assert cursor["version"] == 1
    assert cursor["hooks"]["sessionStart"][0]["command"] == launcher.hook_command("cursor")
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
