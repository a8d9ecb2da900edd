import json
import re
import sqlite3
from contextlib import ExitStack, closing

import pytest

SCENE = """\
-----META-START-----
created: 2026-04-01T10:00:00.000Z
updated: 2026-05-08T10:00:00.000Z
summary: Releases: how and when
heat: 4
-----META-END-----

## Key Facts
- Staging deploys from the release branch.
- Rollbacks take five minutes.
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    """With a dash, which a slug doesn't tell from a separator."""
    (tmp_path / "web-shop").mkdir()
    monkeypatch.chdir(tmp_path / "web-shop")
    return tmp_path / "web-shop"


@pytest.fixture
def tmem_home(folder, project):
    """Its databases are open, as in a running tmem, so their rows are only in the log."""
    store = "projects/" + re.sub(r"[/\\:]", "-", str(project))
    home = folder(
        {
            "global/persona.md": "## Preferences\n- Answer in British English.\n",
            f"{store}/persona.md": "## Agent Rules\n- Run the linter first.\n",
            f"{store}/scene_blocks/release-flow.md": SCENE,
            f"{store}/records/2026-05-08.jsonl": '{"id": "m_0", "content": "Deleted there."}\n',
        }
    )
    atoms = {
        "global": [("m_1", "Likes short answers.", "persona", 100, "")],
        store: [
            ("m_2", "Staging deploys from the release branch.", "semantic", 50, "Release Flow"),
            ("m_3", "Fixed the cache on Monday.", "episodic", 70, ""),
        ],
    }
    with ExitStack() as opened:
        for name, rows in atoms.items():
            db = opened.enter_context(closing(sqlite3.connect(home / name / "index.db")))
            db.executescript(
                "PRAGMA journal_mode = WAL; CREATE TABLE l1_records (record_id, content, type,"
                " priority, scene_name, session_id, created_time, metadata_json)"
            )
            insert = (
                "INSERT INTO l1_records VALUES (?, ?, ?, ?, ?, 's1', '2026-05-07T08:00Z', '{}')"
            )
            db.executemany(insert, rows)
            db.commit()
        yield home


def test_atoms_scenes_and_rules_arrive_where_they_apply(tmem_home, imported, memory, stored):
    assert imported(tmem_home, "tmem")["skipped"] == 0
    atoms = [entry for entry in stored() if entry.role is None]
    assert [(e.kind, e.scope, e.importance, e.at.day) for e in atoms] == [
        ("preference", "global", 5, 7),
        ("fact", "project", 3, 7),
        ("fact", "project", 4, 7),
    ]
    briefing = memory.wake()
    assert "Answer in British English." in briefing
    assert "Run the linter first." in briefing
    [scene] = memory.consolidate("begin")["scenes"]
    assert (scene["name"], scene["heat"]) == ("Release Flow", 4)
    assert scene["summary"] == "Releases: how and when"
    assert "five minutes" in str(memory.recall("rollbacks", scope="project"))


@pytest.mark.parametrize(("watermark", "waiting"), [("2026-05-06", 3), ("2026-05-07T08:00Z", 0)])
def test_what_tmem_had_consolidated_is_not_offered_again(tmem_home, memory, watermark, waiting):
    [store] = tmem_home.glob("projects/*")
    state = {"projects": {store.name: {"last_consolidated": watermark}}}
    (tmem_home / "state.json").write_text(json.dumps(state))
    memory.learn("Saved before the move.")
    memory.import_file(tmem_home)
    assert memory.consolidate("begin")["status"]["waiting"] == waiting + 1


def test_forgetting_an_atom_takes_its_bullet_for_good(tmem_home, memory, stored):
    memory.import_file(tmem_home)
    memory.forget(next(entry.id for entry in stored() if entry.external_id == "tmem:m_2"))
    assert memory.import_file(tmem_home)["created"] == 0
    assert not [entry for entry in stored() if "Staging" in entry.content]


def test_a_store_with_no_database_is_read_from_its_log_with_a_warning(folder, memory):
    log = '{"id": "m_1", "content": "Logged.", "type": "semantic", "createdAt": "2026-05-08"}\n'
    reply = memory.import_file(folder({"projects/-gone-app/records/2026-05-08.jsonl": log}))
    assert "deleted" in reply["warnings"][0]["reason"]
    assert memory.recall("logged", project="gone-app", scope="project")["results"]


def test_a_damaged_database_is_named(folder, memory):
    reply = memory.import_file(folder({"global/index.db": "junk" * 100}))
    assert reply["skips"][0]["where"] == "global/index.db"


def atom_log(*atoms):
    return "".join(json.dumps({"id": f"m_{n}", **atom}) + "\n" for n, atom in enumerate(atoms))


def test_a_captured_prompt_is_a_turn_and_no_fact(folder, memory, stored):
    prompt = {"content": "drop the staging table", "type": "episodic", "sessionId": "s1"}
    log = atom_log(prompt | {"scene_name": "auto-capture", "metadata": {"auto_captured": True}})
    memory.import_file(folder({"global/records/2026-05-08.jsonl": log}))
    assert [(entry.kind, entry.by) for entry in stored()] == [("turn", "user")]
    assert memory.recall("drop the staging table")["results"] == []


def test_a_rule_that_is_tagged_with_a_project_holds_only_there(tmem_home, open_memory, tmp_path):
    rules = "## Preferences\n- **Reviews** (web-shop): always ask Ana.\n- Always be brief.\n"
    (tmem_home / "global" / "persona.md").write_text(rules)
    (tmp_path / "blog").mkdir()
    elsewhere = open_memory(folder=tmp_path / "blog")
    elsewhere.import_file(tmem_home)
    assert "ask Ana" in open_memory().wake()
    assert "Always be brief" in elsewhere.wake()
    assert "ask Ana" not in elsewhere.wake()
    assert elsewhere.import_file(tmem_home)["created"] == 0


def test_a_scene_is_matched_by_the_slug_of_its_name(folder, memory, project, topics):
    memory.learn("Releases are on Tuesday.", topic="Release Flow")
    store = "projects/" + re.sub(r"[/\\:]", "-", str(project))
    log = atom_log({"content": "CI is slow.", "type": "semantic", "scene_name": "CI/CD für Web"})
    scenes = {f"{store}/scene_blocks/{slug}.md": SCENE for slug in ("release-flow", "cicd-fr-web")}
    memory.import_file(folder({f"{store}/records/2026-05-08.jsonl": log, **scenes}))
    assert {topic.name: topic.scene_heat for topic in topics().values()} == {
        "Release Flow": 4,
        "CI/CD für Web": 4,
    }
