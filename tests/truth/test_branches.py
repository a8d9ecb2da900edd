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
    assert "Tidied the trunk." in briefing
    assert "Began on cookies." not in briefing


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
