import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import anyio
import jsonschema
import mcp
import pytest

from tests.support.server import ToolFailed


def with_embedder(body):
    """The real command, with the embedder's loading replaced."""
    script = f"""
import os, time
from carryover.search.models import Models
real = Models.embedder
def embedder(self):
    {body}
    return real(self)
Models.embedder = embedder
from carryover.__main__ import main
main()
"""
    return [sys.executable, "-c", script]


def test_the_next_process_is_briefed_and_recalls_by_meaning_after_a_kill(real_models, serve):
    first = serve()
    for text in ("The admin uses React.", "Invoices are rendered as PDF.", "Logs go to Loki."):
        first.call("learn", content=text)
    fact = first.call("learn", content="Staff get their salaries on the last Friday of the month.")
    first.call("learn", content="Finish the refund flow.", kind="goal")
    decision = {"content": "We keep amounts in cents.", "kind": "decision"}
    first.call("checkpoint", summary="Built half of the refund flow.", memories=[decision])
    first.process.kill()

    second = serve()
    briefing = second.call("wake")
    for text in ("Built half of the refund flow.", "Finish the refund flow.", "amounts in cents"):
        assert text in briefing
    reply = second.call("recall", query="When are employees paid?")
    assert reply["results"][0]["entry_id"] == fact["entry_id"]
    assert "mode" not in reply


def test_four_servers_save_at_once_and_find_each_others_entries(real_models, serve):
    def save(name):
        server = serve()
        for n in range(100):
            assert server.call("learn", content=f"Item {name}{n}.")["action"] == "created"
        return server

    names = ["alpha", "bravo", "delta", "gamma"]
    with ThreadPoolExecutor(4) as pool:
        servers = list(pool.map(save, names))
    for server in servers:
        assert server.call("inspect", view="status")["entries"] == 400
        for name in names:
            rows = server.call("recall", query=f"{name}99", effort="fast")["results"]
            assert rows[0]["content"] == f"Item {name}99."


def test_the_tool_list_is_small_annotated_and_plain(serve):
    server = serve()
    tools = server.tools()
    outputs = {tool["name"]: tool.pop("outputSchema", None) for tool in tools}
    assert len(json.dumps(tools, separators=(",", ":"))) <= 9_000
    assert len(server.greeting["instructions"]) <= 500
    listed = {tool["name"]: tool["inputSchema"]["properties"] for tool in tools}
    assert {"paths", "guard"} <= listed["learn"].keys() & listed["revise"].keys()
    assert {"from", "quote"} <= listed["consolidate"]["memories"]["items"]["properties"].keys()
    assert outputs.pop("wake") is None
    for schema in outputs.values():
        jsonschema.Draft202012Validator.check_schema(schema)
        assert schema["type"] == "object"
    for tool in tools:
        jsonschema.Draft202012Validator.check_schema(tool["inputSchema"])
        assert tool["_meta"]["anthropic/alwaysLoad"]
        assert "readOnlyHint" in tool["annotations"]
        for construct in ("anyOf", "oneOf", "allOf", "$ref"):
            assert f'"{construct}"' not in json.dumps(tool["inputSchema"])
        for field in tool["inputSchema"]["properties"].values():
            assert (field["type"] == "array") == ("items" in field)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdks_client_gets_text_from_wake_and_structure_from_the_rest(mode):
    async def talk():
        arguments = ["-m", "carryover", "serve"]
        server = mcp.StdioServerParameters(
            command=sys.executable, args=arguments, env={**os.environ}
        )
        async with mcp.Client(server, mode=mode) as client:
            return await client.call_tool("learn", {"content": "x"}), await client.call_tool("wake")

    learned, woken = anyio.run(talk)
    assert learned.structured_content["action"] == "created"
    assert woken.structured_content is None
    assert "carryover-briefing" in woken.content[0].text


@pytest.mark.parametrize("version", ["2024-11-05", "2025-06-18", "2025-11-25", None])
def test_later_calls_are_answered_as_the_first_is(serve, memory, version):
    memory.learn("Staging deploys from the release branch.")
    said = {"protocolVersion": "2026-07-28", "clientCapabilities": {}}
    meta = {} if version else {f"io.modelcontextprotocol/{k}": v for k, v in said.items()}
    server = serve(version=version)
    call = {"name": "recall", "arguments": {"query": "staging"}, "_meta": meta}
    first, later = (server.request("tools/call", call)["result"] for _ in range(2))
    assert "release branch" in first["content"][0]["text"]
    assert later == first
    other = {"io.modelcontextprotocol/protocolVersion": "2031-01-01"}
    assert "error" in server.request("tools/call", call | {"_meta": meta | other})


