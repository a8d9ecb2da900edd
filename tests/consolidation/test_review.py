"""What the user is asked: whether to distil, and about what was saved unasked."""

import json
import os
import subprocess
import sys

import pytest

from tests.consolidation.batches import entry, learn, memory_from, say

SAID = {
    "no mocks please": "Tests use a real database.",
    "we are a pnpm shop": "The package manager is pnpm.",
    "keep commits small": "Commits are small.",
}
OLD, NEW = "The connection pool size is 20.", "The connection pool size is 40."


@pytest.fixture
def distilled(memory):
    for day, quote in enumerate(SAID):
        say(memory, f"Well, {quote}. Go on.", at=f"2026-01-0{9 - day}")
    begun = memory.consolidate("begin")
    given = [memory_from(begun, quote, content=text) for quote, text in SAID.items()]
    reply = memory.consolidate("commit", lease=begun["lease"], memories=given)
    return [row["entry_id"] for row in reply["memories"]]


@pytest.fixture
def pair(memory):
    return learn(memory, OLD, at="2026-01-01"), learn(memory, NEW, at="2026-02-01")


def in_a_terminal(arguments, *answers):
    """Each answer is the text to wait for, and what to type then."""
    termios = pytest.importorskip("termios")
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "carryover", *arguments]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        for awaited, typed in answers:
            shown = b""
            while awaited.encode() not in shown:
                shown += os.read(ours, 4096)
            # A key that is pressed before the terminal is raw is thrown away.
            while len(typed) == 1 and termios.tcgetattr(theirs)[3] & termios.ICANON:
                assert process.poll() is None
            os.write(ours, typed.encode())
        assert process.wait(60) == 0
    os.close(ours)
    os.close(theirs)


def test_review_lists_only_what_was_saved_unasked_and_not_yet_kept(memory, distilled, cli):
    learn(memory, "Asked for.")
    memory.revise("verify", entries=[distilled[0]])
    listed = json.loads(cli("review", "--json").stdout)["entries"]
    assert [(row["quote"], row["content"]) for row in listed] == list(SAID.items())[1:]
    assert 'You said: "we are a pnpm shop"' in cli("review").stdout


def test_in_a_terminal_keys_keep_edit_retract_and_rule(memory, distilled, pair, cli):
    edit = [("2 of 3", "e"), ("New text", "Use pnpm 9.\n")]
    in_a_terminal(["review"], ("1 of 3", "k"), *edit, ("3 of 3", "r"), ("both hold", "n"))
    kept, edited, retracted, older = (entry(memory, each) for each in (*distilled, pair[0]))
    assert (kept["status"], edited["content"]) == ("active", "Use pnpm 9.")
    assert (retracted["status"], older["status"]) == ("retracted", "superseded")
    assert cli("review").stdout == "Nothing to review.\n"


@pytest.mark.parametrize(("replaced", "status"), [(True, "superseded"), (False, "active")])
def test_a_run_rules_on_a_pair_and_can_be_undone(memory, pair, run, peek, replaced, status):
    [asked] = peek()["pairs"]
    assert (asked["older"]["content"], asked["newer"]["content"]) == (OLD, NEW)
    run(rulings=[{"pair": asked["pair"], "replaced": replaced}])
    assert (entry(memory, pair[0])["status"], "pairs" in peek()) == (status, False)
    memory.consolidate("undo")
    assert (entry(memory, pair[0])["status"], peek()["pairs"]) == ("active", [asked])


def test_a_pair_that_a_run_left_open_goes_to_the_user_and_no_other_run(pair, run, peek, cli):
    run()
    assert "pairs" not in peek()
    assert OLD in cli("review").stdout


@pytest.mark.parametrize(("typed", "setting"), [("\r\n", "on"), ("n\n", "off")])
def test_setup_asks_once_whether_to_distil(home, cli, typed, setting):
    assert "on your plan or API key" in cli("setup", "--dry-run").stdout
    assert not (home / "config.toml").exists()
    in_a_terminal(["setup"], ("Add it?", "n\n"), ("in the background?", typed))
    cli("setup", "--yes")
    assert f'distil = "{setting}"' in (home / "config.toml").read_text()
