from datetime import UTC, datetime, timedelta

import pytest

from tests.support.git import git, new_repository
from tests.truth.rows import save, texts, whole

OLD, NEW = "Sessions are kept in Redis.", "Sessions are signed cookies."


@pytest.fixture(autouse=True)
def repository(project):
    new_repository(project)
    commit(project, "app.py", "one\n")


def commit(project, name, text):
    (project / name).write_text(text)
    git(project, "add", ".")
    git(project, "commit", "-m", f"Change {name}")


def work_on_a_branch(memory, project, learned="after a commit", **options):
    """Learns NEW on `cookies`, which gets two commits, and goes back to main."""
    git(project, "switch", "-c", "cookies")
    if learned == "after a commit":
        commit(project, "app.py", "one\ntwo\n")
    entry = save(memory, NEW, **options)
    commit(project, "app.py", "one\nthree\n")
    commit(project, "cookies.py", "signed\n")
    git(project, "switch", "main")
    return entry


def land(project, way):
    if way != "fast-forward":
        commit(project, "other.py", "meanwhile\n")
    if way == "squash":
        git(project, "merge", "--squash", "cookies")
        git(project, "commit", "-m", "Use cookies")
    elif way == "rebase":
        git(project, "cherry-pick", "main..cookies")
    else:
        git(project, "merge", "--no-edit", "cookies")


def labels(memory):
    return [row.get("branch") for row in memory.recall("sessions")["results"]]


def test_an_unmerged_branchs_entry_is_labelled_and_ranks_lower(memory, project):
    memory.learn("Sessions expire at midnight, as the cookies do.")
    work_on_a_branch(memory, project, kind="decision")
    here, there = memory.recall("sessions cookies")["results"]
    assert "unmerged" not in here
    assert (there["content"], there["branch"], there["unmerged"]) == (NEW, "cookies", True)
    assert "from unmerged branch cookies" in memory.wake()
    git(project, "switch", "cookies")
    assert labels(memory) == [None, None]


@pytest.mark.parametrize("deleted", [False, True], ids=["kept", "deleted"])
@pytest.mark.parametrize("learned", ["after a commit", "before any commit"])
@pytest.mark.parametrize("way", ["fast-forward", "merge", "squash", "rebase"])
def test_every_way_of_merging_counts(memory, project, way, learned, deleted):
    work_on_a_branch(memory, project, learned)
    assert labels(memory) == ["cookies"]
    land(project, way)
    commit(project, "app.py", "rewritten since\n")
    if deleted:
        git(project, "branch", "-D", "cookies")
    assert labels(memory) == [None]


@pytest.mark.parametrize("learned", ["after a commit", "before any commit"])
def test_deleting_a_branch_proves_nothing(memory, project, learned):
    work_on_a_branch(memory, project, learned)
    git(project, "branch", "-D", "cookies")
    commit(project, "app.py", "another way\n")
    assert labels(memory) == ["cookies"]


def test_a_branch_with_no_commits_is_not_taken_for_merged(memory, project):
    git(project, "switch", "-c", "cookies")
    memory.learn(NEW)
    git(project, "switch", "main")
    assert labels(memory) == ["cookies"]


def test_without_git_the_entry_is_labelled(memory, project, monkeypatch):
    work_on_a_branch(memory, project)
    land(project, "merge")
    monkeypatch.setenv("PATH", "")
    assert labels(memory) == ["cookies"]


def test_a_preference_belongs_to_no_branch(memory, project):
    work_on_a_branch(memory, project, kind="preference")
    assert labels(memory) == [None]


def test_a_branch_supersedes_only_where_it_is_merged(memory, project):
    old = save(memory, OLD, kind="decision")
    work_on_a_branch(memory, project, kind="decision", supersedes=[old])
    assert texts(memory.recall("sessions")) == [OLD, NEW]
    git(project, "switch", "cookies")
    assert texts(memory.recall("sessions")) == [NEW]
    assert OLD not in memory.wake()
    git(project, "switch", "main")
    land(project, "squash")
    assert texts(memory.recall("sessions")) == [NEW]


