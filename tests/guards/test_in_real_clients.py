import json

import pytest

from tests.support.mock_model import Call, MockModel, Say
from tests.support.real_clients import REAL_CLIENTS, Claude, Codex, Copilot, Gemini, OpenCode

PNPM = "Use pnpm here, never npm."
APPLIED = "Applied migrations are never edited."
CENTS = "Amounts here are integer cents."
PATCH = "*** Begin Patch\n*** Add File: db/migrations/2.sql\n+DROP TABLE orders;\n*** End Patch"


def tools_of(kind, project):
    """The calls that run a command, write a migration and read a file."""
    command = "./bin/npm install"
    new, old = str(project / "db/migrations/2.sql"), str(project / "tax.py")
    if kind is Codex:
        lines = (command, f"apply_patch <<'EOF'\n{PATCH}\nEOF", "sed -n '1,20p' tax.py")
        return [Call("exec_command", {"cmd": line}) for line in lines]
    shell, write, read, path, text = {
        Claude: ("Bash", "Write", "Read", "file_path", "content"),
        Gemini: ("run_shell_command", "write_file", "read_file", "file_path", "content"),
        Copilot: ("bash", "create", "view", "path", "file_text"),
        OpenCode: ("bash", "write", "read", "filePath", "content"),
    }[kind]
    run = Call(shell, {"command": command, "description": "Install"})
    return [run, Call(write, {path: new, text: "x"}), Call(read, {path: old})]


@pytest.mark.parametrize("kind", REAL_CLIENTS)
def test_rules_of_one_session_stop_a_real_client_in_the_next(
    kind, cli, user_home, project, monkeypatch
):
    (project / "db/migrations").mkdir(parents=True)
    (project / "tax.py").write_text("RATE = 20\n")
    npm = project / "bin/npm"
    npm.parent.mkdir()
    npm.write_text("#!/bin/sh\ntouch installed\n")
    npm.chmod(0o755)
    options, (install, edit, read) = kind.unattended, tools_of(kind, project)
    saved = [
        {"content": PNPM, "kind": "constraint", "guard": {"commands": ["npm install"]}},
        {"content": APPLIED, "kind": "constraint", "guard": {"paths": ["db/migrations/**"]}},
        {"content": CENTS, "paths": ["tax.py"]},
    ]
    with MockModel() as model:
        client = kind(user_home, model)
        # A background run would take the model's answers.
        monkeypatch.setenv("CARRYOVER_DISTIL", "off")
        cli("setup", "--client", kind.name, "--yes")
        if kind is Codex:
            client.trust_hooks()
        model.script(*(Call("learn", each, server="carryover") for each in saved), Say("Saved."))
        client.ask("Hello", *options, folder=project)
        model.script(install, edit, read, Say("Done."))
        client.ask("Go on", *options, folder=project)

        assert not (project / "installed").exists()
        assert not (project / "db/migrations/2.sql").exists()
        # The briefing has the rules too, so each must come once more.
        texts = [request.text for request in model.requests]
        for rule, before, after in zip((PNPM, APPLIED, CENTS), texts[:-1], texts[1:], strict=True):
            assert after.count(rule) > before.count(rule)

        model.script(install, install, Say("Done."))
        client.ask("Go on", *options, folder=project, check=False)
    # With nobody there to answer, a client that asks doesn't run it.
    assert (project / "installed").exists() == (kind not in (Claude, Copilot))


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("gpt-5.5", Call("apply_patch", PATCH)),
        ("gpt-5.6-sol", Call("exec", f"text(await tools.apply_patch({json.dumps(PATCH)}))")),
    ],
    ids=["called directly", "called from a script"],
)
def test_the_editing_tool_of_codex_is_guarded(name, edit, memory, cli, user_home, project):
    memory.learn(APPLIED, kind="constraint", guard={"paths": ["db/migrations/**"]})
    with MockModel() as model:
        client = Codex(user_home, model)
        cli("setup", "--client", "codex", "--yes")
        client.trust_hooks()
        written = []

        def look(request):
            written.append((project / "db/migrations/2.sql").exists())
            return edit

        model.script(edit, look, Say("Done."))
        client.ask("Go on", "-s", "danger-full-access", "-m", name, folder=project)
    assert "Carryover stopped this call" in model.requests[1].text
    assert written == [False]
    assert (project / "db/migrations/2.sql").exists()
