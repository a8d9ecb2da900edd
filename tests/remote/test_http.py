import json
import socket

import anyio
import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from tests.support.server import ToolFailed


def test_only_a_live_key_from_a_known_host_gets_in(cli, new_key, serve_http, home, monkeypatch):
    monkeypatch.setenv("CARRYOVER_ALLOWED_HOSTS", "memory.example.com")
    key, server = new_key("ci"), serve_http()

    def status(key=key, **headers):
        return server.client(key, **headers).request("tools/list").status

    assert server.url.startswith("http://127.0.0.1:")
    assert [server.send("{}", method=m).status for m in ("POST", "GET", "DELETE")] == [401] * 3
    assert (status(), status("wrong"), status("")) == (200, 401, 401)
    assert (status(Host="evil.example"), status(Host="memory.example.com:443")) == (421, 200)
    assert (status(Origin="https://evil.example"), status(Origin="null")) == (403, 403)
    assert server.send(method="GET", path="/healthz").body == {"status": "ok"}
    assert (
        server.send(headers={"Host": "evil.example"}, method="GET", path="/healthz").status == 421
    )

    listed = cli("key", "list").stdout
    assert "ci" in listed
    stored = b"".join(path.read_bytes() for path in home.glob("memory.db*"))
    assert key not in listed + server.log + stored.decode("latin-1")
    assert cli("key", "create", "ci", check=False).returncode == 1
    cli("key", "revoke", "ci")
    assert status() == 401


def test_a_read_only_key_changes_nothing(new_key, serve_http):
    server = serve_http()
    server.client(new_key("writer")).call(
        "learn", content="The launch is in March.", scope="global"
    )
    reader = server.client(new_key("reader", "--read-only"))
    assert reader.call("recall", query="launch")["results"]
    for tool in reader.tools():
        if not tool["annotations"]["readOnlyHint"]:
            with pytest.raises(ToolFailed, match="read-only"):
                reader.call(tool["name"])


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdks_client_works_and_its_checkpoint_is_safe_to_replay(new_key, serve_http, mode):
    async def talk(url, key):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, trust_env=False) as http,
            mcp.Client(streamable_http_client(url, http_client=http), mode=mode) as client,
        ):
            return [
                await client.call_tool("checkpoint", {"summary": "Done.", "project": "shop"})
                for _ in range(2)
            ]

    first, again = anyio.run(talk, serve_http().url, new_key("ci"))
    assert first.structured_content["episode_id"] == again.structured_content["episode_id"]


def test_the_project_comes_from_each_request_and_no_path_is_opened(new_key, serve_http, project):
    (project / "db.py").write_text("POOL = 20\n")
    key, server = new_key("ci"), serve_http()
    plain, in_blog = server.client(key), server.client(key, Carryover_Project="blog")
    in_blog.call("learn", content="Write a post.", kind="goal")
    assert "Write a post." in plain.call("wake", project="blog")
    assert "Write a post." not in plain.call("wake")

    cited = {"project": str(project), "sources": ["db.py#L1", "missing.py"]}
    plain.call("learn", content="The pool is small.", **cited)
    (project / "db.py").unlink()
    [row] = plain.call("recall", query="pool", project=str(project))["results"]
    assert "unchecked" in json.dumps(row)
    assert "store" not in plain.call("inspect", view="status")


def test_size_and_rate_are_limited_for_each_key(new_key, serve_http, monkeypatch):
    monkeypatch.setenv("CARRYOVER_RATE_LIMIT", "3")
    busy_key, other_key, server = new_key("busy"), new_key("other"), serve_http()
    busy = server.client(busy_key, Carryover_Project="shop")
    assert server.send("x" * (2**23 + 1), busy.headers).status == 413
    many = server.client(other_key)
    assert server.send(str([[]] * 300_000), many.headers).status == 413
    assert server.send("{not json", busy.headers).status == 400
    assert busy.call("learn", content="half \ud83d")["action"] == "created"
    refused = busy.request("tools/list")
    assert (refused.status, int(refused.headers["Retry-After"]) > 0) == (429, True)
    assert server.client(other_key).tools()


def test_the_log_is_json_without_memory_text_and_stopping_is_clean(new_key, serve_http):
    server = serve_http()
    client = server.client(new_key("ci"))
    client.call("learn", content="zanzibar", project="shop")
    client.result("recall", query="zanzibar", limit="zanzibar")
    assert client.request("tools/call", {"name": "zanzibar"}).body["error"]["code"] == -32602
    server.send('{"zanzibar": 1}', client.headers)
    server.process.terminate()
    assert server.process.wait(60) == 0

    lines = [json.loads(line) for line in server.log.splitlines()]
    calls = [(line["tool"], line["key"], line.get("failed")) for line in lines if "tool" in line]
    assert calls == [("learn", "ci", None), ("recall", "ci", True)]
    assert lines[-1]["event"] == "stopped"
    assert "zanzibar" not in server.log


def test_a_port_in_use_is_reported(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("serve", "--http", "--port", taken.getsockname()[1], check=False)
    assert (done.returncode, "--port" in done.stderr) == (1, True)


@pytest.mark.parametrize("version", [{}, {"MCP_Protocol_Version": "2025-06-18"}])
def test_a_plain_call_is_answered_as_the_sdk_answers_it(shared_server, key_of, version):
    """Only the SDK reads an `Accept` with a wildcard."""
    server, key = shared_server[0], key_of("ana")
    plain, by_sdk = server.client(key, **version), server.client(key, Accept="*/*", **version)
    plain.call("learn", content="The launch is in März.", scope="global")
    for params in (
        {"name": "recall", "arguments": {"query": "launch"}, "_meta": {"progressToken": 1}},
        {"name": "recall", "arguments": {"limit": "many"}},
        {"name": "recall", "arguments": []},
        {"name": "wake"},
        {"name": "recal"},
    ):
        ours, theirs = (client.request("tools/call", params) for client in (plain, by_sdk))
        assert (ours.status, ours.body) == (theirs.status, theirs.body)
        assert ours.headers["Content-Type"] == theirs.headers["Content-Type"]
        assert ours.headers["Mcp-Session-Id"]