def test_a_checkpoint_records_a_merge_before_git_forgets_it(memory, project):
    old = save(memory, OLD)
    work_on_a_branch(memory, project, supersedes=[old])
    land(project, "squash")
    memory.checkpoint("Merged.")
    git(project, "branch", "-D", "cookies")
    git(project, "reflog", "expire", "--expire=now", "--all")
    git(project, "gc", "--prune=now")
    commit(project, "app.py", "later\n")
    assert labels(memory) == [None]
    assert whole(memory, old)["status"] == "superseded"


def test_an_abandoned_branch_is_retracted_whole(memory, project):
    old = save(memory, OLD)
    entry = work_on_a_branch(memory, project, supersedes=[old])
    assert [row["entry_id"] for row in memory.revise("retract", branch="cookies")["changed"]] == [
        entry
    ]
    assert texts(memory.recall("sessions")) == [OLD]
    assert "superseded_by" not in whole(memory, old)


def test_saying_it_again_on_the_trunk_makes_it_the_trunks(memory, project):
    entry = work_on_a_branch(memory, project)
    assert save(memory, NEW) == entry
    assert labels(memory) == [None]


def test_the_briefing_prefers_this_branchs_last_session(open_memory, project):
    open_memory().checkpoint("Tidied the trunk.")
    git(project, "switch", "-c", "cookies")
    open_memory().checkpoint("Began on cookies.")
    git(project, "switch", "main")
    briefing = open_memory().wake()
    last_session = briefing.partition("## Last session")[2].partition("##")[0]
    assert "Tidied the trunk." in last_session
    assert "Began on cookies." not in last_session


def test_what_the_trunk_taught_outlasts_the_amending_of_its_commit(memory, project):
    save(memory, OLD)
    git(project, "commit", "--amend", "-m", "Reworded")
    git(project, "switch", "-c", "cookies")
    assert "unmerged" not in memory.recall("sessions")["results"][0]


def test_a_branch_is_found_among_packed_refs_and_at_its_remote(memory, project):
    work_on_a_branch(memory, project, "before any commit")
    land(project, "squash")
    git(project, "update-ref", "refs/remotes/origin/cookies", "cookies")
    git(project, "branch", "-D", "cookies")
    git(project, "reflog", "expire", "--expire=now", "--all")
    git(project, "pack-refs", "--all")
    assert labels(memory) == [None]


def test_a_summary_from_an_unmerged_branch_is_labelled(open_memory, project):
    git(project, "switch", "-c", "cookies")
    open_memory().checkpoint(NEW)
    git(project, "switch", "main")
    [row] = open_memory().recall("sessions signed cookies")["sessions_matched"]
    assert (row["branch"], row["unmerged"]) == ("cookies", True)


@pytest.mark.parametrize("slot", [{"kind": "map", "topic": "auth"}, {"external_id": "auth"}])
@pytest.mark.parametrize("fate", ["merged", "abandoned"])
def test_an_update_on_a_branch_leaves_the_trunks_version(memory, project, slot, fate):
    old = save(memory, OLD, **slot)
    work_on_a_branch(memory, project, **slot)
    assert (texts(memory.recall("sessions")), labels(memory)) == ([OLD], [None])
    if "topic" in slot:
        assert memory.inspect("topic", topic="auth")["map"]["content"] == OLD
    git(project, "switch", "cookies")
    assert texts(memory.recall("sessions")) == [NEW]
    git(project, "switch", "main")
    if fate == "merged":
        land(project, "squash")
    else:
        memory.revise("retract", branch="cookies")
    assert texts(memory.recall("sessions")) == [NEW if fate == "merged" else OLD]
    assert save(memory, "Sessions are gone.", **slot) == old
    assert texts(memory.recall("sessions")) == ["Sessions are gone."]


