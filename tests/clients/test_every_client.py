"""What each file in `clients/known` declares holds in a real hook."""

import json
import os
import subprocess
import sys

import pytest

from carryover.clients.catalog import all_clients, client_named
from tests.support.hooks import run_hook

GOAL = "Ship the invoice export."
FACT = "Staging deploys from the release branch."
RULE = "Use pnpm here, never npm."
NOTE = "Amounts are cents."


def clients_with(moment, injects=False):
    """Each with the name of its first such event."""
    found = []
    for client in all_clients():
        events = [on for on in client.events if on.moment == moment and on.injects >= injects]
        found += [pytest.param(client, on.name, id=client.name) for on in events[:1]]
    return pytest.mark.parametrize(("client", "event"), found)


def payload(**fields):
    return json.dumps({"session_id": "s1", "cwd": os.getcwd(), **fields}).encode()


def answer(client, event, **fields):
    return run_hook(payload(hook_event_name=event, **fields), "--client", client.name)


def has_shape(output, shape):
    """Whether the output is the shape with some text in the place of each "*"."""
    if isinstance(shape, dict):
        return set(output) == set(shape) and all(has_shape(output[k], shape[k]) for k in shape)
    return isinstance(output, str) if shape == "*" else output == shape


@clients_with("start", injects=True)
def test_a_session_is_briefed(client, event, memory):
    memory.learn(GOAL, kind="goal")
    output = answer(client, event, source="compact")
    assert GOAL in output
    assert has_shape(json.loads(output), client.context(event, "*"))


@clients_with("prompt", injects=True)
def test_a_prompt_gets_what_bears_on_it(client, event, memory):
    memory.learn(FACT)
    assert FACT in answer(client, event, prompt="Which branch does staging deploy from?")


@clients_with("call")
def test_each_tool_that_runs_or_edits_is_guarded(client, event, memory):
    memory.learn(RULE, kind="constraint", guard={"commands": ["npm ci"], "paths": ["*.lock"]})
    calls = [(tool, {"command": "npm ci"}) for tool in client.shells or ["Bash"]]
    calls += [(tool, {client.path_arguments[-1]: "yarn.lock"}) for tool in client.editors[:2]]
    for tool, given in calls:
        if client.denies_by_failing:
            raw = payload(hook_event_name=event, tool_name=tool, tool_input=given, session_id=tool)
            command = [sys.executable, "-m", "carryover", "hook", "--client", client.name]
            done = subprocess.run(command, input=raw, capture_output=True)
            assert (done.returncode, done.stdout, RULE in done.stderr.decode()) == (2, b"", True)
            continue
        output = answer(client, event, tool_name=tool, tool_input=given, session_id=tool)
        assert RULE in output
        assert has_shape(json.loads(output), client.decision(event, "deny", "*"))


@clients_with("call")
def test_a_file_that_is_read_brings_its_note_once(client, event, memory):
    memory.learn(NOTE, paths=["billing/**"])
    call = {"tool_input": {client.path_arguments[0]: "billing/tax.py"}}
    call["tool_name"] = next(iter(client.readers), "Read")
    after = [on.name for on in client.events if on.moment == "tool" and on.injects]
    outputs = [answer(client, name, **call) for name in (event, *after)]
    assert sum(NOTE in output for output in outputs) == (client.on(event).injects or bool(after))


@clients_with("call")
def test_a_call_that_needs_nothing_loads_only_its_own_client(client, event):
    command = [sys.executable, "-v", "-m", "carryover", "hook", "--client", client.name]
    raw = payload(hook_event_name=event, tool_name="think")
    done = subprocess.run(command, input=raw, capture_output=True)
    lines = done.stderr.decode().splitlines()
    loaded = {line.split("'")[1] for line in lines if line.startswith("import '")}
    assert {name for name in loaded if ".known." in name} == {type(client).__module__}
    assert not loaded & {"typing", "pathlib", "carryover.hooks.main"}


def test_copilot_and_vs_code_share_a_folder_of_hooks_and_only_one_answers(memory, setup):
    memory.learn(GOAL, kind="goal")
    in_copilot = {"env": os.environ | {"COPILOT_HOOK_DIR": "hooks"}}
    copilots = payload(hook_event_name="SessionStart", source="new")
    local = payload(hookEventName="SessionStart", transcript_path="chat/1.json")
    setup("vscode")
    assert set(json.loads(run_hook(copilots, "--client=vscode", **in_copilot))) == {
        "additionalContext"
    }

    setup("copilot")
    assert run_hook(copilots, "--client=vscode", **in_copilot) == ""
    assert GOAL in run_hook(copilots, "--client=copilot", **in_copilot)
    assert run_hook(local, "--client=copilot") == ""
    assert GOAL in run_hook(local, "--client=vscode")


def test_copilot_is_briefed_again_with_the_first_prompt_after_it_compacts(memory):
    memory.learn(GOAL, kind="goal")
    memory.learn(FACT)
    copilot, asked = client_named("copilot"), "Which branch does staging deploy from?"
    assert GOAL in answer(copilot, "SessionStart", source="new")
    assert FACT in answer(copilot, "UserPromptSubmit", prompt=asked)
    answer(copilot, "PreCompact")
    context = json.loads(answer(copilot, "UserPromptSubmit", prompt=asked))["additionalContext"]
    assert (context.count(GOAL), context.count(FACT)) == (1, 1)
    assert answer(copilot, "UserPromptSubmit", prompt=asked) == ""

    answer(copilot, "PreCompact")
    assert GOAL in answer(copilot, "PostToolUse", tool_name="Bash", tool_input={"command": "ls"})


def test_copilots_events_in_camel_case_are_known_by_their_fields(memory):
    memory.learn(RULE, kind="constraint", guard={"commands": ["npm ci"]})

    def reply(**fields):
        raw = json.dumps({"sessionId": "s1", "cwd": os.getcwd(), **fields}).encode()
        return json.loads(run_hook(raw, "--client", "copilot"))

    assert RULE in reply(source="new")["additionalContext"]
    assert RULE in reply(agentName="explore", agent_id="a1")["additionalContext"]
    assert reply(toolName="bash", toolArgs='{"command": "npm ci"}')["permissionDecision"] == "deny"


@pytest.mark.parametrize("client", all_clients(), ids=lambda client: client.name)
def test_a_client_is_in_the_manual_and_has_hooks_if_it_has_events(client, request):
    assert f"| `{client.name}` |" in (request.config.rootpath / "docs/clients.md").read_text(
        "utf-8"
    )
    assert any(target.has_hooks for target in client.targets()) == bool(client.events)
