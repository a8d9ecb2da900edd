"""A restore takes the entries back in time, and not what the user has decided about a space."""

import pytest

from tests.support.spaces import every_object

pytestmark = pytest.mark.sqlite


def back_up(device):
    """Outside the folder of backups, where `forget` can't reach."""
    device.memory.admin.backup(path := device.home.parent / "copy.db")
    return path


@pytest.mark.parametrize("withdraw", ["unshare", "leave"])
def test_what_was_withdrawn_from_a_team_stays_so(withdraw, ana, remote):
    ana.learn("Not sent yet: zorbflux.")
    path = back_up(ana)
    if withdraw == "leave":
        ana.spaces.leave("web")
    else:
        ana.spaces.unshare("web", "deploy")
    for _ in range(2):
        ana.memory.admin.restore(path)
    ana.learn("Private again: zorbflux.")
    ana.spaces.sync()
    assert "zorbflux" not in every_object(remote)


def test_a_space_joined_since_stays_joined_and_its_unshared_topic_private(ana, device, remote):
    ben = device("Ben")
    ben.learn("Lunch is at noon.", "office")
    path = back_up(ben)
    ben.join(remote)
    ben.spaces.unshare("web", "deploy")
    ben.memory.admin.restore(path)
    ben.sync()
    ben.learn("Private: zorbflux.")
    ben.sync()
    assert "zorbflux" not in every_object(remote)


def test_a_new_machine_takes_over_the_backups_spaces(ana, device):
    laptop = device("Ana")
    laptop.learn("Saved before the restore.", "office")
    laptop.memory.admin.restore(back_up(ana))
    assert [row["shared"] for row in laptop.spaces.all()] == [["deploy"]]


def test_a_wording_that_was_since_replaced_is_no_conflict(ana):
    unsent = ana.learn("Builds take five minutes.")
    ana.edit(ana.first, "Staging deploys from main.")
    path = back_up(ana)
    ana.edit(unsent, "Builds take six minutes.")
    ana.edit(ana.first, "Staging deploys from trunk.")
    ana.sync()
    ana.memory.admin.restore(path)
    assert "conflicts" not in ana.sync()
    assert ana.texts() == {"Builds take six minutes.", "Staging deploys from trunk."}


def test_an_edit_made_after_the_restore_still_is_one(ana):
    path = back_up(ana)
    ana.edit(ana.first, "Staging deploys from trunk.")
    ana.sync()
    ana.memory.admin.restore(path)
    ana.edit(ana.first, "Staging deploys from main.")
    assert ana.sync()["conflicts"]
    assert ana.texts() == {"Staging deploys from main.", "Staging deploys from trunk."}


def test_a_topic_shared_since_catches_up_once_it_is_shared_again(ana):
    entry = ana.learn("Builds take five minutes.", "builds")
    path = back_up(ana)
    ana.edit(entry, "Builds take six minutes.")
    ana.share("builds")
    ana.memory.admin.restore(path)
    assert ana.sync()["pushed"] == 0
    ana.share("builds")
    assert ana.texts() == {"Builds take six minutes.", "Staging deploys from the release branch."}


def test_a_forget_that_was_not_yet_sent_still_goes(ana, ben):
    path = back_up(ana)
    entry = ben.learn("The code name is zorbflux.")
    ben.sync()
    ana.sync()
    ana.memory.forget([entry])
    ana.memory.admin.restore(path)
    ana.sync()
    ben.sync()
    assert ana.texts() == ben.texts() == {"Staging deploys from the release branch."}
