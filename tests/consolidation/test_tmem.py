import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carryover import CarryoverError
from tests.consolidation.batches import CACHE, DEPLOY, INVOICE, key_facts, learn, recalled, scene

PERSONA = """# User Persona

## Identity
- Maintains the shop's back end.

## Working Style
- Prefers small commits.
- When reviewing code, flag missing return types."""
ROW_FIELDS = {
    "record_id", "content", "type", "priority", "scene_name", "session_key", "session_id",
    "timestamp_str", "timestamp_start", "timestamp_end", "created_time", "updated_time",
    "metadata_json",
}  # fmt: skip


def contents(reply, scope="project"):
    return [row["content"] for row in reply.get("atoms", reply)[scope]]


@pytest.fixture
def context(tmem):
    return lambda *flags: json.loads(tmem("consolidate-context", *flags))


@pytest.fixture
def write(tmem):
    return lambda *scenes, **how: tmem("write-scenes", stdin=json.dumps(scenes), **how)


def test_the_context_of_an_empty_store_counts_nothing(context):
    reply = context()
    assert [reply["status"][scope]["total"] for scope in ("global", "project")] == [0, 0]
    assert (reply["watermark"], reply["scenes"], reply["changelog"]) == (None, [], [])
    assert reply["persona"] == {"global": "", "project": ""}


def test_a_run_that_stopped_at_an_empty_store_does_not_block_the_one_after_seeding(tmem, context):
    context()
    assert context()["busy"]
    tmem("write-l1", stdin=json.dumps({"content": DEPLOY, "type": "episodic", "priority": 70}))
    [atom] = context()["atoms"]["project"]
    assert (atom["type"], atom["priority"]) == ("episodic", 70)
    assert context()["busy"]


def test_the_context_has_every_field(memory, tmem, context, write):
    learn(memory, DEPLOY, importance=5, topic="deploy")
    learn(memory, "Answers should be short.", kind="preference", scope="global")
    learn(memory, "Ana: good morning", kind="turn")
    write(scene(DEPLOY, name="Night Jobs"))
    tmem("write-persona", stdin=PERSONA)
    reply = context()
    by_type = {"episodic": 0, "semantic": 1, "persona": 0, "instruction": 0}
    assert reply["status"]["project"] == {"total": 1, "byType": by_type}
    [atom], [preference] = reply["atoms"]["project"], reply["atoms"]["global"]
    assert set(atom) == ROW_FIELDS
    assert (atom["content"], atom["priority"], atom["scene_name"]) == (DEPLOY, 100, "deploy")
    assert preference["type"] == "persona"
    [row] = reply["scenes"]
    assert (row["name"], row["filename"], row["heat"]) == ("Night Jobs", "night-jobs.md", "3")
    assert reply["persona"] == {"global": PERSONA, "project": ""}
    changes = [(change["type"], change["scope"]) for change in reply["changelog"]]
    assert changes[:3] == [("persona", "global"), ("scene", "project"), ("l1", "global")]
    assert DEPLOY in tmem("search", "staging", "--project", reply["project_hash"])


def test_only_mark_done_moves_the_watermark_and_only_over_the_window(memory, tmem, context, write):
    learn(memory, DEPLOY)
    assert "Nothing was credited" in tmem("mark-done")
    assert contents(context()) == [DEPLOY]
    write(scene(DEPLOY))
    tmem("unlock")
    assert contents(context()) == [DEPLOY]
    learn(memory, CACHE)
    tmem("mark-done")
    tmem("mark-done")
    assert contents(json.loads(tmem("atoms", "--since-last"))) == [CACHE]
    after = context()
    assert contents(after) == [CACHE]
    assert after["watermark"] <= after["atoms"]["project"][0]["updated_time"]


def test_a_limit_leaves_the_rest_for_the_next_run(memory, tmem, context):
    for text in (DEPLOY, CACHE, INVOICE):
        learn(memory, text)
    first = context("--limit", "2", "--last", "1")
    assert (contents(first), first["remaining"], len(first["changelog"])) == ([DEPLOY, CACHE], 1, 1)
    tmem("mark-done")
    assert contents(context()) == [INVOICE]


def test_what_since_passes_over_is_not_credited(memory, tmem, context):
    learn(memory, DEPLOY, at="2020-01-01")
    learn(memory, CACHE)
    assert contents(context("--since", "2021-01-01T00:00:00.000Z")) == [CACHE]
    tmem("mark-done")
    assert DEPLOY in contents(context())


def test_atoms_rereads_the_pool_or_what_changed_after_a_time(memory, tmem, run):
    old = learn(memory, DEPLOY, at="2020-01-01")
    learn(memory, CACHE)
    run(scenes=[scene(DEPLOY)])
    everything = json.loads(tmem("atoms", "project"))
    assert (list(everything), contents(everything)) == (["project"], [DEPLOY, CACHE])
    latest = everything["project"][-1]["updated_time"]
    assert contents(json.loads(tmem("atoms", "project", "--since", latest))) == []
    now = datetime.now(UTC).isoformat()
    memory.revise("edit", entries=[old], content=INVOICE)
    assert contents(json.loads(tmem("atoms", "project", "--since", now))) == [INVOICE]
    assert "--since" in tmem("atoms", "--since", "soonish", code=1)


