import copy
import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.programs import program, search_path
from tests.support.refusals import unless_refused
from tests.support.server import ServerProcess
from tests.transfer.test_crbro import EXPORT

ENTITIES = [
    {"name": "Ana_Reis", "entityType": "person", "observations": ["Speaks Czech", "Cycles"]},
    {"name": "Zoë", "entityType": "person", "observations": ["Speaks Czech"]},
    {"name": "Acme", "entityType": "company", "observations": []},
]
RELATIONS = [
    {"from": "Ana_Reis", "to": "Acme", "relationType": "works_at"},
    {"from": "Ana_Reis", "to": "Acme", "relationType": "founded"},
    {"from": "Zoë", "to": "Ana_Reis", "relationType": "mentors"},
]
MEM0 = {
    "results": [
        {"id": "1", "memory": "Is vegetarian", "user_id": "ana", "categories": ["food"],
         "created_at": "2026-05-08T06:00:00.123-07:00", "metadata": {"app": "chat"}, "hash": "x"},
        {"id": "2", "memory": "Is vegetarian", "user_id": "ben", "metadata": None, "run_id": "r"},
    ],
    "relations": [{"source": "ana", "relationship": "lives_in", "target": "porto"}],
}  # fmt: skip
CRYSTAL = """\
---
id: "k57"
store: "procedural"
category: "rule"
title: "Deploys: never on Friday"
strength: 0.8
confidence: 1
createdAt: "2026-05-08T13:56:00.000Z"
tags: ["ops", "ci"]
channel: "slack"
---

Wait for Monday.
"""
EARLY_CRYSTAL = """\
---
id: k58
store: prospective
category: fact
channel: unknown
tags: []
createdAt: 2026-05-09T00:00:00.000Z
---

# Renew the domain

It lapses in June.
"""


def test_all_that_the_real_memory_server_wrote_is_found(tmp_path, imported, memory, links):
    path = tmp_path / "memory.jsonl"
    environment = os.environ | {"MEMORY_FILE_PATH": str(path), "PATH": search_path()}
    with ServerProcess(command=[program("mcp-server-memory")], env=environment) as server:
        server.call("create_entities", entities=ENTITIES)
        server.call("create_relations", relations=RELATIONS)
        server.call("add_observations", observations=[{"entityName": "Zoë", "contents": ["Rows"]}])
        server.call(
            "delete_observations",
            deletions=[{"entityName": "Ana_Reis", "observations": ["Cycles"]}],
        )
        graph = server.call("read_graph")
    assert imported(path, "server-memory")["created"] == 7

    def is_found(name, said):
        rows = memory.recall(f"{name} {said}")["results"]
        return any(row["topic"] == name and said in row["content"] for row in rows)

    for entity in graph["entities"]:
        for said in entity["observations"] or [entity["entityType"]]:
            assert is_found(entity["name"], said)
    for relation in graph["relations"]:
        verb = relation["relationType"].replace("_", " ")
        assert is_found(relation["from"], f"{verb} {relation['to']}")
    assert links().keys() == {("Ana_Reis", "Acme"), ("Zoë", "Ana_Reis")}
    assert memory.recall("cycles")["results"] == []


def test_a_bad_line_of_the_graph_is_skipped_as_the_server_skips_it(jsonl, memory):
    reply = memory.import_file(jsonl("{cut", "", {"type": "entity", **ENTITIES[1]}))
    assert (reply["created"], reply["skips"][0]["where"]) == (1, "line 1")


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(MEM0),
        json.dumps(MEM0, indent=2),
        json.dumps(MEM0["results"]),
        "\n".join(map(json.dumps, MEM0["results"])),
    ],
    ids=["compact", "indented", "list", "lines"],
)
def test_mem0s_memories_keep_their_users_apart(folder, imported, stored, links, text):
    imported(folder({"m.json": text}) / "m.json", "mem0")
    ana, ben, *relations = stored()
    assert (ana.by, ana.at.hour, ana.tags, ana.metadata["app"]) == ("ana", 13, ("food",), "chat")
    assert (ben.content, ben.by, ben.at) == ("Is vegetarian", "ben", None)
    assert len(relations) == len(links()) == ("relations" in text)


def test_crystals_mirror_keeps_what_its_tools_read(folder, imported, stored):
    files = {"procedural/1-a.md": CRYSTAL, "prospective/2-b.md": EARLY_CRYSTAL, "Diary.md": "Mine."}
    reply = imported(folder(files), "crystal")
    rule, goal = stored()
    assert (rule.kind, rule.title) == ("constraint", "Deploys: never on Friday")
    assert (rule.tags, rule.channel, rule.at.day, rule.confidence) == (("ops", "ci"), "slack", 8, 5)
    assert rule.metadata["crystal"]["strength"] == 0.8
    assert (goal.kind, goal.title, goal.channel) == ("goal", "Renew the domain", None)
    assert goal.content == "It lapses in June."
    assert reply["skips"][0]["where"] == "Diary.md"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '\n{"Content": "Café."}\n\n'),
        ("a.json", '[\n{"memory": "Café."}\n]\n'),
        ("a.md", "\n---\nTags: x\n---\n\nCafé.\n"),
        ("a.md", CRYSTAL.replace("Wait for Monday.", "Café.")),
        ("a.json", '{\n"format": "crbro-export", "neurons": [{"id": "a", "facts": ["Café."]}]}'),
        ("a.jsonl", '{"type": "entity", "name": "Café.", "observations": ["Café."]}\n\n'),
    ],
    ids=["jsonl", "mem0", "markdown", "crystal", "crbro", "server-memory"],
)
def test_a_file_saved_on_windows_reads_the_same(tmp_path, memory, stored, name, text, encoding):
    (tmp_path / name).write_text(text, encoding=encoding, newline="\r\n")
    memory.import_file(tmp_path / name)
    assert [entry.content for entry in stored()] == ["Café."]


