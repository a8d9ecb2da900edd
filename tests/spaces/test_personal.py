"""A laptop and a desktop as one memory."""

import json
import re

import pytest

from carryover import CarryoverError
from carryover.model.records import Entry
from carryover.spaces.format import Fields
from tests.support.spaces import every_object, new_remote


@pytest.fixture
def laptop(device, remote):
    laptop = device("Ana")
    laptop.create(remote, "me", personal=True)
    return laptop


@pytest.fixture
def desktop(device, remote, laptop):
    desktop = device("Ana")
    desktop.join(remote, "me", personal=True)
    return desktop


def test_both_machines_give_the_same_briefing(laptop, desktop, remote):
    desktop.learn("Production is in Dublin.")
    laptop.learn("I like terse answers.", topic="style", kind="preference")
    laptop.memory.revise("pin", entries=[laptop.learn("Staging is rebuilt nightly.")])
    laptop.learn("Ana: a line of chat.", kind="turn")
    reply = laptop.memory.checkpoint("Moved staging to the new cluster.")
    assert reply["spaces"] == [{"space": "me", "state": "ok", "pushed": 3, "pulled": 0}]
    desktop.sync(), laptop.sync()

    assert set(desktop.memory.wake().splitlines()) == set(laptop.memory.wake().splitlines())
    assert re.findall("terse|nightly|new cluster", desktop.memory.wake())
    assert {entry.origin for entry in desktop.entries().values()} == {"own"}
    assert len({entry.topic for entry in desktop.entries().values()} - {None}) == 2
    assert desktop.memory.recall("new cluster")["sessions_matched"]
    assert "chat" not in every_object(remote)


def test_an_isolated_project_stays_out_both_ways_until_it_is_on(laptop, desktop, remote):
    laptop.memory.projects.set_mode("isolated")
    laptop.learn("The client is Zanzibar Ltd.", topic="merger")
    laptop.learn("I like Zanzibar.", topic="likes", kind="preference")
    laptop.memory.checkpoint("Worked for Zanzibar.")
    assert not re.findall("Zanzibar|merger|likes|shop", every_object(remote))
    desktop.learn("Production is in Dublin.")
    desktop.sync()
    assert laptop.sync()["pulled"] == 0

    laptop.memory.projects.set_mode("on")
    laptop.sync(), desktop.sync()
    assert len(laptop.texts() & desktop.texts()) == 4


def test_renames_summaries_and_links_travel(laptop, desktop):
    one, other = laptop.learn("Staging is rebuilt nightly."), laptop.learn("Bills are due.", "tax")
    laptop.memory.link(one, other), laptop.memory.link("deploy", "tax")
    laptop.sync(), desktop.sync()

    def held(device):
        with device.context.read() as work:
            topics = {(topic.name, topic.summary) for topic in work.tx.topics.all()}
            return topics, sorted(link.between for link in work.tx.links.all())

    assert held(desktop) == ({("deploy", None), ("tax", None)}, ["entries", "topics"])
    desktop.memory.revise("rename", topic="deploy", to="shipping")
    desktop.memory.revise("edit", topic="tax", content="What we owe.")
    desktop.memory.link(one, other, remove=True)
    desktop.sync(), laptop.sync(), desktop.sync()
    assert held(laptop) == held(desktop)
    assert held(laptop) == ({("shipping", None), ("tax", "What we owe.")}, ["topics"])


def test_a_forgotten_topic_leaves_no_name_behind(laptop, desktop):
    laptop.learn("It closes in May.", topic="zanzibar")
    laptop.sync(), desktop.sync()
    laptop.memory.forget(
        topic="zanzibar", confirm=laptop.memory.forget(topic="zanzibar")["confirm"]
    )
    laptop.sync(), desktop.sync()
    assert "zanzibar" not in str(desktop.memory.inspect("topics"))
    assert "zanzibar" not in every_object(next(desktop.home.glob("spaces/*.git")))


def test_an_import_of_several_commits_arrives_and_can_be_undone(
    laptop, desktop, tmp_path, monkeypatch
):
    monkeypatch.setattr("carryover.spaces.send._CHANGES_A_ROUND", 10)
    notes = tmp_path / "notes.jsonl"
    notes.write_text("\n".join(json.dumps({"content": f"Port {n} is open."}) for n in range(25)))
    run = laptop.memory.import_file(notes)["run"]
    laptop.sync(), desktop.sync()
    assert len(desktop.texts()) == 25

    laptop.memory.undo_import(run)
    laptop.sync(), desktop.sync()
    assert not desktop.texts()
    laptop.memory.import_file(notes)
    laptop.sync(), desktop.sync()
    assert len(desktop.texts()) == 25


def test_a_derivative_of_a_retracted_entry_arrives_withheld(laptop, desktop):
    derivative, source = laptop.learn("In short: Oslo."), laptop.learn("The cluster is in Oslo.")
    entries = laptop.entries()
    with laptop.context.write() as work:
        derived = entries[derivative]._replace(derived_from=(entries[source].id,))
        work.tx.versions.revise(derived, "edited")
    laptop.memory.revise("retract", entries=[source])
    laptop.sync(), desktop.sync()
    assert len(desktop.entries()) == 2
    assert not desktop.memory.recall("Oslo")["results"]


def test_a_topic_ends_up_with_one_map(laptop, desktop):
    laptop.learn("The laptop's map.", kind="map"), desktop.learn("The desktop's map.", kind="map")
    laptop.sync(), desktop.sync(), laptop.sync()
    assert laptop.texts() == desktop.texts()
    assert len(laptop.texts()) == 1


def test_two_machines_in_one_team_make_no_echo(laptop, desktop, device, tmp_path):
    team, ben = new_remote(tmp_path / "team.git"), device("Ben")
    first = laptop.learn("Staging is rebuilt nightly.")
    laptop.create(team), laptop.share(), laptop.sync("me")
    desktop.sync(), desktop.join(team), ben.join(team)
    ben.learn("Production is in Dublin."), ben.sync()
    desktop.edit(first, "Staging is rebuilt hourly.")
    for one in (desktop, laptop, desktop, laptop, ben):
        one.sync()

    assert laptop.texts() == desktop.texts() == ben.texts()
    assert sorted(entry.origin for entry in desktop.entries().values()) == ["own", "team:web"]
    assert [one.sync(name)["pushed"] for one in (laptop, desktop) for name in ("me", "web")] == [
        0
    ] * 4


def test_a_personal_space_is_never_joined_by_accident(laptop, device, remote):
    with pytest.raises(CarryoverError, match="--personal"):
        device("Ben").join(remote)


def test_words_cut_from_an_entry_leave_the_latest_commit(laptop, desktop, remote):
    short = laptop.learn("Staging is slow. Zanzibar is the codename.")
    laptop.sync(), desktop.sync()
    entry_id = laptop.entries()[short].id
    with laptop.context.write() as work:
        work.tx.erasure.rewrite(entry_id, lambda entry: entry._replace(content="Staging is slow."))
    for one in (laptop, desktop, laptop):
        one.sync()

    assert laptop.texts() == desktop.texts() == {"Staging is slow."}
    for one in (laptop, desktop):
        assert "Zanzibar" not in every_object(next(one.home.glob("spaces/*.git")))
        assert one.sync()["pushed"] == 0


def test_every_field_of_an_entry_travels_or_is_known_to_stay():
    assert set(Entry._fields) - set(Fields.model_fields) == {
        "author",
        "private",
        "pinned_by",
        "id",
        "project",
        "topic",
        "import_run",
    }
