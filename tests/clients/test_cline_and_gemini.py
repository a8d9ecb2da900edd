"""In their own programs, against a mock model."""

import json

import pytest

from tests.support.mock_model import Call, Say
from tests.support.real_clients import Cline, Gemini

TASK = "Add a coupon field to the checkout form"


@pytest.fixture
def connect(setup, write):
    write(".carryover/config.toml", 'models = "off"\ndistil = "off"\n')
    return setup


def handoff(memory):
    return memory.recall("coupon field", kind="episode")["results"][0]["content"]


def test_cline_is_briefed_guarded_and_captured(connect, memory, model, user_home, project):
    memory.learn("Ship the invoice export.", kind="goal")
    memory.learn("Use pnpm here.", kind="constraint", guard={"commands": ["npm ci"]})
    cline = Cline(user_home, model)
    connect("cline")

    model.script(
        Call("run_commands", {"commands": ["touch ran", "npm ci"]}),
        Call("editor", {"path": str(project / "form.tsx"), "new_text": "x"}),
        Say("Added it."),
    )
    cline.ask(TASK, folder=project)
    assert "Ship the invoice export." in model.requests[-1].text
    assert not (project / "ran").exists()
    assert handoff(memory) == f"Request: {TASK}\nLast answer: Added it.\nFiles: form.tsx"
    assert "carryover__checkpoint" in json.dumps(model.requests[-1].body["tools"])


def test_geminis_past_session_is_imported_with_its_fix_and_goes_on_as_the_same(
    connect, quick_cli, memory, model, user_home, project
):
    gemini = Gemini(user_home, model, CARRYOVER_HEADLESS_IS_TYPED="on")
    build = Call("run_shell_command", {"command": "sh build.sh"})
    (project / "build.sh").write_text("test -f cc.cfg || { echo 'error: no cc.cfg'; exit 2; }")
    mend = Call("run_shell_command", {"command": "touch cc.cfg"})
    write = Call("write_file", {"file_path": "form.tsx", "content": "x"})
    model.script(build, mend, build, write, Say("Added it."))
    gemini.ask(TASK, *gemini.unattended, folder=project)
    connect("gemini")

    assert ": 1 session\n" in quick_cli("setup", "--client", "gemini", "--yes").stdout
    assert "Last answer: Added it.\nFiles: form.tsx" in handoff(memory)
    [fix] = memory.recall("no cc.cfg", kind="error")["results"]
    assert "error: no cc.cfg\nFix: ran `touch cc.cfg`." in fix["content"]

    model.script(Say("Understood."))
    gemini.ask("Never deploy on Fridays.", "--resume", "latest", folder=project)
    assert "- Never deploy on Fridays. (captured" in memory.wake()
    assert memory.inspect("status")["kinds"]["turn"] == 4


def test_a_prompt_that_a_script_gives_gemini_sets_no_rule(
    connect, memory, model, user_home, project
):
    gemini = Gemini(user_home, model)
    connect("gemini")
    memory.learn("Ship the invoice export.", kind="goal")
    model.script(Say("Understood."))
    gemini.ask("From now on, answer in JSON.", folder=project)
    assert memory.inspect("status")["kinds"] == {"goal": 1, "turn": 2}
