"""After nothing but `carryover setup --yes`, in the clients' own programs."""

import json
from pathlib import Path

import pytest

from tests.support.git import git, new_repository
from tests.support.mock_model import Call, Say, UsageLimit
from tests.support.real_clients import Claude, Codex, Gemini

ROOT = Path(__file__).parents[2]
FACT = "Staging deploys from the release branch."


@pytest.fixture
def connect(setup, write):
    write(".carryover/config.toml", 'models = "off"\ndistil = "off"\nheadless_is_typed = true\n')
    return setup


def test_codex_continues_where_claude_code_hit_its_limit(cli, model, user_home, project):
    new_repository(project)
    typed = {"CARRYOVER_HEADLESS_IS_TYPED": "on"}
    claude, codex = Claude(user_home, model, **typed), Codex(user_home, model, **typed)
    (user_home / ".claude").mkdir()
    cli("setup", "--yes")
    untrusted = cli("doctor", check=False)
    assert untrusted.returncode == 1
    assert "/hooks" in untrusted.stdout
    codex.trust_hooks()

    model.script(Say("I'll start with npm install."))
    claude.ask("Add a coupon field to the checkout form", folder=project)
    model.script(UsageLimit())
    assert claude.ask("no, use pnpm here", "--continue", folder=project, check=False).returncode

    model.script(Say("Carrying on."))
    codex.ask("continue", folder=project)
    [request] = model.requests
    assert "use pnpm here" in request.text
    assert "Add a coupon field to the checkout form" in request.text

    report = cli("doctor").stdout
    assert "last captured" in report
    assert "last injected" in report
    assert git(project, "status", "--porcelain", "--ignored") == ""

    cli("setup", "--remove", "--purge", "--yes")
    assert not (user_home / ".carryover").exists()
    assert codex.hooks()["hooks"] == []


@pytest.mark.parametrize("kind", [Claude, Codex, Gemini])
def test_a_client_is_briefed_has_the_tools_at_once_and_is_captured(
    kind, connect, memory, model, user_home, project
):
    memory.learn("Ship the invoice export.", kind="goal")
    memory.learn(FACT)
    client = kind(user_home, model)
    connect(kind.name)
    if kind is Codex:
        client.trust_hooks()
    # On a busy machine, a server can take longer to start than clients would wait.
    client.environment["MCP_CONNECT_TIMEOUT_MS"] = "60000"
    allowed = {
        Claude: ["--allowedTools", "mcp__carryover"],
        Codex: ["--config", "mcp_optional_startup_grace_ms=60000"],
        Gemini: ["--yolo"],
    }[kind]

    model.script(Call("recall", {"query": "staging"}, server="carryover"))
    client.ask("Never deploy on Fridays.", *allowed, folder=project)
    first, second = model.requests
    assert "Ship the invoice export." in first.text
    assert "checkpoint" in json.dumps(first.body["tools"])
    assert second.text.count(FACT) > first.text.count(FACT)
    assert "- Never deploy on Fridays. (captured" in memory.wake()


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_a_client_still_works_once_carryover_is_deleted(
    kind, model, user_home, project, connect, program
):
    client = kind(user_home, model)
    connect(kind.name)
    for path in (
        *user_home.glob(".c*/*.json"),
        *user_home.glob(".c*/*.toml"),
        *user_home.glob("*.json"),
    ):
        path.write_text(path.read_text().replace(program, "/deleted/carryover"))
    if kind is Codex:
        client.trust_hooks()

    model.script(Say("Still here."))
    assert "Still here." in client.ask("hello", folder=project).stdout


def test_the_plugin_connects_claude_code_and_setup_then_stands_back(
    connect, program, memory, model, user_home, project
):
    memory.learn("Ship the invoice export.", kind="goal")
    claude = Claude(user_home, model)
    claude.environment["PATH"] += f":{Path(program).parent}"
    claude.environment["MCP_CONNECT_TIMEOUT_MS"] = "60000"
    connect("claude")
    claude.run("plugin", "validate", ROOT / "plugin")
    claude.run("plugin", "marketplace", "add", ROOT)
    claude.run("plugin", "install", "carryover@carryover")
    connect("claude")
    assert "hooks" not in json.loads((user_home / ".claude/settings.json").read_text())

    model.script(Call("learn", {"content": FACT}, server="plugin_carryover_carryover"))
    claude.ask("hello", "--allowedTools", "mcp__plugin_carryover_carryover", folder=project)
    assert model.requests[0].text.count("Ship the invoice export.") == 1
    assert memory.recall("staging")["results"][0]["content"] == FACT
