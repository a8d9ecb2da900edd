"""After nothing but `carryover setup --yes`, in the clients' own programs."""

import json
from pathlib import Path

import pytest

from carryover.clients.catalog import client_named
from tests.support.git import git, new_repository
from tests.support.mock_model import Call, Say, UsageLimit
from tests.support.real_clients import REAL_CLIENTS, Claude, Codex, Copilot, OpenCode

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
    assert "last sent context" in report
    assert git(project, "status", "--porcelain", "--ignored") == ""

    cli("setup", "--remove", "--purge", "--yes")
    assert not (user_home / ".carryover").exists()
    assert codex.hooks()["hooks"] == []


def test_a_rule_told_to_any_client_is_in_the_first_request_of_each_of_the_others(
    connect, model, user_home, project
):
    """Each hears the rules of those before it as it is told its own, and the rest afterwards."""
    rules = [
        "Never deploy on Fridays.",
        "Always use pnpm here.",
        "Never edit an applied migration.",
        "Always write commit messages in the imperative.",
        "Never log a customer's email address.",
    ]
    clients = [kind(user_home, model) for kind in REAL_CLIENTS]
    for client in clients:
        connect(client.name)
    clients[REAL_CLIENTS.index(Codex)].trust_hooks()

    def first_request(client, prompt):
        model.script(Say("Understood."))
        client.ask(prompt, folder=project)
        return model.requests[0].text

    for told, (client, rule) in enumerate(zip(clients, rules, strict=True)):
        request = first_request(client, rule)
        assert [f"- {one}" in request for one in rules] == [n < told for n in range(5)], client.name
    for client in clients[:-1]:
        request = first_request(client, "What does this project do?")
        assert [one for one in rules if f"- {one}" not in request] == [], client.name


@pytest.mark.parametrize("kind", REAL_CLIENTS)
def test_a_client_is_briefed_has_the_tools_at_once_and_is_captured(
    kind, connect, memory, model, user_home, project
):
    memory.learn("Ship the invoice export.", kind="goal")
    memory.learn(FACT)
    client = kind(user_home, model)
    connect(kind.name)
    if kind is Codex:
        client.trust_hooks()

    model.script(Call("recall", {"query": "staging"}, server="carryover"))
    client.ask("Never deploy on Fridays.", *kind.unattended, folder=project)
    first, second = model.requests
    assert "Ship the invoice export." in first.text
    assert "checkpoint" in json.dumps(first.body["tools"])
    assert second.text.count(FACT) > first.text.count(FACT)
    assert "- Never deploy on Fridays. (captured" in memory.wake()


@pytest.mark.parametrize("kind", [Claude, Codex, Copilot, OpenCode])
def test_a_client_still_works_once_carryover_is_deleted(
    kind, model, user_home, project, connect, program
):
    client = kind(user_home, model)
    connect(kind.name)
    for target in client_named(kind.name).targets():
        target.path.write_text(target.path.read_text().replace(program, "/deleted/carryover"))
    if kind is Codex:
        client.trust_hooks()

    touch = {"command": "touch ran", "description": "Touch"}
    calls = {Claude: Call("Bash", touch), Codex: Call("exec_command", {"cmd": "touch ran"})}
    model.script(calls.get(kind, Call("bash", touch)), Say("Still here."))
    assert "Still here." in client.ask("hello", *kind.unattended, folder=project).stdout
    assert (project / "ran").exists()


@pytest.mark.parametrize("kind", [Copilot, OpenCode])
def test_only_the_past_that_hooks_did_not_see_is_imported(
    kind, connect, quick_cli, memory, model, user_home, project
):
    client, path = kind(user_home, model), str(project / "form.tsx")
    write = Call("write", {"filePath": path, "content": "x"})
    if kind is Copilot:
        write = Call("create", {"path": path, "file_text": "x"})
    model.script(write, Say("Added it."))
    client.ask('Add a "coupon" field to the checkout form', *kind.unattended, folder=project)
    connect(kind.name)
    client.ask("Rename the invoice table", folder=project)
    client.environment["CARRYOVER_OFF"] = "1"
    client.ask("Draft my letter of resignation", folder=project)

    assert ": 1 session\n" in quick_cli("setup", "--client", kind.name, "--yes").stdout
    found = memory.recall("coupon field", kind="episode")["results"][0]["content"]
    assert 'Add a "coupon" field to the checkout form' in found
    assert "Added it." in found
    assert "form.tsx" in found
    assert "To import" not in quick_cli("setup", "--client", kind.name, "--yes").stdout


def test_copilot_can_resume_a_session_that_was_off(connect, memory, model, user_home, project):
    client = Copilot(user_home, model, CARRYOVER_OFF="1")
    connect("copilot")
    model.script(Say("Drafted."), Say("Renamed."))
    client.ask("Draft my letter of resignation", folder=project)
    del client.environment["CARRYOVER_OFF"]
    client.ask("Rename the invoice table", "--continue", folder=project)

    assert memory.inspect("status")["kinds"]["turn"] == 2
    assert "Rename the invoice table" in memory.wake()


@pytest.mark.parametrize("kind", [Copilot, OpenCode])
def test_a_subagent_and_a_resumed_session_have_the_rules(
    kind, connect, memory, model, user_home, project
):
    rule = "Never deploy on Fridays."
    memory.learn(rule, kind="constraint")
    client = kind(user_home, model)
    connect(kind.name)
    task = {"prompt": "Always count the tests.", "description": "Count"}
    named = {"agent_type": "general-purpose", "name": "counter"}
    task |= named if kind is Copilot else {"subagent_type": "general"}
    model.script(Call("task", task), Say("Twelve."), Say("There are twelve."), Say("Yes."))
    client.ask("How many tests are there?", *kind.unattended, folder=project)
    client.ask("Are you sure about that?", "--continue", folder=project)

    assert [rule in request.text for request in model.requests] == [True] * 4
    assert "Always count" not in memory.wake()


def test_a_fork_in_opencode_keeps_the_private_words_of_its_parent_out(
    connect, memory, model, user_home, project
):
    client = OpenCode(user_home, model)
    connect("opencode")
    model.script(Say("Added."), Say("Zanzibar pays no tax."))
    client.ask("Add a coupon field for <private>Zanzibar</private>", folder=project)
    client.ask("Now add the sales tax", "--continue", "--fork", folder=project)

    assert "Zanzibar" in model.requests[-1].text
    turns = str(memory.recall("tax", kind="turn"))
    assert "Now add the sales tax" in turns
    assert "Zanzibar" not in turns


def test_the_plugin_connects_claude_code_and_setup_then_stands_back(
    connect, program, memory, model, user_home, project
):
    memory.learn("Ship the invoice export.", kind="goal")
    claude = Claude(user_home, model)
    claude.environment["PATH"] += f":{Path(program).parent}"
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