def places_in(value):
    for key in range(len(value)) if isinstance(value, list) else value:
        yield value, key
        if isinstance(value[key], list | dict):
            yield from places_in(value[key])


ODD = st.sampled_from([None, True, -1, 1e300, "", "\ud800", "x" * 600, [], [[1]], {}, {"a": {}}])


@settings(max_examples=60)
@given(st.sampled_from([EXPORT, MEM0, {"entities": ENTITIES, "relations": RELATIONS}]), st.data())
def test_a_value_of_any_type_is_read_or_refused(folder, memory, sample, data):
    sample = copy.deepcopy(sample)
    for holder, key in data.draw(st.lists(st.sampled_from(list(places_in(sample))), min_size=3)):
        holder[key] = data.draw(ODD)
    before = memory.inspect("status")["entries"]
    report = unless_refused(memory.import_file, folder({"odd.json": sample}) / "odd.json")
    assert report["format"] if report else memory.inspect("status")["entries"] == before


def test_a_title_that_yaml_refuses_keeps_its_own_quotes(folder, memory, stored):
    note = '---\nstore: semantic\ncategory: fact\ntitle: CI: the "plan"\n---\nUse Drone.'
    memory.import_file(folder({"semantic/1-ci.md": note}))
    assert [entry.title for entry in stored()] == ['CI: the "plan"']


def test_mem0_rows_that_were_replaced_are_retired_and_a_page_says_so(folder, imported, by_text):
    rows = [
        {"id": "1", "memory": "Lives in Faro.", "replaced_by": "2"},
        {"id": "2", "memory": "Lives in Porto.", "createdAt": "2026-05-08", "userId": "ana"},
        {"id": "3", "memory": "Likes tea.", "lifecycle_state": "merged"},
    ]
    page = folder({"page.json": {"count": 250, "next": "?page=2", "results": rows}}) / "page.json"
    assert "3 of 250" in imported(page, "mem0")["warnings"][0]["reason"]
    old, new, merged = by_text().values()
    assert (old.status, old.superseded_by, merged.status) == ("superseded", new.id, "superseded")
    assert (new.status, new.by, new.at.month) == ("active", "ana", 5)


def test_beads_issues_are_goals_that_follow_their_status(folder, imported, memory, stored):
    def issues(*statuses):
        lines = (
            {
                "id": f"bd-{n}",
                "title": f"Task {n}",
                "status": status,
                "priority": n,
                "issue_type": "task",
            }
            for n, status in enumerate(statuses)
        )
        text = "".join(f"{json.dumps(line)}\n" for line in lines)
        return folder({".beads/issues.jsonl": text}) / ".beads" / "issues.jsonl"

    imported(issues("open", "blocked", "closed"), "beads")
    assert [(e.kind, e.status, e.importance) for e in stored()] == [
        ("goal", "active", 5),
        ("goal", "active", 4),
        ("goal", "done", 3),
    ]
    memory.import_file(issues("closed", "tombstone", "open").parent)
    assert [entry.status for entry in stored()] == ["done", "retracted", "active"]


SPECSTORY = """\
<!-- Generated by SpecStory, Markdown v2.1.0 -->

# Caching

_**User (2026-05-08 10:00:00Z)**_

Should we drop the cache?
```
never closed

---

_**Agent (a-model 2026-05-08 10:00:09Z)**_

<think><details><summary>Thought Process</summary>Hmm.</details></think>

<tool-use data-tool-name="Bash"><details>ls</details></tool-use>

- No, keep it.

---
"""


@pytest.mark.parametrize("given", [".specstory", ".specstory/history", ".specstory/history/a.md"])
def test_specstory_history_is_read_as_conversations(folder, imported, stored, given):
    imported(folder({".specstory/history/a.md": SPECSTORY}) / given, "specstory")
    assert [(e.kind, e.by, e.content, e.at.second) for e in stored()] == [
        ("turn", "user", "Should we drop the cache?\n```\nnever closed", 0),
        ("turn", "assistant", "- No, keep it.", 9),
    ]
    assert len({entry.session for entry in stored()}) == 1


def test_crystals_logs_and_captured_exchanges_are_turns(folder, imported, stored):
    log = (
        "# Conversation Log — 2026-05-08\n\n## [10:00:00] USER (main) — telegram\nWhich port?\n\n"
        "## [10:00:05] AI — telegram\n## Ports\nIt is 8080.\n"
    )
    captured = (
        "---\nstore: sensory\ncategory: conversation\ncreated: 2026-05-07T09:00:00Z\n"
        "tags: [auto-capture, turn]\nchannel: \n---\n# Talk\n\nUser: Hello.\n\nAssistant: Hi.\n"
    )
    imported(folder({"logs/2026-05-08.md": log, "sensory/talk-1.md": captured}), "crystal")
    assert [(e.kind, e.by, e.content, e.channel, e.at.day) for e in stored()] == [
        ("turn", "user", "Which port?", "telegram", 8),
        ("turn", "assistant", "## Ports\nIt is 8080.", "telegram", 8),
        ("turn", "user", "Hello.", None, 7),
        ("turn", "assistant", "Hi.", None, 7),
    ]
    assert stored()[0].session == stored()[1].session


def test_an_exchange_that_was_imported_as_a_fact_gives_way_to_its_turns(folder, memory, active):
    note = "---\nstore: sensory\ncategory: conversation\n{}---\nUser: Hello.\n\nAssistant: Hi.\n"
    for tags in ("", "tags: [auto-capture]\n"):
        memory.import_file(folder({"sensory/talk.md": note.format(tags)}))
    assert active() == ["Hello.", "Hi."]
