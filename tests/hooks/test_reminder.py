"""The line that asks the agent to save what a prompt may hold."""

import json

import pytest

from tests.support.hooks import prompt

RULE = "Never run the migrations by hand on staging."
SOFT_RULES = (
    "fyi the payments team owns everything under billing, so changes there go through them",
    "I like small commits with a short subject line",
)


@pytest.fixture
def server(real_models, serve, monkeypatch):
    monkeypatch.setenv("CARRYOVER_SERVER_WAIT_MS", "2500")
    started = serve()
    started.call("recall", query="warm up", effort="fast")
    return started


def test_a_cue_gets_one_short_line_that_names_the_tool_and_is_no_memory():
    [line] = prompt(RULE).splitlines()
    assert "`learn`" in line
    assert len(line) < 200
    assert not line.startswith("- ")
    assert prompt("Run the tests and show me what fails.") == ""


def test_with_a_server_a_rule_needs_no_cue(server):
    assert all("`learn`" in prompt(rule) for rule in SOFT_RULES)
    assert prompt("Run the tests and show me what fails.") == prompt("commit and push") == ""


def test_what_the_user_said_in_an_earlier_session_is_called_a_repeat(memory):
    memory.learn(RULE, kind="turn", by="assistant", at="2025-03-01")
    again = "Again: don't run migrations by hand on staging. Now mend the login page."
    assert "earlier session" not in prompt(again)
    memory.learn(f"Good. {RULE}", kind="turn", by="user", at="2025-03-04")
    [line] = prompt(again).splitlines()
    assert "earlier session (2025-03-04)" in line
    assert len(line) < 200
    assert "earlier session" not in prompt("Never deploy staging on a Friday.")


@pytest.mark.parametrize(
    "pasted",
    [
        "ValueError: the tenant header must never be empty on staging",
        "[12:04:55] the tenant header must never be empty on staging",
        "```\nthe tenant header must never be empty on staging\n```",
        "> the tenant header must never be empty on staging",
        "The page shows:\nthe tenant header must never be empty on staging",
    ],
)
def test_what_is_pasted_again_is_no_repeat_but_a_rule_beside_it_is(memory, pasted):
    again = f"The checkout page is still broken.\n{pasted}"
    memory.learn(f"{RULE}\n{again}", kind="turn", by="user", at="2025-03-04")
    assert "earlier session" not in prompt(again)
    assert "earlier session" not in prompt("The tenant header must never be empty on staging.")
    assert "earlier session" in prompt(f"{RULE}\n{pasted}")


@pytest.mark.parametrize(
    "text",
    [
        f"<private>{RULE}</private> Mend the login page.",
        "Always sign in with <PRIVATE>the admin account</PRIVATE> on staging.",
        f"<system-reminder>{RULE}</system-reminder> Mend the login page.",
        f"Implement the following plan: {RULE}",
    ],
)
def test_private_text_and_a_programs_are_never_asked_about(text):
    assert prompt(text) == ""


def test_a_script_is_never_asked_about(monkeypatch, tmp_path):
    rollout = tmp_path / "rollout.jsonl"
    for source, is_asked in (("exec", False), ("cli", True)):
        rollout.write_text(json.dumps({"type": "session_meta", "payload": {"source": source}}))
        assert bool(prompt(RULE, client="codex", transcript_path=rollout)) == is_asked
    assert prompt(RULE, agent_id="a1") == ""
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    assert prompt(RULE) == ""
    monkeypatch.setenv("CARRYOVER_HEADLESS_IS_TYPED", "on")
    assert prompt(RULE)


def test_a_request_to_forget_gets_no_memory_and_no_call_to_save(memory):
    memory.learn(RULE)
    [line] = prompt("Forget that I said never to run migrations by hand on staging.").splitlines()
    assert "`forget`" in line
    assert "learn" not in line
