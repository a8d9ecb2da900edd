import json
import os
import signal
import time

import pytest

from carryover.hooks.sockets import exchange, notices
from carryover.system.hook_health import read_health
from tests.support.hooks import fire, prompt
from tests.support.server import reply_of
from tests.support.systems import needs_posix

FACT = "Money is stored as whole cents, never in floating point."
PARAPHRASE = "Should a currency amount be an integer or a decimal?"
KEYWORDS = "Is money stored in floating point?"


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setenv("CARRYOVER_SERVER_WAIT_MS", "2000")


def answerer(home):
    return read_health(home, "claude")["ran"].detail


def test_a_server_lends_its_model_to_a_hook_of_any_folder(real_models, serve, home, tmp_path):
    server = serve(cwd=tmp_path)
    server.call("learn", content=FACT, project=os.getcwd())
    server.call("recall", query="warm up", effort="fast")
    assert FACT in prompt(PARAPHRASE)
    assert FACT not in prompt(PARAPHRASE)
    assert FACT not in prompt(PARAPHRASE, session_id="elsewhere", cwd=tmp_path)

    server.process.kill()
    server.process.wait()
    assert prompt(PARAPHRASE, session_id="s2") == ""
    assert FACT in prompt(KEYWORDS, session_id="s2")
    assert list((home / "hooks" / "servers").iterdir()) == []


@needs_posix("signals or permission bits")
def test_a_server_answers_only_its_user_and_store_and_is_not_waited_for(
    memory, serve, home, monkeypatch
):
    memory.learn(FACT)
    server = serve()
    assert FACT in prompt(KEYWORDS)
    assert answerer(home) == "a server answered"
    [notice] = notices(home)
    assert [path.stat().st_mode & 0o077 for path in (notice.parent, *notice.parent.iterdir())] == [
        0
    ] * 3
    assert exchange(notice, b'["guess", [], ["", "", ""], []]', time.monotonic() + 10) == b"null"

    with monkeypatch.context() as patched:
        patched.setenv("CARRYOVER_WORKSPACE", "another")
        assert prompt(KEYWORDS, session_id="s2") == ""

    monkeypatch.delenv("CARRYOVER_SERVER_WAIT_MS")
    server.process.send_signal(signal.SIGSTOP)
    assert FACT in prompt(KEYWORDS, session_id="s3")
    assert answerer(home) == "searched by keyword"

    server.process.send_signal(signal.SIGCONT)
    server.process.stdin.close()
    server.process.wait(30)
    assert list(notice.parent.iterdir()) == []
    assert "Traceback" not in server.stderr


def test_a_tool_call_joins_the_session_that_hooks_know(memory, serve, cli):
    server = serve()

    def learn(content, meta):
        call = {"name": "learn", "arguments": {"content": content}, "_meta": meta}
        return reply_of(server.request("tools/call", call)["result"])["entry_id"]

    tool = {"tool_name": "mcp__carryover__learn"}
    assert fire("PreToolUse", tool_use_id="toolu_1", **tool) == ""
    first = learn(FACT, {"claudecode/toolUseId": "toolu_1"})
    fire("PreToolUse", session_id="cleared", tool_use_id="toolu_2", **tool)
    second = learn("Refunds take five days.", {"claudecode/toolUseId": "toolu_2"})
    third = learn("Payouts are cut at noon.", {"sessionId": "s1", "x-codex-turn-metadata": {}})
    rows = memory.inspect("entries", entries=[first, second, third])["entries"]
    assert len({row["session_id"] for row in rows}) == 3

    # An agent isn't told what it has just saved, until its context is emptied.
    assert prompt(KEYWORDS) == prompt("When are payouts cut?", client="codex") == ""
    assert FACT in prompt(KEYWORDS, session_id="cleared")
    fire("SessionStart", source="compact")
    assert FACT in prompt(KEYWORDS)
    [given, *_] = json.loads(cli("why", "--json").stdout)["injections"]
    assert rows[0]["session_id"] in given["entries"][0]["source"]
