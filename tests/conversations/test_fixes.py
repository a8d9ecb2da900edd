import pytest

from tests.support.tool_calls import call

MISSING = "ModuleNotFoundError: No module named 'yaml'"
TRACEBACK = f'Traceback (most recent call last):\n  File "app.py", line 1\n{MISSING}'
LINT = "src/cart.py:3:1: error: `os` imported but unused"


def play(talk, steps):
    """A step is a file to edit, or a command with its output and exit code."""
    for step in steps:
        talk.edit(step) if isinstance(step, str) else talk.run(*step)
    return talk


def test_an_error_is_kept_with_its_fix_even_across_stops(talk, stop, texts):
    stop(talk.user("Run the app").run("python app.py", TRACEBACK, 1).answer("PyYAML is missing."))
    talk.run("cat requirements.txt").run("pip install pyyaml").edit("requirements.txt")
    stop(talk.run("python app.py 2>&1 | tail -5", "Listening."))
    assert texts("error") == [
        f"`python app.py` failed with: {MISSING}\n"
        "Fix: ran `pip install pyyaml`; edited requirements.txt. PyYAML is missing."
    ]


def test_another_way_of_running_it_is_a_fix(talk, stop, texts):
    stop(talk.run("pytest", MISSING, 1).run("uv run pytest", "3 passed"))
    assert texts("error") == [f"`pytest` failed with: {MISSING}\nFix: ran it as `uv run pytest`."]


def test_an_option_that_mends_a_command_is_a_fix_for_its_like(talk, stop, texts):
    refusal = "Pull request #12 is not mergeable: use --auto to queue it."
    talk.run("gh pr merge 12 --squash", refusal, 1).run("gh pr view 12")
    stop(talk.run("gh pr merge 12 --auto --squash"))
    assert texts("error") == [
        f"`gh pr merge --squash` failed with: {refusal.replace('12', 'N')}\n"
        "Fix: ran it as `gh pr merge --auto --squash`."
    ]
    failure = {"event": "PostToolUseFailure", "error": refusal.replace("12", "31")}
    assert call("Bash", {"command": "gh pr merge 31 --auto"}, **failure) == {}
    assert call("Bash", {"command": "gh pr ready 31"}, **failure) == {}
    assert "--auto" in call("Bash", {"command": "gh pr merge 31"}, **failure)["additionalContext"]


NO_FIX = {
    "never retried": [("pytest", MISSING, 1), ("pip install yaml",)],
    "flaky": [("pytest", MISSING, 1), ("pytest", "3 passed")],
    "hidden by a pipe": [("pytest", MISSING, 1), ("pip install yaml",), ("pytest | tail", MISSING)],
    "another job": [("pytest", MISSING, 1), ("pip install yaml",), ("pytest -k other", "1 passed")],
    "only named": [("pytest", "pytest: not found", 127), ("pip install -U pytest", "Installed")],
    "looking": [("grep -r yaml .", "no such thing", 1), ("touch yaml",), ("grep -r yaml .",)],
    "edited away": [("ruff check", LINT, 1), "src/cart.py", ("ruff check",)],
    "tidied away": [("ruff check", LINT, 1), ("ruff check --fix",), ("ruff check",)],
    "edited and more": [("make", MISSING, 2), "app.py", ("make clean",), ("make",)],
    "other work": [("git checkout a", "fatal: no such ref", 1), ("git checkout -b b",)],
    "of the moment": [("git push", "error: rejected", 1), ("git pull",), ("git push",)],
}


@pytest.mark.parametrize("case", NO_FIX)
def test_no_fix_is_kept_unless_it_is_proved_and_would_help_again(case, claude, stop, texts):
    stop(play(claude.user("Get the build going"), NO_FIX[case]))
    assert texts("turn")
    assert texts("error") == []


@pytest.mark.parametrize(
    ("stopped", "passed"),
    [
        ("git commit -m x", "git commit --no-verify -m x"),
        ("git push", "git push --force-with-lease"),
        ("git add notes", "git add -f notes"),
        ("git branch -d old", "git branch -d -D old"),
        ("gh pr merge 12", "gh pr merge 12 --admin"),
        ("pip install yaml", "pip install yaml --break-system-packages"),
        ("npm run release", "HUSKY=0 npm run release"),
        ("make install", "sudo make install"),
        ("make docs", "npm config set strict-ssl false\nmake docs"),
    ],
)
def test_going_round_a_check_is_not_kept_as_a_fix(stopped, passed, claude, stop, texts):
    claude.user("Ship it").run(stopped, "error: refused by policy (see -f, -D)", 1)
    stop(play(claude, [(command,) for command in passed.splitlines()]))
    assert texts("turn")
    assert texts("error") == []


@pytest.mark.parametrize(
    "step",
    ["sudo apt install python3-yaml", "pip install --force-reinstall pyyaml", "rm -f .cache"],
)
def test_a_repair_that_only_looks_like_an_override_is_kept(step, claude, stop, texts):
    stop(claude.user("Ship it").run("make --force", MISSING, 2).run(step).run("make --force"))
    assert step in texts("error")[0]


def test_a_stored_way_round_a_check_is_not_given(memory):
    failure = {"event": "PostToolUseFailure", "error": "npm error code ERR_PEER_CLASH"}
    heading = f"`npm ci` failed with: {failure['error']}\nFix: "
    memory.learn(f"{heading}ran it as `npm ci --force`.", kind="error")
    assert call("Bash", {"command": "npm ci"}) == {}
    assert call("Bash", {"command": "npm ci"}, **failure) == {}
    memory.learn(f"{heading}ran `nvm use`.", kind="error", dedup=False)
    assert "nvm use" in call("Bash", {"command": "npm ci"}, **failure)["additionalContext"]


def test_a_fix_that_does_not_hold_goes(talk, stop, texts):
    stop(talk.run("make", MISSING, 2).run("pip install pyyaml").run("make"))
    assert len(texts("error")) == 1
    stop(talk.run("make", MISSING, 2))
    assert texts("error") == []


@pytest.mark.parametrize(
    ("later", "is_known"),
    [
        ([("git status",), ("ruff check",)], True),
        ([("pytest -x tests/", "3 passed")], False),
        ([("make test", "3 passed")], False),
        (["src/cart.py"], False),
        ([("pip install pyyaml",)], False),
    ],
)
def test_a_command_is_said_to_fail_only_while_that_is_known(later, is_known, claude, stop, memory):
    stop(play(claude.user("Add coupon codes").run("pytest tests/test_cart.py", MISSING, 1), later))
    assert ("Still failing: `pytest tests/test_cart.py`" in memory.wake()) == is_known
