import pytest

from tests.support.inside import context_of
from tests.support.mock_model import Call, MockModel, Say
from tests.support.real_clients import Claude, Codex

FACT = "Staging deploys from the release branch."
FIX = "The seed script raises StaleFixtureError until you run make fixtures."
FAILING = "echo 'StaleFixtureError: orders.json' >&2; exit 3"


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_a_real_client_gets_facts_and_fixes_and_its_calls_join_its_session(
    kind, memory, cli, user_home, project
):
    memory.learn(FACT)
    memory.learn(FIX, kind="error")
    with MockModel() as model:
        client = kind(user_home, model, MCP_CONNECT_TIMEOUT_MS=60_000)
        cli("setup", "--client", kind.name, "--yes")
        if kind is Claude:
            command = Call("Bash", {"command": FAILING})
            options = ["--allowedTools", "mcp__carryover,Bash"]
        else:
            client.trust_hooks()
            command = Call("exec_command", {"cmd": FAILING})
            options = ["-s", "danger-full-access", "-c", "mcp_optional_startup_grace_ms=60000"]
        save = Call("learn", {"content": "Refunds take five days."}, server="carryover")
        model.script(command, save, Say("Done."))
        client.ask("Which branch does staging deploy from?", *options, folder=project)

    first, second, _ = model.requests
    assert FACT in first.text
    assert FIX not in first.text
    assert FIX in second.text
    with context_of(memory).read() as work:
        entries = work.tx.entries.find(work.applying)
        [saved] = [entry for entry in entries if entry.content.startswith("Refunds")]
        assert saved.session == next(entry.session for entry in entries if entry.kind == "turn")
