import json
import re
import subprocess

import pytest

from carryover.system.hook_health import read_health
from tests.support.hooks import fire, prompt, run_hook
from tests.support.systems import needs_posix
from tests.support.transcripts import ClaudeTranscript

RULE = "Use pnpm, never npm, in the admin folder."
OTHER_RULE = "Write commit subjects in the imperative."


def test_a_session_starts_with_the_briefing_and_gets_it_again_after_compaction(memory, home):
    memory.learn(RULE, kind="constraint")
    assert RULE in fire("SessionStart", source="startup")
    assert RULE in fire("SessionStart", source="compact")
    health = read_health(home, "claude")
    assert set(health) == {"ran", "injected"}
    assert (health["injected"].event, health["injected"].detail) == ("SessionStart", "1 entry")


def test_the_user_is_told_once_how_much_was_saved_where_they_can_see_it(user_home, project, cli):
    def told(client="claude", source="startup"):
        start = {"hook_event_name": "SessionStart", "cwd": str(project), "source": source}
        output = run_hook(json.dumps(start).encode(), "--client", client)
        return json.loads(output or "{}").get("systemMessage")

    def say(*rules):
        session = ClaudeTranscript(user_home, project)
        for rule in rules:
            session.user(f"Remember that {rule}").answer("Noted.")
        run_hook(session.payload().encode())

    assert told() is None
    say("staging deploys from the release branch.", "the admin API needs the VPN.")
    assert told("cursor") is told(source="compact") is None
    assert told().startswith("Carryover saved 2 things")
    assert told() is None
    say("invoices are stored in cents.")
    assert "saved 1 thing " in told("codex")
    assert "cents" in cli("review").stdout


@needs_posix("permission bits")
def test_with_nothing_saved_it_is_silent_and_the_new_home_is_private(home):
    assert fire("SessionStart", source="startup") == ""
    assert home.stat().st_mode & 0o077 == 0


def test_a_subagent_gets_the_rules_briefly_and_not_the_sessions_task(memory):
    memory.learn(RULE, kind="constraint", importance=5)
    for number in range(40):
        memory.learn(f"Service {number} must never be restarted by hand.", kind="constraint")
    memory.checkpoint("Half-way through the invoice export.")
    short = fire("SubagentStart", agent_id="a1", agent_type="Explore")
    assert RULE in short
    assert "invoice export" not in short
    assert len(short) <= 1200
    # What a subagent was told is not in the session's context.
    assert RULE in prompt("Can I use npm in the admin folder?")


@pytest.mark.parametrize(
    ("client", "files", "is_left_out"),
    [
        (
            "claude",
            {"CLAUDE.md": "# Rules\n\n- **Use `pnpm`**, never npm,\n  in the admin folder\n"},
            True,
        ),
        ("claude", {"CLAUDE.md": "See @AGENTS.md.", "AGENTS.md": f"@CLAUDE.md\n\n1. {RULE}"}, True),
        ("claude", {"../user/.claude/CLAUDE.md": f"Be brief. {RULE}".encode("utf-16")}, True),
        (
            "claude",
            {"CLAUDE.md": f"<!-- {RULE} -->\nUse npm, never pnpm, in the admin folder."},
            False,
        ),
        ("codex", {"AGENTS.md": f"\ufeff{RULE}\r\n"}, True),
        ("claude", {"AGENTS.md": RULE}, True),
        ("claude", {"AGENTS.md": RULE, "CLAUDE.md": "Be brief."}, False),
        ("claude", {".claude/rules/tools.md": RULE}, True),
        ("codex", {"CLAUDE.md": RULE}, False),
        ("codex", {"AGENTS.md": RULE, "AGENTS.override.md": "Be brief."}, False),
    ],
)
def test_what_the_clients_own_instructions_say_is_left_out(
    memory, project, client, files, is_left_out
):
    memory.learn(RULE, kind="constraint")
    memory.learn(OTHER_RULE, kind="constraint")
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    briefing = fire("SessionStart", client)
    assert OTHER_RULE in briefing
    assert (RULE not in briefing) == is_left_out


@pytest.mark.parametrize(
    "sentence", ["Never deploy service {} on a Friday.", "服务{}绝对不能在周五部署" * 9]
)
def test_a_huge_store_gives_whole_items_within_every_clients_cap(memory, sentence):
    huge = memory.learn(
        "Runbook. " + "Turn it off and on. " * 4000, kind="constraint", importance=5
    )
    rules = [sentence.replace("{}", str(number)) for number in range(100)]
    for batch, kind in ((rules[:50], "constraint"), (rules[50:], "goal")):
        memory.checkpoint(kind, memories=[{"content": rule, "kind": kind} for rule in batch])
    briefing = fire("SessionStart")
    assert len(briefing.encode()) <= 9000
    assert huge["entry_id"] in briefing
    assert "Turn it off" not in briefing
    shown = [
        re.split(r" [(\[]", line[2:])[0]
        for line in briefing.splitlines()
        if "deploy" in line or "部署" in line
    ]
    assert len(shown) > 10
    assert set(shown) <= set(rules)


def test_hooks_leave_nothing_in_the_repository(memory, project):
    subprocess.run(["git", "init", "-q"], check=True)
    folders = [project / f"part{number}" for number in range(3)]
    for folder in folders:
        folder.mkdir()
    memory.learn(RULE)
    before = sorted(project.rglob("*"))
    assert fire("SessionStart")
    assert [RULE in prompt("npm in the admin folder?", cwd=each) for each in folders] == [1, 0, 0]
    fire("Stop")
    assert sorted(project.rglob("*")) == before


def test_nothing_is_injected_when_switched_off_or_in_a_project_that_is_off(
    memory, cli, monkeypatch
):
    memory.learn(RULE, kind="preference")
    with monkeypatch.context() as patched:
        patched.setenv("CARRYOVER_OFF", "1")
        assert fire("SessionStart") == ""
    cli("project", "off")
    assert fire("SessionStart") == prompt("npm in the admin folder?") == ""
