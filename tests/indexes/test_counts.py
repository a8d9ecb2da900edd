"""The counts that the store keeps are those of the entries that it lists."""

import random
import sqlite3
from collections import Counter
from contextlib import closing, suppress

import pytest

from carryover import CarryoverError
from carryover.model.changes import Save
from carryover.model.filters import EVERY_ENTRY, EntryFilter, within
from carryover.model.records import Entry
from tests.release.old_stores import PROJECT, RELEASES, install

KINDS = ("fact", "decision", "preference", "goal")
TOPICS = ("Builds", "Billing", "Search")
PROJECTS = ("shop", "blog", "api")


def assert_counts_are_right(memory):
    records = memory.records
    projects = [project.id for project in records.projects()]
    filters = [
        EntryFilter(),
        EVERY_ENTRY,
        EntryFilter(kinds=["preference"]),
        EntryFilter(statuses=["retracted", "superseded"], roles=[None], scope="project"),
        EntryFilter(topics=[topic.id for topic in records.topics()][:2]),
        *(within(project)._replace(parents=projects[:1]) for project in projects),
    ]
    for where in filters:
        entries = records.entries(where)
        assert records.count(where) == len(entries)
        for field in ("kind", "status", "topic", "project"):
            assert records.count_by(field, where) == Counter(getattr(e, field) for e in entries)
    status = memory.inspect("status")
    assert status.get("kinds", {}) == Counter(e.kind for e in records.entries(EntryFilter()))
    assert status.get("topics", 0) == len(records.topics())


class Changes:
    """Each method is one way in which entries change."""

    def __init__(self, memory, chance, backup):
        self._memory, self._pick, self._backup = memory, chance.choice, backup

    def learn(self):
        pick = self._pick
        options = {"kind": pick(KINDS), "topic": pick(TOPICS), "scope": pick(["project", "global"])}
        self._memory.learn(self._text(), **options)

    def withhold(self):
        source = self._entry()
        self._memory.records.write([Save(Entry("", self._text(), derived_from=(source,)))])
        self._memory.revise("retract", entries=[source])

    def retire(self):
        self._memory.revise(self._pick(["retract", "restore", "done"]), entries=[self._entry()])

    def supersede(self):
        self._memory.revise("supersede", entries=[self._entry()], content=self._text())

    def edit(self):
        self._memory.revise("edit", entries=[self._entry()], kind=self._pick(KINDS))

    def move(self):
        self._memory.revise("move", entries=[self._entry()], topic=self._pick(TOPICS))

    def merge(self):
        self._memory.revise("merge", topic=self._pick(TOPICS), to=self._pick(TOPICS))

    def undo(self):
        browse = self._memory.browse
        _, ticket = browse.undoable(self._pick([self.learn, self.supersede, self.move]))
        if ticket:
            browse.undo(ticket)

    def forget(self):
        self._memory.forget(entries=[self._entry()])

    def isolate(self):
        self._memory.projects.set_mode(self._pick(["isolated", "on"]))

    def back_up(self):
        self._memory.admin.backup(self._backup, overwrite=True)

    def restore(self):
        self._memory.admin.restore(self._backup)

    def _text(self):
        return f"Statement number {self._pick(range(10**9))} holds."

    def _entry(self):
        return self._pick([e.id for e in self._memory.records.entries(EVERY_ENTRY)] or ["none"])


def test_counts_are_right_for_everyone_after_any_changes(memory, tmp_path, engine):
    chance, done = random.Random(0), set()
    for name in PROJECTS:
        (tmp_path / name).mkdir(exist_ok=True)
    callers = [
        memory.for_caller(folder=tmp_path / project, person=person, workspace=workspace)
        for project in PROJECTS
        for person, workspace in ((None, None), ("ana", None), ("ana", "other"))
    ]
    changes = [Changes(caller, chance, tmp_path / "backup.db") for caller in callers]
    names = {name for name in vars(Changes) if not name.startswith("_")}
    if engine == "postgres":
        names -= {"back_up", "restore"}
    for step in range(120):
        name = chance.choice([*sorted(names), *["learn"] * 6])
        with suppress(CarryoverError):
            getattr(chance.choice(changes), name)()
            done.add(name)
        if step % 10 == 0:
            assert_counts_are_right(chance.choice(callers))
    assert done == names
    for caller in callers:
        assert_counts_are_right(caller)


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_an_upgraded_store_has_its_counts(release, home, open_memory):
    install(release, home)
    memory = open_memory(project=PROJECT)
    assert memory.inspect("status")["entries"] > 5
    assert_counts_are_right(memory)


@pytest.mark.sqlite
@pytest.mark.parametrize(
    "damage", ["UPDATE entry_counts SET entries = 7", "DELETE FROM topic_counts"]
)
def test_a_wrong_count_is_found_and_mended(memory, home, damage):
    memory.learn("Invoices are due in thirty days.", topic="Billing")
    with closing(sqlite3.connect(home / "memory.db")) as database, database:
        database.execute(damage)
    assert "count of entries is wrong" in str(memory.admin.examine())
    memory.admin.repair()
    assert_counts_are_right(memory)
    assert memory.inspect("status")["entries"] == 1
