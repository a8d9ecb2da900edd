import json

import pytest

from carryover import CarryoverError
from carryover.model.limits import REPLY_CHARS
from tests.consolidation.batches import (
    CACHE,
    DEPLOY,
    INVOICE,
    atoms,
    bodies,
    entry,
    key_facts,
    learn,
    recalled,
    scene,
)


def test_begin_hands_over_atoms_by_scope_and_no_turns(memory):
    learn(memory, DEPLOY)
    learn(memory, "Answers should be short.", kind="preference", scope="global")
    learn(memory, "Ana: good morning", kind="turn")
    begun = memory.consolidate("begin")
    assert atoms(begun) == [DEPLOY]
    assert atoms(begun, "global") == ["Answers should be short."]
    assert begun["persona"] == {"global": "", "project": ""}
    assert begun["scenes"] == []
    assert begun["changelog"][0]["what"] == "preference"


def test_a_second_caller_is_busy_but_another_project_is_not(open_memory):
    open_memory().consolidate("begin")
    second = open_memory().consolidate("begin")
    assert second["busy"] is True
    assert "atoms" not in second
    assert "lease" in open_memory(project="other").consolidate("begin")


def test_what_is_saved_during_a_run_waits_for_the_next(memory, peek):
    learn(memory, DEPLOY)
    lease = memory.consolidate("begin")["lease"]
    learn(memory, CACHE)
    assert memory.consolidate("commit", lease=lease, scenes=[scene(DEPLOY)])["remaining"] == 1
    assert atoms(peek()) == [CACHE]


def test_an_expired_lease_is_taken_over_and_can_no_longer_commit(open_memory, clock):
    memory = open_memory()
    learn(memory, DEPLOY)
    crashed = memory.consolidate("begin")["lease"]
    clock.advance(minutes=16)
    assert atoms(memory.consolidate("begin")) == [DEPLOY]
    with pytest.raises(CarryoverError, match="lease"):
        memory.consolidate("commit", lease=crashed)


def test_a_slow_run_may_commit_if_no_other_began(open_memory, clock):
    memory = open_memory()
    learn(memory, DEPLOY)
    lease = memory.consolidate("begin")["lease"]
    clock.advance(minutes=40)
    assert memory.consolidate("commit", lease=lease)["credited"] == 1


@pytest.mark.parametrize(
    ("bad", "named"),
    [
        (scene(CACHE, name="B", summary="x" * 81), r"scenes\[1\].summary"),
        (scene(CACHE, name="B", heat=6), r"scenes\[1\].heat"),
        (scene(CACHE, name=" "), r"scenes\[1\].name"),
        (scene(CACHE, name="operations"), r"scenes\[1\]: an earlier scene"),
        (scene(f"{CACHE} [abcdefabcdef]", name="B"), r"scenes\[1\]: cited id"),
    ],
)
def test_one_bad_scene_changes_nothing_and_keeps_the_lease(memory, bad, named):
    junk = learn(memory, "ok thanks")
    lease = memory.consolidate("begin")["lease"]
    verdicts = [{"action": "skip", "entries": [junk]}]
    with pytest.raises(CarryoverError, match=named):
        memory.consolidate("commit", lease=lease, scenes=[scene(DEPLOY), bad], verdicts=verdicts)
    assert entry(memory, junk)["status"] == "active"
    assert DEPLOY not in recalled(memory, DEPLOY)
    assert memory.consolidate("abort", lease=lease)["remaining"] == 1


def test_a_backlog_comes_in_bounded_windows_that_miss_nothing(memory):
    notes = [f"Note {n}: " + f"wörd{n} 漢字 " * 60 for n in range(30)] + ["long " * 19_000]
    for note in notes:
        learn(memory, note)
    seen, remaining = [], len(notes)
    while remaining:
        begun = memory.consolidate("begin")
        assert len(json.dumps(begun)) < REPLY_CHARS
        seen += [atom["entry_id"] for atom in begun["atoms"]["project"]]
        remaining = memory.consolidate("commit", lease=begun["lease"])["remaining"]
        assert begun["status"]["remaining"] == remaining == len(notes) - len(seen)
    assert len(set(seen)) == len(notes)


