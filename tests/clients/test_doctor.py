import json
import sqlite3
from contextlib import closing

import pytest


@pytest.fixture
def doctor(cli):
    """The findings that aren't well, by subject, once the exit code is seen to agree with them."""

    def run(*options):
        done = cli("doctor", "--json", *options, check=False)
        findings = json.loads(done.stdout)["findings"]
        assert done.returncode == any(finding["level"] == "failure" for finding in findings)
        return {
            finding["subject"]: "{level}: {message} {remedy}".format(**finding)
            for finding in findings
            if finding["level"] != "ok"
        }

    return run


@pytest.fixture
def fire(cli, project):
    def fire(client):
        event = {"hook_event_name": "SessionStart", "session_id": "1", "cwd": str(project)}
        cli("hook", "--client", client, input=json.dumps(event))

    return fire


def spoil(home, sql):
    with closing(sqlite3.connect(home / "memory.db")) as database, database:
        assert database.execute(sql).rowcount


def test_a_new_installation_is_well(doctor):
    assert doctor() == {}


@pytest.mark.parametrize("offset", [0, 4096 * 3])
def test_a_damaged_store_is_reported_with_its_remedy_and_left_as_it_is(
    offset, doctor, memory, home
):
    memory.learn("Deploys are on Fridays.")
    memory.close()
    with (home / "memory.db").open("r+b") as file:
        file.seek(offset)
        file.write(b"\x07" * 8192)
    damaged = (home / "memory.db").read_bytes()

    assert "doctor --fix" in doctor()["Store"]
    assert (home / "memory.db").read_bytes() == damaged


def test_damaged_indexes_are_found_and_rebuilt(real_models, doctor, open_memory, home):
    with open_memory() as memory:
        memory.learn("The invoices go out on the first Monday.")
    spoil(home, "UPDATE keywords_data SET block = x'0707070707' WHERE id > 10")
    spoil(home, "UPDATE vector_blocks SET vectors = x'07'")

    assert set(doctor()) == {"Keywords", "Vectors"}
    assert doctor("--fix") == {}
    assert open_memory(models="off").recall("invoices")["results"]
    assert open_memory().recall("When are customers billed?")["results"]


def test_a_missing_model_is_a_failure_with_a_remedy(doctor, monkeypatch):
    monkeypatch.setenv("CARRYOVER_MODELS", "default")
    assert "failure" in (finding := doctor()["Models"])
    assert "doctor --fix" in finding


def test_untrusted_codex_hooks_fail_until_one_has_run(doctor, setup, fire):
    setup("codex")
    assert "failure" in (finding := doctor()["Codex hooks"])
    assert "/hooks" in finding
    fire("codex")
    assert doctor() == {}


def test_silent_hooks_become_a_failure_once_the_client_has_been_used(doctor, setup, write):
    setup("claude")
    assert doctor()["Claude Code hooks"].startswith("warning")
    write(".claude/projects/shop/1.jsonl", "{}")
    assert doctor()["Claude Code hooks"].startswith("failure")


def test_a_failing_hook_is_shown_until_one_succeeds(doctor, setup, fire, write):
    setup("claude")
    store = write(".carryover/memory.db", "not a database" * 100)
    fire("claude")
    assert "failure: last failed" in doctor()["Claude Code hooks"]
    store.unlink()
    fire("claude")
    assert doctor() == {}


def test_each_way_that_a_client_can_be_cut_off_is_named(doctor, setup, write):
    write(".claude/settings.json", '{"disableAllHooks": true}')
    setup("claude")
    server = {"command": "/deleted/carryover", "args": ["serve"]}
    write(".cursor/mcp.json", json.dumps({"mcpServers": {"carryover": server}}))
    write(".gemini/settings.json", "{ oops")
    write(".codex/config.toml", "")

    findings = doctor()
    assert "switched off" in findings["Claude Code hooks"]
    assert findings["Cursor"].startswith("failure: runs /deleted/carryover")
    assert "Can't understand ~/.gemini/settings.json" in findings["Gemini CLI"]
    assert findings["Codex"].startswith("warning: not connected")
