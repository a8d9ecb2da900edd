"""A restore takes the entries back in time, and not what the user has decided about a space."""

import pytest

from carryover.admin.backups import backup, restore
from carryover.spaces.join import leave_space, list_spaces
from carryover.spaces.share import unshare_topic
from carryover.spaces.sync import sync_spaces
from tests.support.spaces import every_object

pytestmark = pytest.mark.sqlite


def back_up(device):
    """Outside the folder of backups, where `forget` can't reach."""
    backup(device.context, path := device.home.parent / "copy.db")
    return path


@pytest.mark.parametrize("withdraw", ["unshare", "leave"])
def test_what_was_withdrawn_from_a_team_stays_so(withdraw, ana, remote):
    ana.learn("Not sent yet: zorbflux.")
    path = back_up(ana)
    if withdraw == "leave":
        leave_space(ana.context, "web")
    else:
        unshare_topic(ana.context, "web", "deploy")
    for _ in range(2):
        restore(ana.context, path)
    ana.learn("Private again: zorbflux.")
    sync_spaces(ana.context)
    assert "zorbflux" not in every_object(remote)


def test_a_space_joined_since_stays_joined_and_its_unshared_topic_private(ana, device, remote):
    ben = device("Ben")
    ben.learn("Lunch is at noon.", "office")
    path = back_up(ben)
    ben.join(remote)
    unshare_topic(ben.context, "web", "deploy")
    restore(ben.context, path)
    ben.sync()
    ben.learn("Private: zorbflux.")
    ben.sync()
    assert "zorbflux" not in every_object(remote)


def test_a_new_machine_takes_over_the_backups_spaces(ana, device):
    laptop = device("Ana")
    laptop.learn("Saved before the restore.", "office")
    restore(laptop.context, back_up(ana))
    assert [row["shared"] for row in list_spaces(laptop.context)] == [["deploy"]]


def test_a_wording_that_was_since_replaced_is_no_conflict(ana):
    unsent = ana.learn("Builds take five minutes.")
    ana.edit(ana.first, "Staging deploys from main.")
    path = back_up(ana)
    ana.edit(unsent, "Builds take six minutes.")
    ana.edit(ana.first, "Staging deploys from trunk.")
    ana.sync()
    restore(ana.context, path)
    assert "conflicts" not in ana.sync()
    assert ana.texts() == {"Builds take six minutes.", "Staging deploys from trunk."}


def test_an_edit_made_after_the_restore_still_is_one(ana):
    path = back_up(ana)
    ana.edit(ana.first, "Staging deploys from trunk.")
    ana.sync()
    restore(ana.context, path)
    ana.edit(ana.first, "Staging deploys from main.")
    assert ana.sync()["conflicts"]
    assert ana.texts() == {"Staging deploys from main.", "Staging deploys from trunk."}


def test_a_topic_shared_since_catches_up_once_it_is_shared_again(ana):
    entry = ana.learn("Builds take five minutes.", "builds")
    path = back_up(ana)
    ana.edit(entry, "Builds take six minutes.")
    ana.share("builds")
    restore(ana.context, path)
    assert ana.sync()["pushed"] == 0
    ana.share("builds")
    assert ana.texts() == {"Builds take six minutes.", "Staging deploys from the release branch."}


def test_a_forget_that_was_not_yet_sent_still_goes(ana, ben):
    path = back_up(ana)
    entry = ben.learn("The code name is zorbflux.")
    ben.sync()
    ana.sync()
    ana.memory.forget([entry])
    restore(ana.context, path)
    ana.sync()
    ben.sync()
    assert ana.texts() == ben.texts() == {"Staging deploys from the release branch."}
