"""The tool sets in one server, on one store."""

import json
import re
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


@pytest.mark.parametrize("write", WRITES)
def test_a_value_that_was_changed_back_leads_in_every_set(agent, cli, clock, write):
    plain = {"crystal_remember": {"store": "semantic", "category": "fact"}}.get(write, {})
    for size in (20, 40, 20):
        agent(write, **WRITES[write](f"The pool size is {size}.") | plain)
        clock.advance(days=1)
    asked = {"query": "pool size"}
    texts = [agent.text(search, **asked) for search in SEARCHES]
    texts += [agent.text("search_memories", **asked, topK=1, decayHalfLife=1, diversity=0)]
    texts += [agent.text("crystal_recall", **asked, limit=1, mode="decision")]
    texts += [cli("tmem", command, "pool size").stdout for command in ("search", "recall")]
    assert [re.search(r"pool size is (\d+)", text)[1] for text in texts] == ["20"] * len(texts)


def test_an_entry_with_a_newer_one_is_dated_and_names_it(agent, clock):
    agent("learn", content="The pool size is 20.", topic="Database")
    saved, in_utc = str(clock().astimezone().date()), str(clock().date())
    clock.advance(days=1)
    newer = agent("learn", content="The pool size is 40.", topic="Database")["entry_id"]
    [older] = agent("crbro_recall", query="pool size")["results"][0]["also_matched"]
    assert (older["added"], older["newer"], newer in older["cautions"][0]) == (saved, newer, True)
    for search in ("search_memories", "crystal_recall"):
        first, older = agent(search, query="pool size")["memories"]
        assert (older["createdAt"][:10], older["newerMemoryId"]) == (in_utc, first["memoryId"])
        assert newer in older["warning"]
    assert re.search(
        f"Saved: {in_utc}.*\nWarning: .*{newer}", agent.text("crystal_recall", query="pool")
    )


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


def test_the_setting_chooses_the_sets_unless_the_option_does(serve, cli, home):
    home.mkdir()
    (home / "config.toml").write_text('tools = ["crystal"]')
    assert all(tool["name"].startswith("crystal_") for tool in serve().tools())
    refused = cli("serve", "--tools", "mem0", check=False)
    assert (refused.returncode, "crbro, exovault, crystal" in refused.stderr) == (2, True)


def test_the_tools_find_what_was_imported_from_crbro(agent, memory, tmp_path):
    brain = tmp_path / "brain"
    (brain / "cortex").mkdir(parents=True)
    (brain / "manifest.json").write_text("{}")
    for name, type_ in (("Blog", "project"), ("Wiki", "project"), ("Hetzner", "tech")):
        neuron = {"id": f"{type_}_{name.lower()}", "name": name, "type": type_, "domain": "web"}
        neuron |= {"facts": [{"text": f"{name} has backups."}], "errors": [f"{name} lost backups."]}
        (brain / "cortex" / f"{neuron['id']}.json").write_text(json.dumps(neuron))
    blog = {"id": "project_12ab", "aliases": ["example.com/me/blog"], "neurons": ["project_blog"]}
    (brain / "projects.json").write_text(json.dumps({"projects": {blog["id"]: blog}}))
    memory.import_file(brain)

    agent("crbro_boot", project="git@example.com:me/blog.git")
    rows = agent("crbro_recall", query="backups", scope="project", domain="web")["results"]
    found = {row["neuron_id"]: ("also_matched" in row, "origin" in row) for row in rows}
    assert found == {"project_blog": (True, False), "tech_hetzner": (False, False)}
    assert agent("crbro_recall", query="backups", project="project_12ab")["matched_neurons"] == 3


@pytest.mark.parametrize("saved", [0, 40])
def test_a_briefing_names_no_tool_of_another_set(agent, memory, saved):
    for number in range(saved):
        memory.learn(f"Rule {number}: {'keep to the agreed style ' * 5}", kind="constraint")
    for tool in ("crystal_wake", "crbro_boot"):
        assert not re.search(r"\b(learn|checkpoint|consolidate|recall)\b", agent(tool)["briefing"])


def test_a_link_to_an_outdated_entry_brings_the_newer_first(agent):
    older = agent("write_memory", content="The pool size is 20.")["memoryId"]
    agent("write_memory", content="Checkout stalls under load.", relatedMemoryIds=[older])
    agent("write_memory", content="The pool size is 40.")
    for search in ("search_memories", "crystal_recall"):
        rows = agent(search, query="checkout stalls")["memories"]
        assert [row["content"][-3:] for row in rows[1:]] == ["40.", "20."]
