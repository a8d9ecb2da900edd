"""The command line as a person sees it."""

import json
import os
import re
import shlex
import subprocess
import sys

import click
import pytest

from carryover.cli.guide import EXAMPLES, SECTIONS
from carryover.cli.main import group

pty = pytest.importorskip("pty")

HOSTILE = "Clear \x1b[2J\x1b]0;title\x07 \x9b31m\r\x0b\x0c\x08\u202e [bold]the[/bold] screen"
COLOUR = re.compile(r"\x1b\[[\d;]*m")


def in_terminal(*arguments, **environment):
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "carryover", *arguments],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "80", "NO_COLOR": ""} | environment,
    )
    os.close(theirs)
    output = b""
    with open(ours, "rb", buffering=0) as screen:
        try:
            while chunk := screen.read(4096):
                output += chunk
        except OSError:
            pass
    process.wait()
    return output.decode().replace("\r\n", "\n")


def test_stored_control_characters_never_reach_the_terminal(memory):
    entry_id = memory.learn(HOSTILE, topic=HOSTILE, by=HOSTILE)["entry_id"]
    memory.checkpoint(HOSTILE)
    for arguments in (
        ["recall", "screen"],
        ["inspect", "recent"],
        ["inspect", "entries", entry_id],
    ):
        shown = COLOUR.sub("", in_terminal(*arguments, COLUMNS="300"))
        assert "[bold]the[/bold]" in shown
        assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", shown), arguments


def test_a_terminal_gets_a_fitted_table_and_a_pipe_plain_lines(memory, cli):
    text = "A long note that has to be wrapped to fit on the screen. " * 3
    entry_id = memory.learn(text)["entry_id"]
    assert COLOUR.search(in_terminal("inspect", "recent"))
    plain = in_terminal("inspect", "recent", NO_COLOR="1")
    assert "\x1b" not in plain
    assert entry_id in plain
    assert max(map(len, plain.splitlines())) <= 80

    piped = cli("inspect", "recent")
    header, row = (line.split("\t") for line in piped.stdout.splitlines())
    assert (header[0], row[0], row[-1], piped.stderr) == ("id", entry_id, text.strip(), "")


def test_doctor_is_coloured_unless_the_user_wants_no_colour():
    assert COLOUR.search(in_terminal("doctor"))
    assert "\x1b" not in in_terminal("doctor", NO_COLOR="1")


def test_text_can_be_piped_in_and_ids_given_as_words(cli):
    entry_id = json.loads(cli("learn", "--json", input="We deploy on Fridays.").stdout)["entry_id"]
    cli("revise", "edit", entry_id, "--content", "-", input="We deploy on Mondays.")
    assert "Mondays" in cli("recall", "when", "do", "we", "deploy").stdout
    assert "Erased 1 entry" in cli("forget", entry_id).stdout


def test_the_shell_completes_commands_and_choices(cli, monkeypatch):
    assert "_CARRYOVER_COMPLETE" in cli("completion", "zsh").stdout
    monkeypatch.setenv("_CARRYOVER_COMPLETE", "bash_complete")
    for typed, expected in (("reca", "recall"), ("learn x --kind dec", "decision")):
        monkeypatch.setenv("COMP_WORDS", f"carryover {typed}")
        monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
        assert cli().stdout == f"plain,{expected}\n"


@pytest.mark.parametrize("name", group.list_commands(click.Context(group)))
def test_each_command_is_in_the_help_with_examples_that_parse(name, project, user_home):
    assert name in {name for names in SECTIONS.values() for name in names}
    for file in ("CLAUDE.md", "memory-copy.db", "~/.crbro"):
        (project / file).parent.mkdir(exist_ok=True)
        (project / file).touch()
    for example in EXAMPLES[name]:
        command, words = group, shlex.split(re.split(" [<>] ", example)[0])
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), words.pop(0))
        assert command.make_context(name, words, **group.context_settings).args == []


def test_a_guard_and_a_new_scope_are_confirmed(cli):
    saved = cli("learn", "Use pnpm.", "--guard-command", "npm i", "--guard-path", "*.lock").stdout
    assert "Its guard forbids `npm i`, edits to *.lock." in saved
    entry_id = saved.split()[1]
    assert (
        "forbids `npm ci`." in cli("revise", "edit", entry_id, "--guard-command", "npm ci").stdout
    )
    for scope in ("global", "project"):
        assert f"\t{scope}\t" in cli("revise", "move", entry_id, "--scope", scope).stdout
