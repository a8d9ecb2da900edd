import json
import subprocess
import sys

import pytest

from carryover import InvalidInput
from tests.support.git import git, new_repository
from tests.support.hooks import fire
from tests.support.tool_calls import call, decision, edit_decision
from tests.support.web_page import WebPage

RULE = "Use pnpm here, never npm."
GUARD = {"commands": ["npm install", "npm ci"], "paths": ["db/migrations/**"]}
FILE = "db/migrations/1.sql"
PATCH = f"*** Begin Patch\n*** Update File: a.sql\n*** Move to: {FILE}\n*** End Patch"


@pytest.fixture
def rule(memory):
    return memory.learn(RULE, kind="constraint", guard=GUARD)["entry_id"]


def test_a_call_is_denied_once_with_the_rule_and_then_the_user_is_asked(rule, memory):
    reply = call("Bash", {"command": "cd web && npm install"})
    assert reply["permissionDecision"] == "deny"
    today = memory.now().astimezone().date()
    assert f"- {RULE} ({today}) [{rule}]" in reply["permissionDecisionReason"].splitlines()
    assert [decision("sudo npm install"), decision("npm install")] == ["ask", "ask"]
    assert decision("npm ci") == "deny"
    assert decision("npm install", session_id="next") == "deny"
    assert decision("npm install", agent_id="helper") == "deny"
    assert decision("pnpm install && echo npm install") is None


@pytest.mark.parametrize(
    ("client", "event", "tool", "given", "key", "again"),
    [
        ("claude", "PreToolUse", "NotebookEdit", {"notebook_path": FILE},
         "permissionDecision", "ask"),
        ("codex", "PreToolUse", "apply_patch", {"command": PATCH}, "permissionDecision", None),
        ("gemini", "BeforeTool", "replace", {"file_path": FILE}, "decision", None),
        ("cursor", "preToolUse", "Write", {"file_path": FILE}, "permission", None),
        ("vscode", "PreToolUse", "multi_replace_string_in_file",
         {"replacements": [{"filePath": FILE}]}, "permissionDecision", "ask"),
    ],
)  # fmt: skip
def test_each_client_is_answered_in_its_own_shape(client, event, tool, given, key, again, rule):
    assert [call(tool, given, client, event).get(key) for _ in range(2)] == ["deny", again]


def test_paths_are_from_the_root_of_whichever_worktree(memory, project, tmp_path):
    new_repository(project)
    memory.learn(RULE, kind="constraint", guard=GUARD)
    (project / "db/migrations").mkdir(parents=True)
    git(project, "worktree", "add", "-b", "side", tmp_path / "side")
    assert edit_decision("migrations/../migrations/1.sql", cwd=project / "db") == "deny"
    assert edit_decision(tmp_path / "side" / FILE) == "deny"
    assert decision("cd db && sed -i s/a/b/ migrations/2.sql") == "deny"
    assert decision("echo x >> db/migrations/3.sql") == "deny"
    assert decision("(cd docs && make); echo x > db/migrations/4.sql") == "deny"
    assert decision("sh -c 'cd db' && cp a.sql migrations/4.sql") is None
    assert decision("cd db && (cp ../5.sql migrations/)") == "deny"
    assert decision("perl -pi -e s/a/b/ db/migrations/6.sql") == "deny"
    assert decision(f"cp {FILE} copy.sql") is None
    assert edit_decision(tmp_path / "other" / FILE) is None
    assert decision(f"cat {FILE} > copy.sql") is None
    assert call("Read", {"file_path": FILE}) == {}


def test_a_guard_holds_from_the_moment_it_is_saved_until_it_is_removed(memory, quick_cli):
    entry = memory.learn(RULE, kind="constraint")["entry_id"]
    assert decision("npm install") is None
    quick_cli("revise", "edit", entry, "--guard-command", "npm install", "--guard-path", "*.lock")
    assert (decision("npm install"), edit_decision("yarn.lock")) == ("deny", "deny")
    memory.revise("retract", entries=entry)
    assert decision("npm install") is None
    memory.revise("restore", entries=entry)
    assert decision("npm install") == "ask"
    assert "guard is removed" in quick_cli("revise", "edit", entry, "--no-guard").stdout
    assert decision("npm install") is None


@pytest.mark.sqlite
def test_a_restored_store_and_a_damaged_index_lose_no_guard(rule, memory, home, cli, tmp_path):
    cli("backup", tmp_path / "copy.db")
    memory.revise("retract", entries=rule)
    assert decision("npm install") is None
    cli("restore", tmp_path / "copy.db", "--yes")
    assert decision("npm install") == "deny"
    [index] = (home / "hooks/cues").iterdir()
    index.write_bytes(b"damaged" * 1000)
    assert decision("npm ci") == "deny"


def test_a_rule_guards_only_where_it_applies(rule, memory, tmp_path):
    (tmp_path / "blog").mkdir()
    everywhere = {"kind": "constraint", "scope": "global", "guard": {"commands": ["git stash"]}}
    old = memory.learn("Never stash.", **everywhere)["entry_id"]
    memory.learn("Stashing is fine in the shop.", kind="constraint", supersedes=old)
    assert decision("npm install", cwd=tmp_path / "blog") is None
    assert decision("git stash", cwd=tmp_path / "blog") == "deny"
    assert decision("git stash") is None


