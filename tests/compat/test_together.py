"""The tool sets in one server, on one store."""

import sys

import pytest

from tests.support.inspector import Inspector
from tests.support.server import ToolFailed

SEARCHES = ("recall", "crbro_recall", "search_memories", "crystal_recall")
WRITES = {
    "learn": lambda text: {"content": text},
    "crbro_learn": lambda text: {"type": "decision", "topic": "Zoo", "content": text},
    "write_memory": lambda text: {"content": text, "memoryType": "constraint"},
    "crystal_remember": lambda text: {
        "store": "prospective", "category": "goal", "title": "At the zoo", "content": text,
    },
}  # fmt: skip


def test_the_official_inspector_accepts_every_set(project, home):
    command = [sys.executable, "-m", "carryover", "serve", "--tools", "crbro,exovault,crystal"]
    inspector = Inspector(command, project, {"CARRYOVER_HOME": home, "CARRYOVER_MODELS": "off"})
    listed = {tool["name"] for tool in inspector.list_tools()}
    assert listed >= {"crbro_recall", "crbro_consolidate", "context_checkpoint", "crystal_wake"}
    assert inspector.call("crbro_recall", query="deploys")["structuredContent"]["results"] == []


def test_what_one_set_saves_the_others_find(serve):
    server = serve("--tools", "native,crbro, exovault,crystal")
    names = [tool["name"] for tool in server.tools()]
    assert len(names) == len(set(names))
    for write, animal in zip(WRITES, ("okapi", "tapir", "quokka", "ibis"), strict=True):
        server.call(write, **WRITES[write](f"Feed the {animal} at noon."))
        for search in SEARCHES:
            assert f"Feed the {animal}" in str(server.call(search, query=animal)), (write, search)


def test_the_project_of_a_boot_holds_for_every_set_on_the_connection(serve, open_memory):
    server = serve("--tools", "crbro,crystal")
    server.call("crbro_boot", project="blog")
    server.call("crystal_remember", **WRITES["crystal_remember"]("Feed the okapi."))
    assert "okapi" in open_memory(project="blog").wake()
    assert "okapi" not in open_memory().wake()


def test_no_set_sees_into_an_isolated_project_or_writes_to_one_that_is_off(connect, cli, tmp_path):
    for mode in ("isolated", "off"):
        (tmp_path / mode).mkdir()
        cli("project", mode, tmp_path / mode)
    inside, off = connect(folder=tmp_path / "isolated"), connect(folder=tmp_path / "off")
    for write, arguments in WRITES.items():
        inside(write, **arguments("Feed the okapi at noon."))
        with pytest.raises(ToolFailed, match="off"):
            off(write, **arguments("Feed the okapi at noon."))
    inside("crbro_learn", type="pattern", topic="Okapi workflow", content="Feed the okapi.")
    inside("crbro_consolidate", summary="Fed the okapi.")

    looks = [
        *((search, {"query": "feed"}) for search in SEARCHES),
        *((start, {}) for start in ("crbro_boot", "session_start", "crystal_wake")),
        *(("crbro_inspect", {"view": view}) for view in ("neurons", "sessions", "global_map")),
        ("crbro_context", {"scope": "all"}),
    ]
    outside = connect()
    for tool, arguments in looks:
        assert "okapi" in str(inside(tool, **arguments)).lower(), tool
        assert "okapi" not in str([outside(tool, **arguments), off(tool, **arguments)]).lower()
