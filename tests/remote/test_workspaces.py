"""One workspace's key can't read, change or detect what is in another, whatever the tool."""

import io
import os

import pytest

from carryover.server.tool_sets import SETS, load_tool_sets
from tests.remote.workspace_cases import CASES, SECRET, SERVED, replies, seed
from tests.support.http_server import HttpServer

LOCAL_ONLY = {"crbro_space": {"action": "sync"}, "crbro_share": {"neuron": "mine"}}


class Site:
    """A server, and the store behind it."""

    def __init__(self, server, open_memory, **store):
        self.server = server
        self.open = lambda workspace: open_memory(workspace=workspace, project="shop", **store)

    def client(self, name, workspace, read_only=False):
        with self.open(workspace) as memory:
            key = memory.keys.create(name, read_only=read_only, person=workspace)
        return self.server.client(key, Carryover_Project="shop")

    def user(self, name):
        """The key of a new workspace, with a topic of its own to pair others' ids with."""
        client = self.client(name, name)
        client.call("learn", content="This one is mine.", topic="mine")
        return client


@pytest.fixture
def site(serve_http, open_memory):
    return Site(serve_http("--tools", SERVED), open_memory)


@pytest.fixture
def empty_site(open_memory, tmp_path, engine, request):
    """A second store, in which the owner has never been."""
    store = {"home": str(tmp_path / "empty")}
    if engine == "postgres":
        store["database_url"] = request.getfixturevalue("new_database")()
    variables = {f"CARRYOVER_{name.upper()}": value for name, value in store.items()}
    with HttpServer("--tools", SERVED, env=os.environ | variables) as server:
        yield Site(server, open_memory, **store)


def contents(memory):
    """An export loses nothing. Its first line says when it was made."""
    memory.export(exported := io.StringIO())
    return exported.getvalue().splitlines()[1:]


def test_every_tool_of_every_set_has_a_case():
    tools = {tool.name for name in SETS for tool in load_tool_sets(name)[0].tools}
    assert tools == {*CASES, *LOCAL_ONLY}


def test_the_tools_that_would_run_git_refuse(site):
    owner = site.user("owner")
    for tool, call in LOCAL_ONLY.items():
        assert "not available over HTTP" in replies(owner, tool, [call])[0]


def test_no_tool_reads_changes_or_detects_another_workspace(site, empty_site):
    for tool, case in CASES.items():
        owner = site.user(f"owner-{tool}")
        with site.open(f"owner-{tool}") as memory:
            calls = case(seed(owner, memory))
            before = contents(memory)
            beside_owner = replies(site.user(f"stranger-{tool}"), tool, calls)
            assert contents(memory) == before, tool

        alone = replies(empty_site.user(f"stranger-{tool}"), tool, calls)
        assert beside_owner == alone, tool
        assert SECRET not in str(beside_owner), tool
        # The calls do reach the owner's memory, so the silence above proves something.
        as_owner = replies(owner, tool, calls)
        assert [reply for reply in as_owner if '"isError": true' in reply] == [], tool
        assert as_owner != alone, tool


def test_no_tool_writes_for_a_read_only_key_or_answers_without_a_live_one(site):
    owner, memory = site.user("owner"), site.open("owner")
    references = seed(owner, memory)
    reader, former = site.client("reader", "owner", read_only=True), site.client("former", "owner")
    reads = {tool["name"]: tool["annotations"]["readOnlyHint"] for tool in former.tools()}
    memory.keys.revoke("former")
    nobody = site.server.client("")
    del nobody.headers["Authorization"]
    before = contents(memory)

    for tool, case in CASES.items():
        for call in case(references):
            result = reader.result(tool, **call)
            is_refused = "This key is read-only" in result["content"][0]["text"]
            assert (is_refused, result.get("isError", False)) == (not reads[tool],) * 2, tool
            for client in (nobody, former):
                assert client.request("tools/call", {"name": tool, "arguments": call}).status == 401
    assert contents(memory) == before


def test_a_search_by_meaning_stays_in_its_workspace(real_models, site):
    owner, stranger = site.user("owner"), site.user("stranger")
    owner.call("learn", content=f"Customers of {SECRET} get their money back in five days.")
    for tool in ("recall", "crbro_recall", "search_memories", "crystal_recall"):
        assert SECRET in str(owner.result(tool, query="how long does a refund take"))
        assert SECRET not in str(stranger.result(tool, query="how long does a refund take"))
    assert "similar" not in stranger.call("learn", content="Customers get their money back.")