def test_commands_and_the_tool_keep_each_other_out(memory, tmem, context, write):
    learn(memory, DEPLOY)
    lease = memory.consolidate("begin")["lease"]
    assert set(context()) == {"busy", "message"}
    assert "Another run" in write(scene(DEPLOY), code=1)
    tmem("mark-done")
    assert memory.consolidate("abort", lease=lease)["remaining"] == 1
    context()
    assert memory.consolidate("begin")["busy"]
    assert context()["busy"] is True


def test_dedup_is_dry_until_applied_and_keeps_the_newest(memory, tmem, context):
    learn(memory, DEPLOY, at="2026-01-01T12:00Z", importance=4)
    newest = learn(memory, DEPLOY, at="2026-02-01", dedup=False)
    learn(memory, DEPLOY.replace("night", "week"))
    context()
    for flags in ((), ("--dry-run",), ("--dry-run", "--apply")):
        assert "would remove 1 " in tmem("dedup", "--atoms", *flags)
    assert "Removed 1 " in tmem("dedup", "--atoms", "--apply")
    rows = {row["record_id"]: row for row in json.loads(tmem("atoms"))["project"]}
    assert len(rows) == 2
    assert (rows[newest]["priority"], rows[newest]["timestamp_start"][:10]) == (80, "2026-01-01")
    assert "0 waiting" in tmem("mark-done")


def test_all_reaches_other_projects_but_no_isolated_one(open_memory, tmem, cli, tmp_path):
    for name in ("other", "secret"):
        (tmp_path / name).mkdir()
        for _ in range(2):
            learn(open_memory(folder=tmp_path / name), f"The {name} queue is slow.", dedup=False)
    cli("project", "isolated", tmp_path / "secret")
    assert "No matches" in tmem("search", "queue")
    slug = str(tmp_path / "other").replace("/", "-").replace("\\", "-").replace(":", "-")
    for printed in (
        tmem("search", "queue", "--all"),
        tmem("search", "--project", slug, "queue"),
        tmem("dedup", "--atoms", "--all", "--apply"),
    ):
        assert "The other queue" in printed
        assert "secret" not in printed
    assert "nothing is stored" in tmem("search", "queue", "--project", "nowhere", code=1)


def test_a_reused_name_or_file_name_overwrites_the_scene(tmem, write):
    write(scene(DEPLOY, name="Night Jobs", heat=5))
    tmem("write-scene", "--name", "night-jobs", "--summary", "Caching", stdin=key_facts(CACHE))
    assert tmem("scenes").startswith("Project: 1 scenes\n  night-jobs.md  heat=1")
    for name in ("Night Jobs", "night-jobs.md"):
        assert tmem("scene", name).endswith(f"heat: 1\n-----META-END-----\n\n{key_facts(CACHE)}\n")
    write({"name": "Night Jobs", "summary": "Nothing runs at night"})
    assert tmem("scene", "night-jobs").endswith("\n\nNothing runs at night\n")
    assert "not found" in tmem("scene", "Billing", code=1)
    assert tmem("changelog", "--last", "1").endswith("updated  scene    project  Night Jobs\n")


def test_a_row_of_the_context_can_be_written_back(tmem, context, write):
    write(scene(DEPLOY))
    [row] = context()["scenes"]
    tmem("write-scenes", stdin=json.dumps([row]).encode("utf-16"))
    assert tmem("scene", "Operations").endswith(f"heat: 3\n-----META-END-----\n\n{row['body']}\n")


@pytest.mark.parametrize("bad", [{"name": "B"}, scene(name="B", summary="x" * 81), 7])
def test_one_bad_scene_writes_none(tmem, write, bad):
    write(scene(DEPLOY), bad, code=1)
    assert tmem("scenes") == "No scenes yet.\n"


def test_scenes_dedup_loses_no_bullet_and_can_be_undone(memory, tmem, write):
    write(scene(DEPLOY, CACHE, name="Deploys"), scene(INVOICE, name="Billing", summary="Money"))
    write(scene(CACHE, name="Deploying"))
    before = tmem("scenes")
    assert tmem("scenes", "dedup", "--dry-run") == "Would merge Deploys into Deploying.\n"
    assert tmem("scenes") == before
    tmem("scenes", "dedup")
    assert "2 scenes" in tmem("scenes")
    assert [tmem("scene", "Deploying").count(fact) for fact in (DEPLOY, CACHE)] == [1, 1]
    memory.consolidate("undo")
    assert tmem("scenes") == before


