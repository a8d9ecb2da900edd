"""A workspace's projects are shared. Each person's folders, and what they isolate, are theirs."""

import json
import shutil

import pytest

from carryover import Memory, ProjectOff
from tests.support.git import git, new_repository

STAGING = "Staging deploys from the release branch."


@pytest.fixture
def ben(machine):
    return machine("ben")


@pytest.fixture
def his(ben):
    with ben.memory() as memory:
        yield memory


def found(machine, folder, **options):
    with machine.memory(folder=folder) as memory:
        return [row["content"] for row in memory.recall("staging", **options)["results"]]


def is_isolated(machine):
    return not found(machine, machine.user, scope="all")


def test_nobody_is_shown_anothers_folders(ana, hers, ben, his):
    hers.learn(STAGING)
    his.learn("The queue is Kafka.")
    hers.projects.set_mode("isolated")
    shown = json.dumps([his.projects.all(), his.projects.set_mode("isolated")])
    shown += ben.run("export").stdout
    assert json.dumps(str(ben.project)) in shown
    assert json.dumps(str(ana.user))[1:-1] not in shown
    assert f"path:{ana.project}" in hers.projects.all()["projects"][0]["aliases"]


def test_a_guard_on_a_whole_path_holds_in_a_teammates_clone(ana, hers, ben, his):
    root = ana.project.resolve()
    guard = {"paths": [str(root / "*.lock")]}
    rule = hers.learn("Never edit a lock file.", kind="constraint", guard=guard)["entry_id"]
    hers.revise("edit", entries=[rule], paths=[str(root / "deps" / "list.txt")])
    assert json.dumps(ana.user.as_posix())[1:-1] not in ben.run("export").stdout

    def decision(name):
        call = {"tool_name": "Edit", "tool_input": {"file_path": str(ben.project / name)}}
        return ben.hook(ben.session(), "PreToolUse", **call).get("permissionDecision")

    assert decision("uv.lock") is None
    his.revise("pin", entries=[rule])
    assert (decision("uv.lock"), decision("docs/uv.lock")) == ("deny", None)


def test_the_same_path_on_two_machines_is_two_folders(ana, ben, tmp_path):
    (folder := tmp_path / "workspace").mkdir()
    with ana.memory(folder=folder) as hers:
        hers.learn(STAGING)
        hers.projects.set_mode("isolated")
    assert found(ben, folder) == []
    with ben.memory(folder=folder) as his:
        his.learn("Staging has two hosts.")
    assert found(ben, ben.user, scope="all") == ["Staging has two hosts."]
    assert found(ana, folder) == [STAGING]


def test_a_copy_of_a_repository_is_another_project_and_one_that_moved_is_not(ana):
    first = new_repository(ana.user / "first")
    git(first, "commit", "--allow-empty", "-m", "Begin")
    with ana.memory(folder=first) as hers:
        hers.learn(STAGING)
    assert found(ana, shutil.copytree(first, ana.user / "copy")) == []
    assert found(ana, first.rename(ana.user / "moved")) == [STAGING]


@pytest.mark.parametrize("where", [None, "shop", ".."])
def test_only_who_isolated_a_project_takes_that_back(hers, ben, his, where):
    hers.learn(STAGING)
    his.learn("The queue is Kafka.")
    hers.projects.set_mode("isolated")
    his.projects.set_mode("off", where)
    his.projects.set_mode("on", where)
    assert found(ben, ben.project) == [STAGING]
    assert is_isolated(ben)
    hers.projects.set_mode("on")
    assert not is_isolated(ben)


def test_a_project_is_isolated_until_all_who_wanted_that_take_it_back(ana, hers, his):
    hers.learn(STAGING)
    hers.projects.set_mode("isolated")
    his.projects.set_mode("isolated")
    reply = hers.projects.set_mode("on")
    assert reply["projects"][0]["isolated_by"] == ["ben"]
    assert "administrator" in reply["note"]
    assert is_isolated(ana)
    assert "note" not in his.projects.set_mode("on")
    assert not is_isolated(ana)


def test_the_administrator_decides_for_everyone(hers, ben, his, shared_server):
    hers.learn(STAGING)
    hers.projects.set_mode("isolated")
    workspace = hers.admin.greet_server().split("workspace ")[1].split()[0]
    home = shared_server[2]
    with Memory(home, folder=home, models="off", database_url="", workspace=workspace) as store:
        store.projects.set_mode("on", "shop")
        assert not is_isolated(ben)
        store.projects.set_mode("off", "shop")
    his.projects.set_mode("on")
    with pytest.raises(ProjectOff):
        his.learn("The queue is Kafka.")


def test_a_read_only_key_turns_its_own_machine_off_and_on_and_isolates_nothing(hers, machine):
    hers.learn(STAGING)
    with (reader := machine("reader", read_only=True)).memory() as theirs:
        with pytest.raises(ProjectOff, match="read-only"):
            theirs.projects.set_mode("isolated")
        assert "isolated" not in json.dumps(theirs.projects.all())
        theirs.projects.set_mode("off")
        assert theirs.projects.set_mode("on")["mode"] == "on"
    assert found(reader, reader.project) == [STAGING]