@pytest.mark.parametrize("retracted", [False, True])
def test_saving_a_branchs_key_again_on_the_trunk_makes_it_the_trunks(memory, project, retracted):
    work_on_a_branch(memory, project, external_id="auth")
    if retracted:
        memory.revise("retract", branch="cookies")
    memory.learn(NEW, external_id="auth")
    assert labels(memory) == [None]


@pytest.mark.parametrize("deleted", [False, True], ids=["kept", "deleted"])
@pytest.mark.parametrize("learned", ["after a commit", "before any commit"])
@pytest.mark.parametrize("landed", ["first", "second"])
def test_a_later_branch_of_the_same_name_is_another(memory, project, landed, learned, deleted):
    work_on_a_branch(memory, project, learned)
    if landed == "first":
        land(project, "merge")
    git(project, "branch", "-D", "cookies")
    git(project, "switch", "-c", "cookies")
    commit(project, "unrelated.py", "something else\n")
    git(project, "switch", "main")
    if landed == "second":
        land(project, "merge")
    if deleted:
        git(project, "branch", "-D", "cookies")
    assert labels(memory) == [None if landed == "first" else "cookies"]


def test_a_branch_that_was_rebased_and_then_merged_counts(memory, project):
    work_on_a_branch(memory, project)
    commit(project, "other.py", "meanwhile\n")
    git(project, "rebase", "main", "cookies")
    git(project, "switch", "main")
    land(project, "fast-forward")
    assert labels(memory) == [None]


@pytest.mark.parametrize("other", ["kept", "retracted", "settled"])
def test_two_branches_may_each_supersede_one_entry(memory, project, other):
    old = save(memory, OLD)
    work_on_a_branch(memory, project, supersedes=[old])
    git(project, "switch", "-c", "tokens")
    save(memory, "Logins get tokens.", supersedes=[old])
    git(project, "switch", "main")
    if other == "retracted":
        memory.revise("retract", branch="tokens")
    assert OLD in texts(memory.recall("sessions"))
    land(project, "merge")
    if other == "settled":
        memory.checkpoint("Merged.")
        assert whole(memory, old)["status"] == "superseded"
    assert OLD not in texts(memory.recall("sessions"))


@pytest.mark.parametrize("learned_on", ["develop", "cookies"])
def test_develop_supersedes_nothing_on_main_before_a_release(memory, project, learned_on):
    old = save(memory, OLD)
    git(project, "switch", "-c", "develop")
    git(project, "switch", "-C", learned_on)
    commit(project, "app.py", "two\n")
    save(memory, NEW, supersedes=[old])
    git(project, "switch", "develop")
    git(project, "merge", learned_on)
    memory.checkpoint("Ready.")
    assert texts(memory.recall("sessions")) == [NEW]
    git(project, "switch", "main")
    assert texts(memory.recall("sessions")) == [OLD, NEW]
    git(project, "merge", "--squash", "develop")
    git(project, "commit", "-m", "Release")
    assert texts(memory.recall("sessions")) == [NEW]


@pytest.mark.parametrize("own_commit", [False, True])
def test_merging_the_branch_below_does_not_merge_the_one_stacked_on_it(memory, project, own_commit):
    git(project, "switch", "-c", "cookies")
    commit(project, "cookies.py", "signed\n")
    git(project, "switch", "-c", "stacked")
    memory.learn(NEW)
    if own_commit:
        commit(project, "stacked.py", "more\n")
    git(project, "switch", "main")
    land(project, "merge")
    assert labels(memory) == ["stacked"]