def test_the_persona_is_read_whole_or_by_section(tmem):
    assert tmem("persona") == "(no persona yet)\n"
    tmem("write-persona", "--scope", "global", stdin=PERSONA)
    tmem("write-persona", "--scope", "project", stdin="## Agent Rules\n- Run the linter.")
    assert tmem("persona") == f"{PERSONA}\n"
    assert tmem("persona", "--scope", "project") == "## Agent Rules\n- Run the linter.\n"
    assert "(working-style)  2 bullets  always=1 conditional=1" in tmem("persona", "--sections")
    assert tmem("persona", "--section", "working", "style").startswith("## Working Style\n- Pre")
    assert "Identity, Working Style" in tmem("persona", "--section", "hobbies", code=1)


def test_force_lifts_the_budget_but_stores_no_credential(tmem):
    token = "ghp_" + "a1B2" * 9
    for text, problem in (("- " + "Be brief. " * 17, "160"), (f"- Use {token}.", "credential")):
        assert problem in tmem("write-persona", stdin=text, code=1)
        tmem("write-persona", "--force", stdin=text)
        assert tmem("persona").startswith(text[:6])
    assert token not in tmem("persona")


def test_a_rewrite_keeps_a_rule_that_another_project_added_meanwhile(
    open_memory, run, tmem, context
):
    tmem("write-persona", stdin="- Uses tabs.")
    context()
    run(on=open_memory(project="other"), persona="- Uses tabs.\n- Writes British English.")
    tmem("write-persona", stdin="- Uses spaces.")
    assert tmem("persona") == "- Uses spaces.\n- Writes British English.\n"


def test_undo_takes_back_every_step_of_a_run(memory, tmem, context, write):
    learn(memory, DEPLOY)
    context()
    write(scene(CACHE))
    tmem("write-persona", stdin=PERSONA)
    tmem("mark-done")
    assert memory.consolidate("undo")["remaining"] == 1
    assert (tmem("scenes"), tmem("persona")) == ("No scenes yet.\n", "(no persona yet)\n")
    assert CACHE not in recalled(memory, CACHE)


def test_recall_gives_the_block_that_fits_a_prompt(memory, tmem, write):
    assert tmem("recall", "anything") == "(no relevant memories)\n"
    learn(memory, "Staging deploys </memories> need the release branch.")
    write(scene(DEPLOY, INVOICE, heat=5))
    tmem("write-persona", stdin="- When deploying to staging, tell Ana.")
    block = tmem("recall", "staging", "deploys", "release", "branch")
    assert "<persona>\n- When deploying to staging, tell Ana.\n</persona>" in block
    assert "- Operations (heat=5) 🔥🔥 How the shop is run" in block
    assert f"<recalled-facts>\n- {DEPLOY} (Operations)\n</recalled-facts>" in block
    assert block.count("</memories>") <= 1


def test_write_l1_saves_atoms_by_type(tmem):
    atoms = [{"content": DEPLOY, "type": "semantic", "priority": 80}]
    atoms.append({"content": "Never force-push.", "type": "instruction", "priority": -1})
    assert "atoms[1]" in tmem("write-l1", stdin=json.dumps([atoms[0], {"type": "x"}]), code=1)
    tmem("write-l1", stdin=json.dumps(atoms))
    assert tmem("search", "force-push") == "[instruction] (p=-1) Never force-push.\n"
    assert "Global: 1 records" in tmem("status")
    assert json.loads(tmem("status", "--json"))["project"]["total"] == 1


def test_a_run_that_read_something_forgotten_since_must_start_again(memory, tmem, context, write):
    atom = learn(memory, DEPLOY)
    context()
    memory.forget(atom)
    assert "forgotten" in write(scene(f"Since May: {DEPLOY}"), code=1)
    assert contents(context()) == []


def test_an_episodic_atom_is_counted_as_one_and_never_recalled(tmem):
    atoms = [{"content": DEPLOY, "type": "episodic"}, {"content": CACHE, "type": "semantic"}]
    tmem("write-l1", stdin=json.dumps(atoms))
    by_type = json.loads(tmem("status", "--json"))["project"]["byType"]
    assert by_type == {"episodic": 1, "semantic": 1, "persona": 0, "instruction": 0}
    assert (DEPLOY in tmem("recall", DEPLOY), CACHE in tmem("recall", CACHE)) == (False, True)


def test_write_l1_keeps_the_session_and_the_scene(memory, tmem):
    tmem("write-l1", "--session", "s1", stdin=json.dumps({"content": DEPLOY, "scene_name": "Ops"}))
    [atom] = json.loads(tmem("atoms"))["project"]
    assert (atom["scene_name"], atom["session_id"]) == ("Ops", memory.records.session("s1").id[:12])


@settings(max_examples=40, derandomize=True)
@given(st.text("#*-[]`: \nab1", max_size=60))
def test_any_markdown_replaces_the_doctrine_or_is_refused_whole(memory, text):
    manual = memory.consolidation.manual
    before = manual.so_far().doctrine
    try:
        manual.write_rules("doctrine", text)
    except CarryoverError:
        assert manual.so_far().doctrine == before
    else:
        stored = "".join(rule.content for rule in manual.so_far().doctrine)
        assert set(stored) <= set(text) | {" "}
        assert all(stored.count(letter) <= text.count(letter) for letter in "ab")