def test_a_reused_name_rewrites_the_scene_and_only_that_scene(memory, run, peek):
    run(scenes=[scene(DEPLOY, CACHE), scene(INVOICE, name="Billing")])
    kept = memory.recall(DEPLOY)["results"][0]["entry_id"]
    new = "Backups run at 03:00."
    reply = run(scenes=[scene(new, DEPLOY, name="operations", summary="Nightly jobs", heat=5)])
    assert reply["scenes"] == [
        {"name": "Operations", "action": "updated", "heat": 5, "added": 1, "kept": 1, "retired": 1}
    ]
    assert bodies(peek()) == {"Operations": key_facts(new, DEPLOY), "Billing": key_facts(INVOICE)}
    assert memory.recall(DEPLOY)["results"][0]["entry_id"] == kept
    assert CACHE not in recalled(memory, CACHE)


def test_a_body_is_given_back_as_written_and_recalled_once(memory, run, peek):
    body = (
        f"The shop runs on two machines.\n\n{key_facts(DEPLOY)}\n\n"
        "## Decisions\n- Chose Redis over Memcached\n  for its persistence.\n\n"
        "## Notes\n```\n# not a heading\n\n- not a bullet\n```"
    )
    run(scenes=[{**scene(), "body": body.replace("\n", "\r\n")}])
    assert bodies(peek()) == {"Operations": body}
    assert sum(DEPLOY in text for text in recalled(memory, "staging release branch")) == 1
    assert memory.recall("Redis over Memcached")["results"][0]["kind"] == "decision"


def test_bullets_that_a_run_was_not_shown_are_kept(memory, run, peek):
    facts = [f"Warehouse {n} " + "holds a great deal of stock " * 4 for n in range(60)]
    run(scenes=[scene(*facts)])
    assert bodies(peek()) == {"Operations": None}
    assert "retired" not in run(scenes=[scene(DEPLOY)])["scenes"][0]


def test_a_bullet_that_the_user_retracted_is_not_written_again(memory, run):
    run(scenes=[scene(DEPLOY)])
    memory.revise("retract", entries=[memory.recall(DEPLOY)["results"][0]["entry_id"]])
    assert run(scenes=[scene(DEPLOY)])["scenes"][0]["refused"] == 1
    assert DEPLOY not in recalled(memory, DEPLOY)


def test_the_briefing_lists_scenes_by_heat_with_their_cues(memory, run):
    facts = {3: DEPLOY, 5: CACHE, 4: INVOICE}
    run(scenes=[scene(f, name=f"S{heat}", summary="About", heat=heat) for heat, f in facts.items()])
    listed = "- S5 (heat=5) 🔥🔥 About\n- S4 (heat=4) 🔥 About\n- S3 (heat=3) About\n"
    assert listed in memory.wake()


def test_wake_and_checkpoint_say_when_a_run_is_due(open_memory, run):
    memory = open_memory(consolidate_every=2)
    learn(memory, DEPLOY)
    assert "is due" not in memory.wake()
    learn(memory, CACHE)
    assert "is due" in memory.wake()
    assert "is due" in memory.checkpoint("Looked at the cache.")["consolidation_due"]
    run(on=memory)
    assert "is due" not in memory.wake()


def test_undo_takes_back_the_latest_run(memory, run, peek):
    run(scenes=[scene(DEPLOY)], doctrine="- Review every migration.")
    learn(memory, CACHE)
    junk = learn(memory, "ok thanks")
    before = peek()
    run(
        scenes=[scene(CACHE, summary="Caching", heat=5), scene(INVOICE, name="Billing")],
        doctrine="- Never deploy on Fridays.",
        verdicts=[{"action": "skip", "entries": [junk]}],
    )
    memory.consolidate("undo")
    after = peek()
    for part in ("scenes", "persona", "atoms"):
        assert after[part] == before[part]
    with pytest.raises(CarryoverError, match="no run to undo"):
        memory.consolidate("undo")


def test_undo_leaves_alone_what_has_changed_since(memory, run, peek):
    run(scenes=[scene(DEPLOY, CACHE)])
    edited = memory.recall(CACHE)["results"][0]["entry_id"]
    memory.revise("edit", entries=[edited], content="The price cache expires hourly.")
    assert memory.consolidate("undo")["left_alone"] == [edited]
    assert bodies(peek()) == {"Operations": key_facts("The price cache expires hourly.")}


def test_the_instructions_are_an_mcp_prompt(serve):
    prompt = serve().request("prompts/get", {"name": "consolidate"})["result"]
    assert '`action: "begin"`' in prompt["messages"][0]["content"]["text"]
