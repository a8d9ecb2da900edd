"""A project is known by what it is, not by where it lies."""

import shutil

import pytest

from carryover import InvalidInput, ProjectOff
from tests.support.git import git
from tests.truth.rows import texts

RULE = "Amounts are integer cents."


def repository(folder, remote=None):
    folder.mkdir(exist_ok=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", f"Start {remote} {folder.stat().st_mtime_ns}")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


@pytest.fixture
def known(open_memory):
    return lambda folder: texts(open_memory(folder=folder).recall("amounts"))


@pytest.mark.parametrize("first", [None, "https://example.com/a/till.git"])
@pytest.mark.parametrize("second", [None, "https://example.com/b/blog.git", "no repository"])
def test_an_unrelated_repository_at_the_same_path_is_another_project(
    open_memory, known, tmp_path, first, second
):
    folder = repository(tmp_path / "work", first)
    open_memory(folder=folder).learn(RULE)
    shutil.move(folder, tmp_path / "attic")
    folder.mkdir()
    if second != "no repository":
        repository(folder, second)

    assert known(folder) == []
    open_memory(folder=folder).learn("Amounts are in words.")
    assert known(folder) == ["Amounts are in words."]
    assert known(tmp_path / "attic") == [RULE]


@pytest.mark.parametrize("to", ["the same disk", "another disk"])
def test_a_moved_repository_with_no_remote_keeps_its_memory(open_memory, known, tmp_path, to):
    old, new = repository(tmp_path / "old"), tmp_path / "new"
    open_memory(folder=old).learn(RULE)
    git(old, "commit", "--allow-empty", "-m", "More")
    if to == "another disk":
        shutil.copytree(old, new)
        shutil.rmtree(old)
    else:
        old.rename(new)
    assert known(new) == [RULE]


def test_a_copy_beside_its_original_is_a_project_of_its_own(open_memory, known, tmp_path):
    template = repository(tmp_path / "template")
    open_memory(folder=template).learn(RULE)
    shutil.copytree(template, tmp_path / "started")
    assert known(tmp_path / "started") == []


def test_a_fresh_clone_with_a_renamed_remote_is_the_same_project(open_memory, known, tmp_path):
    folder = repository(tmp_path / "work", "https://example.com/a/till.git")
    open_memory(folder=folder).learn(RULE)
    folder.rename(tmp_path / "host")
    git(tmp_path, "clone", "host", "work")
    git(folder, "remote", "set-url", "origin", "https://example.com/a/register.git")
    assert known(folder) == [RULE]


def test_a_folder_that_becomes_a_repository_keeps_its_memory(memory, known, project):
    memory.learn(RULE)
    assert known(repository(project)) == [RULE]


def test_a_repository_that_is_off_stays_off_when_it_is_moved(open_memory, cli, tmp_path):
    cli("project", "off", repository(tmp_path / "old"))
    (tmp_path / "old").rename(tmp_path / "new")
    with pytest.raises(ProjectOff):
        open_memory(folder=tmp_path / "new").learn(RULE)


def test_a_preference_stays_in_its_project_unless_it_is_said_to_be_global(
    memory, open_memory, tmp_path
):
    memory.learn("I prefer thin controllers.", kind="preference")
    memory.learn("I prefer short answers.", kind="preference", scope="global")
    briefing = open_memory(folder=repository(tmp_path / "blog")).wake()
    assert ("thin controllers" in briefing, "short answers" in briefing) == (False, True)


def test_outside_any_project_a_write_must_say_where_it_belongs(open_memory, user_home):
    nowhere = open_memory(folder=user_home)
    for write in (nowhere.learn, nowhere.checkpoint):
        with pytest.raises(InvalidInput, match=r"project.*scope"):
            write(RULE)
    assert nowhere.inspect("status")["entries"] == 0

    nowhere.learn("My name is spelt with a k.", scope="global")
    nowhere.learn(RULE, project="till")
    nowhere.checkpoint("Talked about names.", scope="global", memories=["Names are short."])
    assert texts(nowhere.recall("amounts")) == []


def test_a_submodule_has_its_parents_rules_and_keeps_its_own(open_memory, known, tmp_path):
    parent, library = repository(tmp_path / "app"), repository(tmp_path / "library")
    git(parent, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor/library")
    open_memory(folder=parent).learn(RULE, kind="constraint")
    inner = open_memory(folder=parent / "vendor" / "library")
    inner.learn("Amounts are rounded half up in this library.")

    assert RULE in inner.wake()
    assert len(known(parent / "vendor" / "library")) == 2
    assert known(parent) == [RULE]
    assert known(repository(parent / "nested")) == []