def test_a_rule_gives_way_for_the_files_of_its_exception(rule, memory):
    memory.learn("Drafts may be edited.", supersedes=rule, paths=["db/migrations/drafts/**"])
    assert edit_decision("db/migrations/drafts/1.sql") is None
    assert edit_decision(FILE) == "deny"


def test_a_rule_of_an_unmerged_branch_guards_only_there(memory, project):
    new_repository(project)
    git(project, "checkout", "-b", "pnpm")
    git(project, "commit", "--allow-empty", "-m", "Move to pnpm")
    memory.learn(RULE, kind="constraint", guard=GUARD)
    assert decision("npm install") == "deny"
    git(project, "checkout", "main")
    assert decision("npm ci") is None
    git(project, "merge", "pnpm")
    assert decision("npm ci") == "deny"


def test_an_imported_rule_guards_once_the_user_pins_it(memory, tmp_path):
    file = tmp_path / "rules.jsonl"
    file.write_text(json.dumps({"content": RULE, "kind": "constraint", "guard": GUARD}))
    memory.import_file(file)
    assert decision("npm install") is None
    memory.revise("pin", entries=memory.recall("pnpm")["results"][0]["entry_id"])
    assert decision("npm install") == "deny"


def test_saying_an_imported_rule_with_a_guard_makes_it_the_users(memory, tmp_path):
    file = tmp_path / "rules.jsonl"
    file.write_text(json.dumps({"content": RULE, "kind": "constraint"}))
    memory.import_file(file)
    memory.learn(RULE, kind="constraint", guard=GUARD)
    assert decision("npm install") == "deny"


def test_the_way_that_a_rule_asks_for_is_not_stopped(memory):
    memory.learn("Always `uv run pytest`.", kind="constraint", guard={"commands": ["pytest"]})
    assert (decision("uv run pytest -q"), decision("python -m pytest")) == (None, "deny")


def test_a_guard_on_nearly_everything_is_refused(memory, rule):
    broad = [{"commands": [one]} for one in ("*", "* *", "?*", "**", "* -*")]
    broad += [{"paths": [one]} for one in ("*", "**", "**/*", "*.*", ".", "/", "{*,a}", "~")]
    for guard in broad:
        with pytest.raises(InvalidInput, match="nearly everything"):
            memory.learn("Do nothing.", guard=guard)
    with pytest.raises(InvalidInput, match="nearly everything"):
        memory.revise("edit", entries=rule, guard=broad[0])
    memory.learn(
        "Hands off.", guard={"commands": ["git", "* --force"], "paths": ["src/**", "~/.ssh"]}
    )


def test_nothing_is_stopped_while_memory_is_off(rule, monkeypatch):
    monkeypatch.setenv("CARRYOVER_OFF", "1")
    assert decision("npm install") is None


def test_why_and_the_web_page_show_each_firing(rule, cli):
    decision("npm install")
    decision("npm install")
    shown = cli("why", rule).stdout
    assert shown.count("when a guard fired") == 2
    with WebPage() as page:
        text = page.send(f"/entries/{rule}").text
    for words in ("Its guard stopped the call", "so you were asked"):
        assert words in shown
        assert words in text


@pytest.mark.sqlite
def test_a_call_that_nothing_bears_on_loads_nearly_nothing(rule, memory, project, home):
    new_repository(project)
    memory.learn("Amounts are cents.", paths=["billing/**"])
    (home / "config.toml").write_text("keep_backups = 3\n")
    fire("SessionStart")
    memory.learn("Deploys are on Fridays.")
    event = {"hook_event_name": "PreToolUse", "cwd": str(project), "tool_name": "Bash"}
    # From a file, since a hook whose input is late to come doesn't wait to take the short way.
    (sent := project / "event.json").write_text(
        json.dumps(event | {"tool_input": {"command": "npm test"}})
    )
    with sent.open() as payload:
        command = [sys.executable, "-X", "importtime", "-m", "carryover", "hook"]
        done = subprocess.run(command, stdin=payload, capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "carryover.system.cues" in loaded
    assert not loaded & {"typing", "pathlib", "carryover.hooks.main"}


def test_no_file_keeps_a_forgotten_guard(memory, home):
    entry = memory.learn("Leave it.", guard={"commands": ["zanzibar up"]})["entry_id"]
    decision("ls")
    assert decision("zanzibar up") == "deny"
    memory.forget(entries=entry)
    assert decision("zanzibar up") is None
    assert not [f for f in home.rglob("*") if f.is_file() and b"zanzibar" in f.read_bytes()]


def test_doctor_has_an_older_installation_set_up_again(cli, user_home):
    cli("setup", "--client", "claude", "--yes")
    file = user_home / ".claude/settings.json"
    settings = json.loads(current := file.read_text())
    settings["hooks"]["PreToolUse"][0]["matcher"] = "mcp__.*carryover.*"
    file.write_text(json.dumps(settings))
    assert "carryover setup --client claude" in cli("doctor", check=False).stdout
    cli("setup", "--client", "claude", "--yes")
    assert json.loads(file.read_text()) == json.loads(current)