def test_a_slow_call_holds_up_no_other_and_gets_no_reply_once_cancelled(serve, tmp_path):
    hold = tmp_path / "hold"
    server = serve(command=with_embedder(f"while os.path.exists({str(hold)!r}): time.sleep(0.01)"))
    server.call("learn", content="A note.")
    hold.touch()
    for number in ("dropped", "kept"):
        params = {"name": "recall", "arguments": {"query": "note"}}
        call = {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}
        server.send(json.dumps(call).encode())
    cancel = {"method": "notifications/cancelled", "params": {"requestId": "dropped"}}
    server.send(json.dumps({"jsonrpc": "2.0", **cancel}).encode())
    assert server.request("ping")["result"] == {}
    hold.unlink()
    assert server.receive()["id"] == "kept"
    assert server.process.communicate(timeout=60) == (b"", None)


def test_wake_binds_the_project_for_the_connection(serve, memory):
    server = serve()
    server.call("wake", project="blog")
    server.call("learn", content="Write a post.", kind="goal")
    assert "Write a post." not in memory.wake()
    assert "Write a post." in memory.wake(project="blog")


def test_odd_requests_get_a_reply_and_the_server_goes_on(serve):
    server = serve(env=os.environ | {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C"})
    unknown = server.request("tools/call", {"name": "recal", "arguments": {}})["error"]
    assert (unknown["code"], "Try recall" in unknown["message"]) == (-32602, True)
    with pytest.raises(ToolFailed, match="limit"):
        server.call("recall", query="x", limit="many")

    with pytest.raises(ToolFailed, match="limit of 100,000"):
        server.call("learn", content="x" * 2**23)

    server.call("learn", content="half \ud83d and whole \U0001f680 and \\ud83d")
    call = {"name": "learn", "arguments": {"content": "Łódź Ángel 🚀"}}
    request = {"method": "tools/call", "params": call, "jsonrpc": "2.0", "id": "raw"}
    server.send(b"\r\n" + json.dumps(request, ensure_ascii=False).encode() + b"\r")
    assert server.receive()["id"] == "raw"
    stored = [row["content"] for row in server.call("inspect", view="recent")["entries"]]
    assert stored == ["Łódź Ángel 🚀", "half \ufffd and whole 🚀 and \\ud83d"]


def test_what_a_model_prints_goes_to_stderr(serve):
    server = serve(command=with_embedder("os.write(1, b'warming up\\n')"))
    server.call("learn", content="A note.")
    assert server.call("recall", query="note")["results"]
    assert "warming up" in server.stderr


def test_the_tools_are_listed_without_waiting_for_a_model(real_models, serve):
    assert serve(command=with_embedder("time.sleep(3600)")).tools()


def test_the_server_ends_when_its_client_hangs_up(serve):
    server = serve()
    server.call("learn", content="A note.")
    assert server.process.communicate(timeout=60) == (b"", None)
    assert server.process.returncode == 0


@pytest.mark.parametrize(
    ("value", "problem"),
    [
        ("[" * 150 + "]" * 150, "tags"),
        ("[" * 5000 + "]" * 5000, "Parse error"),
        (str([0] * 300_000), "limit of 200"),
    ],
    ids=["deep", "too deep to parse", "wide"],
)
def test_an_intricate_request_is_refused_and_the_server_goes_on(serve, value, problem):
    server = serve()
    params = f'{{"name": "learn", "arguments": {{"content": "x", "tags": {value}}}}}'
    server.send(f'{{"jsonrpc":"2.0","method":"tools/call","params":{params},"id":9}}'.encode())
    assert problem in str(server.receive())
    assert server.call("learn", content='\\"[{' * 1000)["action"] == "created"


def test_a_server_started_in_the_home_folder_works_in_the_folder_that_it_is_given(
    serve, memory, project, user_home
):
    serve("--folder", str(project), cwd=user_home).call("learn", content="The pool holds ten.")
    assert memory.inspect("status")["project"]["entries"] == 1
    with pytest.raises(ToolFailed, match="no project here"):
        serve("--folder", "${workspaceFolder}", cwd=user_home).call("learn", content="A fact.")


@pytest.mark.parametrize(
    ("mode", "has_roots"), [("legacy", True), ("legacy", False), ("auto", True)]
)
def test_a_server_started_in_the_home_folder_takes_the_clients_first_root(
    mode, has_roots, open_memory, tmp_path, user_home
):
    (workspace := tmp_path / "my café").mkdir()

    async def roots(context):
        folders = [tmp_path / "deleted", workspace] if has_roots else []
        return mcp.types.ListRootsResult(roots=[mcp.types.Root(uri=f.as_uri()) for f in folders])

    async def talk():
        server = mcp.StdioServerParameters(
            command=sys.executable,
            args=["-m", "carryover", "serve"],
            env={**os.environ},
            cwd=user_home,
        )
        async with mcp.Client(server, mode=mode, list_roots_callback=roots) as client:
            return await client.call_tool("learn", {"content": "The pool holds ten."})

    reply = anyio.run(talk)
    # The protocol's later versions let no server ask.
    is_placed = has_roots and mode == "legacy"
    assert ("no project here" not in reply.content[0].text) == is_placed
    assert open_memory(folder=workspace).inspect("status")["project"]["entries"] == is_placed
