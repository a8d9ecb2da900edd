"""Edits, retractions and erasures made apart, and files that were damaged."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from carryover.spaces.clone import Clone
from tests.support.git import git
from tests.support.spaces import Device, entry_op, every_object, new_remote, plant, tampering

DEVICES = st.integers(0, 2)
CHANGES = st.tuples(
    st.sampled_from(["edit", "edit", "edit", "retract", "forget", "learn"]),
    DEVICES,
    st.integers(0, 2),
)
# Each round, the devices work offline and then some of them sync, in any order.
ROUNDS = st.lists(
    st.tuples(st.lists(CHANGES, min_size=3, max_size=6), st.lists(DEVICES, max_size=3)),
    min_size=1,
    max_size=3,
)


class Story:
    """Plays changes on real devices, and keeps what has to be true at the end."""

    def __init__(self, devices):
        self.devices = devices
        self.seeds = [devices[0].learn(f"Seed {word}.") for word in ("ash", "elm", "oak")]
        # Each text that nobody has written over, with its entry.
        self.standing = {entry.content: at for at, entry in devices[0].entries().items()}
        self.retracted, self.forgotten, self.count = set(), set(), 0

    def play(self, action, who, which):
        device, target = self.devices[who], self.seeds[which]
        entry = device.entries().get(target)
        self.count += 1
        text = f"Note{self.count} by {device.name}."
        if action == "learn":
            self.standing[text] = device.learn(text, dedup=False)
        elif entry and action == "forget":
            device.memory.forget([target])
            self.forgotten.add(target)
        elif entry and entry.status == "active" and action == "retract":
            device.memory.revise("retract", entries=[target])
            self.retracted.add(target)
        elif entry and entry.status == "active":
            device.edit(target, text)
            self.standing.pop(entry.content, None)
            self.standing[text] = target


def shared_state(device):
    return {
        at: (entry.content, entry.status, set(entry.conflicts_with), entry.verified)
        for at, entry in device.entries().items()
    }


@pytest.mark.sqlite
@pytest.mark.parametrize("personal", [False, True], ids=["team", "personal"])
# Shrinking would replay dozens of whole stories.
@settings(max_examples=3, phases=[Phase.explicit, Phase.generate])
@given(rounds=ROUNDS, last=st.permutations(range(3)), skews=st.permutations([-400, 0, 900]))
@example(rounds=[([("edit", n, 0) for n in range(3)], [])], last=[2, 0, 1], skews=[900, 0, -400])
def test_three_clones_converge_with_no_edit_lost(personal, rounds, last, skews):
    with tempfile.TemporaryDirectory() as root:
        remote = new_remote(Path(root, "remote.git"))
        devices = [Device(Path(root, name), name) for name in ("Ana", "Ben", "Cy")]
        for device, days in zip(devices, skews, strict=True):
            device.clock.advance(days=days)
        story = Story(devices)
        devices[0].create(remote, personal=personal)
        if not personal:
            devices[0].share()
        for device in devices[1:]:
            device.join(remote, personal=personal)

        for changes, order in rounds:
            for change in changes:
                story.play(*change)
            for who in order:
                devices[who].sync()
        for who in [*last, *last[:2]]:
            devices[who].sync()

        state, tip = shared_state(devices[0]), git(remote, "rev-parse", "HEAD")
        texts = {content for content, *_ in state.values()}
        assert {t for t, at in story.standing.items() if at not in story.forgotten} <= texts
        assert not story.forgotten & set(state)
        assert all(state[at][1] == "retracted" for at in story.retracted - story.forgotten)
        for device in devices:
            assert shared_state(device) == state
            with device.context.read_everywhere() as work:
                before = work.tx.log.cursor()
            device.sync()
            with device.context.read_everywhere() as work:
                assert work.tx.log.cursor() == before
            device.memory.close()
        assert git(remote, "rev-parse", "HEAD") == tip


@pytest.mark.parametrize("order", [1, -1], ids=["editor first", "deleter first"])
def test_an_edit_and_a_deletion_both_hold_whatever_the_clocks(ana, ben, order):
    doomed = ana.learn("The old cluster is in Oslo.")
    ana.sync(), ben.sync()
    ana.clock.advance(days=-700)
    ana.edit(ana.first, "Staging deploys from main.")
    ana.edit(doomed, "The old cluster is in Bergen.")
    ben.memory.forget([doomed])

    for device in [ana, ben, ana, ben][::order]:
        device.sync()
    assert ana.texts() == ben.texts() == {"Staging deploys from main."}


def test_two_edits_of_one_version_are_shown_as_a_conflict_until_one_is_retracted(ana, ben):
    ana.edit(ana.first, "Staging ships whenever Ana says.")
    ben.edit(ana.first, "Staging is pushed by a nightly robot.")
    ana.sync()
    [[kept, copy]] = ben.sync()["conflicts"]
    ana.sync()
    for device in (ana, ben):
        rows = device.memory.recall("staging")["results"]
        assert {r["entry_id"]: r["conflicts_with"] for r in rows} == {kept: [copy], copy: [kept]}
    assert ana.entries()[copy].by == ben.entries()[copy].by == "Ben"

    ana.memory.revise("retract", entries=[kept])
    ana.sync(), ben.sync()
    [row] = ben.memory.recall("staging")["results"]
    assert (row["entry_id"], "conflicts_with" in row) == (copy, False)


def test_changes_to_different_fields_are_merged(ana, ben):
    ana.edit(ana.first, "Staging deploys from main.", tags=["ci"])
    ben.edit(ana.first, importance=5, tags=["staging"])
    ana.sync(), ben.sync(), ana.sync()
    for device in (ana, ben):
        [entry] = device.entries().values()
        assert (entry.content, entry.importance) == ("Staging deploys from main.", 5)
        assert entry.tags == ("ci", "staging")


@pytest.mark.parametrize("removal", ["forget", "retract"])
def test_a_removal_covers_a_conflict_that_its_author_had_not_seen(
    ana, ben, device, remote, removal
):
    cy = device("Cy")
    cy.join(remote)
    ana.edit(ana.first, "Ana's wording."), ben.edit(ana.first, "Ben's wording.")
    if removal == "forget":
        cy.memory.forget([ana.first])
    else:
        cy.memory.revise("retract", entries=[ana.first])
    for one in (ana, ben, cy, ana, ben):
        one.sync()
    assert ana.texts() == ben.texts() == cy.texts() == set()


def test_forget_reaches_every_clone_and_the_latest_commit_but_not_history(ana, ben, remote):
    doomed = ana.learn("Zanzibar is the codename.")
    ana.sync(), ben.sync()
    assert "Zanzibar" in every_object(next(ben.home.glob("spaces/*.git")))

    copies = ana.memory.forget([doomed])["copies"]
    assert any("git history of the space web" in line for line in copies)
    assert not list(ana.home.glob("spaces/*.git"))
    ana.sync()
    assert ben.sync()["forgotten"] == 1

    for device in (ana, ben):
        assert "Zanzibar" not in every_object(next(device.home.glob("spaces/*.git")))
        files = (path for path in device.home.rglob("*") if path.is_file())
        assert not any(b"anzibar" in path.read_bytes() for path in files)
    with tampering(remote) as folder:
        assert not any("Zanzibar" in path.read_text() for path in folder.rglob("*.jsonl"))
    assert "Zanzibar" in every_object(remote)


def test_what_is_forgotten_before_a_sync_never_leaves(ana, remote):
    ana.memory.forget([ana.learn("Zanzibar is the codename.")])
    assert ana.sync()["pushed"] == 0
    assert "Zanzibar" not in every_object(remote)


def test_a_dry_run_says_that_the_team_would_lose_it_too(ben):
    assert ben.memory.forget(topic="deploy")["spaces"] == ["web"]


def test_a_forgotten_text_returns_only_when_its_author_says_it_again(ana, ben, remote):
    text = ana.entries()[ana.first].content
    ana.memory.forget([ana.first])
    ana.sync(), ben.sync()
    plant(remote, entry_op(1, text))
    ben.sync()
    assert not ben.texts()

    ana.learn(text)
    ana.sync(), ben.sync()
    assert ben.texts() == {text}


@pytest.mark.parametrize("damage", [b"\x00\xff not JSON\n", b'{"v":1,"op":"entry","id', None])
def test_a_damaged_file_is_skipped_and_reported_and_its_author_sends_it_again(
    ana, device, remote, damage
):
    with tampering(remote) as folder:
        [file] = folder.rglob("*.jsonl")
        file.write_bytes(damage) if damage else file.unlink()
    plant(remote, {"v": 3, "op": "teleport"}, entry_op(1, "A good line."))

    ben = device("Ben")
    problems = {row["file"]: row["problem"] for row in ben.join(remote)["damaged"]}
    assert "line 1 needs a newer Carryover" in problems.pop("ops/eve/1.jsonl")
    assert list(problems) == ([file.relative_to(folder).as_posix()] if damage else [])
    assert ben.texts() == {"A good line."}

    assert ana.sync()["pushed"] == 1
    assert ben.sync()["damaged"]
    assert ben.texts() == ana.texts()
    assert len(ben.texts()) == 2


def test_two_lines_that_follow_one_version_both_survive(ana, ben, device, remote):
    ana.edit(ana.first, "Ana's wording.")
    ana.sync()
    with tampering(remote) as folder:
        [line] = [t for path in folder.rglob("*.jsonl") if "wording" in (t := path.read_text())]
    for version in ("0" * 32, "f" * 32):
        entry = {"content": f"Eve's wording {version[0]}."}
        plant(remote, json.loads(line) | {"version": version, "entry": entry})
    cy = device("Cy")
    cy.join(remote)
    for one in (ana, ben, cy, ana):
        one.sync()
    assert shared_state(ana) == shared_state(ben) == shared_state(cy)
    assert sorted(entry.content for entry in ana.entries().values()) == [
        "Ana's wording.",
        "Eve's wording 0.",
        "Eve's wording f.",
    ]


def test_a_push_that_loses_a_race_is_made_again_on_top(ana, ben, monkeypatch):
    ana.learn("From Ana."), ben.learn("From Ben.")
    push = Clone.push

    def after_ben(*arguments):
        monkeypatch.setattr(Clone, "push", push)
        ben.sync()
        return push(*arguments)

    monkeypatch.setattr(Clone, "push", after_ben)
    outcome = ana.sync()
    assert (outcome["pushed"], outcome["pulled"]) == (1, 1)


def test_a_crash_just_after_a_push_makes_no_conflict(ana, ben, monkeypatch):
    ana.edit(ana.first, "Second wording.")
    push = Clone.push

    def then_crash(*arguments):
        push(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patched.setattr(Clone, "push", then_crash)
        ana.sync()
    ana.edit(ana.first, "Third wording.")
    ana.sync(), ben.sync()
    assert ana.texts() == ben.texts() == {"Third wording."}


@pytest.mark.parametrize("part", ["objects", "HEAD", "."])
def test_a_damaged_clone_is_made_again(ana, ben, part):
    [clone] = ben.home.glob("spaces/*.git")
    path = clone / part
    shutil.rmtree(path) if path.is_dir() else path.write_text("rubbish")
    ana.learn("Hotfixes skip staging."), ana.sync()
    assert ben.sync()["pulled"] == 1