@pytest.mark.parametrize("way", ["merge", "squash"])
def test_a_branch_that_goes_on_after_its_merge_is_merged_only_so_far(memory, project, way):
    now = datetime.now(UTC)
    git(project, "switch", "-c", "cookies")
    commit(project, "cookies.py", "signed\n")
    memory.learn("Sessions have an owner.", at=now.isoformat())
    git(project, "switch", "main")
    land(project, way)
    git(project, "switch", "cookies")
    memory.learn("Sessions can be shared.", at=(now + timedelta(minutes=1)).isoformat())
    commit(project, "sharing.py", "shared\n")
    git(project, "switch", "main")
    rows = memory.recall("sessions")["results"]
    assert [row["content"] for row in rows if "unmerged" in row] == ["Sessions can be shared."]


def test_a_renamed_branch_is_still_that_branch(memory, project):
    work_on_a_branch(memory, project, "before any commit")
    git(project, "branch", "-m", "cookies", "biscuits")
    assert labels(memory) == ["cookies"]
    git(project, "switch", "biscuits")
    assert labels(memory) == [None]
    git(project, "switch", "main")
    git(project, "merge", "biscuits")
    assert labels(memory) == [None]


def test_a_worktrees_branch_stays_merged_once_both_are_removed(memory, open_memory, project):
    tree = project.parent / "tree"
    git(project, "worktree", "add", "-b", "cookies", str(tree))
    open_memory(folder=tree).learn(NEW)
    commit(tree, "app.py", "two\n")
    land(project, "fast-forward")
    git(project, "worktree", "remove", str(tree))
    git(project, "branch", "-d", "cookies")
    assert labels(memory) == [None]


def test_verifying_on_a_branch_leaves_the_trunks_source_intact(memory, project):
    entry = save(memory, OLD, sources=["app.py#L1"])
    git(project, "switch", "-c", "cookies")
    commit(project, "app.py", "two\n")
    memory.revise("verify", entries=[entry])
    assert texts(memory.recall("sessions")) == [OLD]
    git(project, "switch", "main")
    assert texts(memory.recall("sessions")) == [OLD]
    land(project, "merge")
    assert texts(memory.recall("sessions")) == [OLD]
    commit(project, "app.py", "one\n")
    assert texts(memory.recall("sessions"), "possibly_stale") == [OLD]


@pytest.mark.parametrize("way", ["merge", "squash"])
@pytest.mark.parametrize(
    ("correction", "after"),
    [({"action": "edit", "content": NEW}, [NEW]), ({"action": "retract"}, [])],
    ids=["edit", "retract"],
)
def test_a_correction_on_a_branch_reaches_the_trunk_with_the_merge(
    memory, project, correction, after, way
):
    entry = save(memory, OLD, kind="constraint")
    git(project, "switch", "-c", "cookies")
    commit(project, "cookies.py", "signed\n")
    [changed] = memory.revise(entries=[entry], **correction)["changed"]
    assert changed["status"] == ("active" if after else "retracted")
    assert texts(memory.recall("sessions")) == after
    assert OLD not in memory.wake()

    git(project, "switch", "main")
    assert texts(memory.recall("Redis sessions"))[0] == OLD
    assert OLD in memory.wake()

    land(project, way)
    assert texts(memory.recall("sessions")) == after
    memory.checkpoint("Merged.")
    git(project, "branch", "-D", "cookies")
    assert whole(memory, entry)["status"] == ("superseded" if after else "retracted")


@pytest.mark.parametrize("by", ["restoring", "abandoning"])
def test_a_retraction_on_a_branch_can_be_taken_back(memory, project, by):
    entry = save(memory, OLD)
    git(project, "switch", "-c", "cookies")
    memory.revise("retract", entries=[entry])
    if by == "restoring":
        memory.revise("restore", entries=[entry])
    else:
        memory.revise("retract", branch="cookies")
    assert texts(memory.recall("sessions")) == [OLD]


def test_forgetting_on_a_branch_acts_everywhere(memory, project):
    entry = save(memory, OLD)
    git(project, "switch", "-c", "cookies")
    memory.forget([entry])
    git(project, "switch", "main")
    assert texts(memory.recall("sessions")) == []
