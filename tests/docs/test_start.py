"""The session that getting-started.md shows, in the clients' own programs."""

import re
from pathlib import Path

from carryover.clients.headless import SERVER
from tests.support.examples import is_shown
from tests.support.git import git, new_repository
from tests.support.mock_model import Call, MockModel, Say
from tests.support.real_clients import Claude, Codex
from tests.support.runs import ended_runs

PAGE = (Path(__file__).parents[2] / "docs" / "getting-started.md").read_text("utf-8")
MEMORIES = [
    {
        "content": "Tests use a real database, not mocks.",
        "kind": "preference",
        "quote": "we tend to hit a real database in these",
    },
    {
        "content": "Use pnpm here, not npm.",
        "kind": "constraint",
        "quote": "it's pnpm here, not npm",
        "guard": {"commands": ["npm install"]},
    },
]


def block(opening):
    [found] = re.findall(rf"^```\w+\n({re.escape(opening)}.*?)^```$", PAGE, re.S | re.M)
    return found


def distil(request):
    text = request.text.replace("\\", "")
    lease = re.findall(r'"lease": ?"(\w+)"', text)[-1]
    said = re.findall(r'"entry_id": ?"(\w+)",\s*"role": ?"user"', text)[-1]
    memories = [memory | {"from": [said]} for memory in MEMORIES]
    return Call("consolidate", {"action": "commit", "lease": lease, "memories": memories}, SERVER)


def test_the_first_session_goes_as_the_page_shows(cli, memory, user_home, project):
    new_repository(project)
    git(project, "switch", "--create", "coupons")
    task, answer, remark, last = re.findall(r"^(?:You|Agent): +(.*)", block("You:"), re.M)
    with MockModel() as model:
        claude, codex = (
            kind(user_home, model, CARRYOVER_HEADLESS_IS_TYPED="on") for kind in (Claude, Codex)
        )
        cli("setup", "--client", "claude", "--client", "codex", "--yes")
        codex.trust_hooks()

        # Each headless prompt ends a session, and only the last is to start a run.
        model.script(Say(answer))
        Claude(user_home, model, **claude.environment, CARRYOVER_DISTIL="off").ask(
            task, folder=project
        )
        begin = Call("consolidate", {"action": "begin"}, SERVER)
        model.script(Say(last), begin, distil, Say("Saved two."))
        claude.ask(remark, "--continue", folder=project)
        ended_runs(memory)
        review = cli("review").stdout

        model.script(Call("exec_command", {"cmd": "npm install"}), Say("I'll use pnpm."))
        codex.ask("continue", folder=project)
        briefed, stopped = (request.text for request in model.requests[:2])
        ended_runs(memory)

    ids = {}
    assert is_shown(block("$ carryover review").partition("\n")[2], review, ids), review
    for tag, text in (("carryover-briefing", briefed), ("carryover-guard", stopped)):
        [given] = re.findall(f"<{tag}>.*?</{tag}>", text, re.S)
        assert is_shown(block(f"<{tag}>"), given, ids), given
