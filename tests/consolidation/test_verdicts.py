import pytest

from carryover import CarryoverError
from tests.consolidation.batches import CACHE, DEPLOY, atoms, entry, learn, recalled, scene

MERGED = "Staging deploys from the release branch every night at 02:00, as Ana prefers."


def verdict(action, *entries, **more):
    return {"action": action, "entries": list(entries), **more}


def test_an_atom_comes_with_its_look_alikes(memory, run, peek):
    old = learn(memory, DEPLOY)
    learn(memory, CACHE)
    run()
    learn(memory, "Staging deploys from the release branch every night, and takes an hour.")
    [atom] = peek()["atoms"]["project"]
    assert atom["similar"] == [{"entry_id": old, "content": DEPLOY}]


def test_exact_duplicates_are_shown_once_and_folded_without_a_verdict(memory, run, peek):
    *_, newest = (learn(memory, DEPLOY, dedup=False, at=f"2026-0{n}-01") for n in (1, 2, 3))
    assert atoms(peek()) == [DEPLOY]
    assert run()["verdicts"] == {"duplicates": 2}
    assert recalled(memory, DEPLOY) == [DEPLOY]
    assert len(entry(memory, newest)["metadata"]["timestamps"]) == 3
    assert atoms(peek()) == []


def test_a_merge_across_kinds_keeps_every_time_and_inflates_nothing(memory, run, peek):
    fact = learn(memory, DEPLOY, importance=2, at="2026-01-01", tags=["ci"])
    wish = learn(
        memory, "Ana likes deploys at 02:00.", kind="preference", scope="global", at="2026-02-01"
    )
    reply = run(verdicts=[verdict("merge", fact, wish, content=MERGED)])
    merged = entry(memory, reply["verdicts"]["merged_into"][0])
    assert (merged["kind"], merged["importance"], merged["tags"]) == ("preference", 3, ["ci"])
    assert [time[:10] for time in merged["metadata"]["timestamps"]] == ["2026-01-01", "2026-02-01"]
    assert recalled(memory, "deploys") == [MERGED]
    memory.consolidate("undo")
    assert (atoms(peek()), len(recalled(memory, "deploys"))) == ([DEPLOY], 2)


def test_an_update_withholds_the_bullet_that_it_corrects(memory, run):
    old = learn(memory, "The price cache expires after 10 minutes.")
    run(scenes=[scene("Price cache entries expire after 10 minutes.")])
    new = learn(memory, "The price cache expires after 30 minutes.")
    run(verdicts=[verdict("update", old, new)])
    assert recalled(memory, "price cache") == ["The price cache expires after 30 minutes."]


def test_a_skipped_atom_leaves_recall_and_can_be_restored(memory, run):
    kept, junk = learn(memory, DEPLOY), learn(memory, "Staging looks fine, thanks.")
    run(verdicts=[verdict("store", kept), verdict("skip", junk)])
    assert recalled(memory, "staging") == [DEPLOY]
    memory.revise("restore", entries=[junk])
    assert len(recalled(memory, "staging")) == 2


def test_no_verdict_reaches_a_pinned_a_changed_or_another_projects_atom(memory, open_memory):
    pinned, changed = learn(memory, DEPLOY), learn(memory, CACHE)
    foreign = learn(open_memory(project="other"), "The queue is slow.")
    memory.revise("pin", entries=[pinned])
    lease = memory.consolidate("begin")["lease"]
    memory.revise("edit", entries=[changed], content="The price cache is gone.")
    for atom in (pinned, changed, foreign):
        with pytest.raises(CarryoverError, match=rf"verdicts\[0\].entries: {atom}"):
            memory.consolidate("commit", lease=lease, verdicts=[verdict("skip", atom)])


def test_what_once_held_is_no_duplicate_of_what_holds_now(memory, run):
    ids = [learn(memory, DEPLOY), learn(memory, DEPLOY, temporal="historical")]
    run()
    assert [entry(memory, each)["status"] for each in ids] == ["active", "active"]
