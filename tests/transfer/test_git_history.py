import pytest

from carryover import CarryoverError
from tests.support.git import git, new_repository
from tests.support.hooks import prompt

POOL = "Cap the pool at ten\n\nThe proxy drops any connection above that.\n\nAcked-by: Ana"
WHY = "why is the pool capped at ten connections"


@pytest.fixture
def commit(project):
    new_repository(project)

    def add(message, path="db/pool.py", *options):
        file = project / path
        file.parent.mkdir(exist_ok=True)
        file.write_text(message)
        git(project, "add", "-A")
        git(project, "commit", "-m", message, *options)
        return git(project, "rev-parse", "HEAD")

    return add


def test_commits_that_give_a_reason_are_dated_records_with_their_paths(
    commit, project, memory, stored
):
    made = commit(POOL, "db/pööl [1].py", "--date", "2024-03-01T10:00:00Z")
    commit("Pin node because 23 leaks", "package.json")
    commit("Fix typo\n\nIt said recieve, in two places of the manual.")
    commit("Add a button")
    commit("Tidy up\n\n* rename things here\n* move things there\n\nCo-authored-by: Ben <b@c.d>")
    commit("Update x\n\nRelease notes follow, at length.", "x", "--author", "renovate[bot] <r@x.y>")
    git(project, "checkout", "-b", "side")
    commit("Side")
    git(project, "checkout", "main")
    git(project, "merge", "--no-ff", "side", "-m", "Join\n\nBecause the side branch is finished.")
    assert memory.import_file(".", "git")["created"] == 2
    pool = stored()[0]
    assert (
        pool.content
        == f"Commit {made[:10]}: Cap the pool at ten\nThe proxy drops any connection above that."
    )
    assert (pool.at.year, pool.temporal, pool.paths) == (2024, "historical", ("db/pööl [[]1].py",))
    assert "proxy drops" in memory.recall(WHY)["results"][0]["content"]


def test_a_revert_says_what_it_undid(commit, project, memory, stored):
    made = commit("Cache the prices\n\nThe page took two seconds to load.", "prices.py")
    git(project, "revert", "--no-edit", made)
    commit(f"Revert the rest\n\nThis reverts commit {'a' * 40}.")
    memory.import_file(".", "git")
    _, revert, unknown = stored()
    assert f"It undid commit {made[:10]}" in revert.content
    assert "two seconds" in revert.content
    assert (revert.paths, revert.metadata, unknown.metadata) == (
        ("prices.py",),
        *[{"revert": True}] * 2,
    )


def test_it_goes_on_from_where_it_stopped_and_can_be_undone(commit, project, memory, stored):
    commit(POOL)
    first = memory.import_file(".", "git")["run"]
    commit("Pin node because 23 leaks")
    reply = memory.import_file(".", "git")
    assert (reply["created"], reply["duplicates"]) == (1, 0)
    assert memory.undo_import(first)["removed"] == 1
    assert memory.import_file(".", "git")["created"] == 1
    git(project, "commit", "--amend", "-m", "Pin node because 24 leaks")
    git(project, "reflog", "expire", "--expire=now", "--all")
    git(project, "gc", "--prune=now")
    assert memory.import_file(".", "git")["created"] == 1


def test_history_goes_to_its_own_project(commit, project, open_memory, tmp_path):
    commit(POOL)
    (tmp_path / "blog").mkdir()
    elsewhere = open_memory(folder=tmp_path / "blog")
    elsewhere.import_file(project, "git")
    assert elsewhere.recall(WHY)["results"] == []
    assert open_memory().recall(WHY)["results"]


def test_history_is_never_briefed_injected_or_distilled(commit, memory):
    commit(POOL)
    memory.import_file(".", "git")
    shown = [memory.wake(), prompt("Why is the pool capped at ten?"), memory.consolidate("begin")]
    assert "proxy" not in str(shown)


def test_a_folder_that_is_no_repository_is_named(memory):
    with pytest.raises(CarryoverError, match="no git repository"):
        memory.import_file(".", "git")


def test_setup_offers_the_history_once(commit, cli, home):
    commit(POOL)
    assert "1 commit with a reason" in cli("setup", "--dry-run").stdout
    assert not (home / "memory.db").exists()
    assert "--undo" in cli("setup", "--yes").stdout
    assert "proxy drops" in cli("recall", WHY).stdout
    assert "from git" not in cli("setup", "--yes").stdout


def test_history_never_takes_the_place_of_a_memory_that_answers(commit, memory):
    for number in range(12):
        commit(f"Cap the pool at ten connections\n\nThe pool is capped for reason {number}.")
    memory.import_file(".", "git")
    memory.learn("Since May the pool is capped at ten connections, as our proxy's licence demands.")
    rows = memory.recall(WHY)["results"]
    assert "licence" in rows[0]["content"]
    assert [row["origin"] for row in rows[1:]] == ["import:git"] * 4
    alone = memory.recall(WHY, limit=1)
    assert [row["content"] for row in alone["results"]] == [rows[0]["content"]]
    assert [row["origin"] for row in alone["historical_matches"]] == ["import:git"]


def test_history_does_not_change_which_words_count_as_rare(commit, memory):
    memory.learn("The proxy restarts at noon.")
    for team in ("Sales", "Billing", "Support", "Legal"):
        memory.learn(f"{team} has a queue of its own.")
    before = memory.recall("proxy queue")["results"][0]
    for number in range(12):
        commit(f"Tune the proxy\n\nThe proxy dropped connections for reason {number}.")
    memory.import_file(".", "git")
    rows = memory.recall("proxy queue")["results"]
    assert "proxy restarts" in before["content"]
    assert rows[0] == before
