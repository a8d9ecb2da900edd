import pytest

from carryover import InvalidInput
from tests.support.git import git, new_repository


@pytest.fixture
def shared(open_memory):
    """Whether what is learned in one folder belongs to another's project."""

    def check(one, other):
        entry_id = open_memory(folder=one).learn(f"A note from {one}.")["entry_id"]
        rows = open_memory(folder=other).recall("note", scope="project", limit=50)["results"]
        return entry_id in [row["entry_id"] for row in rows]

    return check


def test_subfolders_and_worktrees_are_one_project(shared, project, tmp_path):
    new_repository(project)
    (project / "src").mkdir()
    git(project, "worktree", "add", tmp_path / "tree")
    assert shared(project / "src", tmp_path / "tree")


@pytest.mark.parametrize(
    "url",
    [
        "https://user:secret@Example.com/Acme/shop/",
        "ssh://git@example.com:22/acme/shop.git",
        "example.com:acme/shop",
    ],
)
def test_clones_are_one_project_however_the_remote_is_written(shared, tmp_path, url):
    first = new_repository(tmp_path / "first", "git@example.com:acme/shop.git")
    assert shared(first, new_repository(tmp_path / "second", url))


def test_two_folders_of_one_name_are_two_projects(shared, open_memory, tmp_path):
    one, other = new_repository(tmp_path / "a" / "api"), new_repository(tmp_path / "b" / "api")
    assert not shared(one, other)
    assert not shared(other, one)
    with pytest.raises(InvalidInput, match="several projects"):
        open_memory().wake(project="api")


def test_adding_a_remote_later_keeps_the_project(open_memory, project, tmp_path):
    new_repository(project)
    open_memory().learn("Ship it.", kind="goal")
    git(project, "remote", "add", "origin", "https://example.com/acme/shop")
    assert "Ship it." in open_memory().wake()
    clone = new_repository(tmp_path / "clone", "git@example.com:acme/shop.git")
    assert "Ship it." in open_memory(folder=clone).wake()


def test_the_home_folder_is_no_project_even_when_kept_in_git(shared, open_memory, user_home):
    new_repository(user_home)
    assert "project" not in open_memory(folder=user_home).inspect("status")
    for name in "ab":
        (user_home / name).mkdir()
    assert not shared(user_home / "a", user_home / "b")
    with pytest.raises(InvalidInput, match="no project here"):
        open_memory(folder=user_home).learn("A note.")


def test_a_project_is_named_by_id_name_path_or_remote(open_memory, project, user_home):
    new_repository(project, "https://example.com/acme/shop.git")
    memory = open_memory()
    memory.learn("Ship it.", kind="goal")
    project_id = memory.inspect("status")["project"]["project_id"]
    for name in (project_id, "Shop", str(project), "../shop", "git@example.com:acme/shop.git"):
        assert "Ship it." in open_memory(folder=user_home).wake(project=name)


def test_an_entry_records_its_branch_and_commit(memory, project):
    new_repository(project)
    git(project, "checkout", "-b", "feature/tax")
    git(project, "pack-refs", "--all")
    entry_id = memory.learn("VAT is rounded per line.")["entry_id"]
    [entry] = memory.inspect("entries", entries=[entry_id])["entries"]
    assert (entry["branch"], entry["commit"]) == ("feature/tax", git(project, "rev-parse", "HEAD"))
