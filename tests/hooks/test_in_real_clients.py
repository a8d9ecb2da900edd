import pytest

from tests.support.inside import context_of
from tests.support.mock_model import Call, MockModel, Say
from tests.support.real_clients import Claude, Codex, Copilot, OpenCode

FACT = "Staging deploys from the release branch."
FIX = "The seed script raises StaleFixtureError until you run make fixtures."
FAILING = "echo 'StaleFixtureError: orders.json' >&2; exit 3"


@pytest.mark.parametrize("kind", [Claude, Codex, Copilot, OpenCode])
def test_a_real_client_gets_facts_and_fixes_and_its_calls_join_its_session(
    kind, memory, cli, user_home, project
):
    memory.learn(FACT)
    memory.learn(FIX, kind="error")
    with MockModel() as model:
        client = kind(user_home, model)
        cli("setup", "--client", kind.name, "--yes")
        shell = "Bash" if kind is Claude else "bash"
        command = Call(shell, {"command": FAILING, "description": "Seed"})
        if kind is Codex:
            client.trust_hooks()
            command = Call("exec_command", {"cmd": FAILING})
        save = Call("learn", {"content": "Refunds take five days."}, server="carryover")
        model.script(command, save, Say("Done."))
        client.ask("Which branch does staging deploy from?", *kind.unattended, folder=project)

    first, second, _ = model.requests
    assert first.text.count(FACT) == 1
    assert FIX not in first.text
    assert FIX in second.text
    with context_of(memory).read() as work:
        entries = work.tx.entries.find(work.applying)
        [saved] = [entry for entry in entries if entry.content.startswith("Refunds")]
        assert saved.session == next(entry.session for entry in entries if entry.kind == "turn")
