"""A process keeps what passes a filter, and must answer as one that has just started."""

import random
from contextlib import suppress

import pytest

from carryover.model.filters import EVERY_ENTRY, EntryFilter
from carryover.model.ids import new_id
from carryover.model.records import Entry, Project, Topic
from carryover.store.records.access import EVERYWHERE

PROJECT, TOPIC = new_id(), new_id()
FILTERS = [
    EntryFilter(),
    EntryFilter(kinds=["turn"]),
    EntryFilter(kinds=["fact"], project=PROJECT),
    EntryFilter(by="Ana"),
    EntryFilter(domain="web"),
]


def seen(tx, where):
    # Those of erased texts are among them.
    texts = list(range(1, 100))
    passing = tx.passing(where)
    found = tx.keywords.search(["note"], where, 1_000)
    return (
        {match.text for match in found},
        passing.among(texts),
        passing.outlines(texts),
        passing.entries(texts),
    )


def contents(tx):
    _, passing, _, entries = seen(tx, EntryFilter())
    return sorted(entries[text].content for text in passing)


def search_twice(shelf):
    for _ in range(2):
        with shelf.read() as tx:
            contents(tx)


def change_something(tx, chance, now):
    entries = tx.entries.find(EVERY_ENTRY, "written")
    entry = chance.choice(entries)
    fields = {
        "content": f"note {chance.random()}",
        "kind": chance.choice(["fact", "turn"]),
        "session": chance.choice(["s1", "s2"]),
        "by": chance.choice(["Ana", "Ben"]),
        "project": chance.choice([PROJECT, None]),
        "topic": chance.choice([TOPIC, None]),
        "status": chance.choice(["active", "active", "retracted"]),
    }
    match chance.choice(["add", "add", "derive", *["revise"] * 4, "erase", "topic", "mode"]):
        case "add":
            tx.versions.create(Entry(new_id(), **fields))
        case "derive":
            tx.versions.create(Entry(new_id(), **fields, derived_from=(entry.id,)))
        case "revise":
            name = chance.choice(list(fields))
            tx.versions.revise(entry._replace(**{name: fields[name]}), "amended")
        case "erase" if len(entries) > 1:
            tx.erasure.erase([entry.id], tombstones=False)
        case "topic":
            name, domain = chance.choice(["Forms", "Menus"]), chance.choice(["web", None])
            tx.topics.save(Topic(TOPIC, name, now, domain=domain))
        case "mode":
            tx.projects.save(Project(PROJECT, "shop", mode=chance.choice(["on", "isolated"])))


@pytest.mark.parametrize("seed", range(3))
def test_every_change_by_any_process_is_followed(shelf, open_shelf, seed):
    chance, other = random.Random(seed), open_shelf(shelf.home)
    # With no model, nothing is kept of a filter.
    plain = open_shelf(shelf.home, models="off")
    shelf.add([{"content": f"note {n}", "kind": "turn", "session": "s1"} for n in range(5)])
    for _ in range(60):
        with chance.choice([shelf, other]).write() as tx:
            change_something(tx.seen_from(EVERYWHERE), chance, shelf.now)
        for where in chance.sample(FILTERS, 3):
            with shelf.read() as ours, plain.read() as fresh:
                assert seen(ours, where) == seen(fresh, where)


def test_a_reader_keeps_its_own_view_while_another_moves_on(shelf):
    [entry] = shelf.add(["note one"]).values()
    search_twice(shelf)
    with shelf.read() as earlier:
        with shelf.write() as tx:
            tx.versions.revise(entry._replace(content="note two"), "amended")
        with shelf.read() as later:
            assert contents(later) == ["note two"]
        assert contents(earlier) == ["note one"]
    with shelf.read() as tx:
        assert contents(tx) == ["note two"]


def test_nothing_is_kept_of_a_write_that_was_rolled_back(shelf):
    [entry] = shelf.add(["note one"]).values()
    search_twice(shelf)
    with suppress(KeyboardInterrupt), shelf.write() as tx:
        contents(tx)
        tx.versions.revise(entry._replace(status="retracted"), "retracted")
        during = contents(tx)
        raise KeyboardInterrupt
    shelf.add(["note two"])
    with shelf.read() as tx:
        assert (during, contents(tx)) == ([], ["note one", "note two"])


def test_each_person_has_what_they_may_see(shelf):
    with shelf.write() as tx:
        tx.for_person("ana").versions.create(Entry(new_id(), "note of hers", "preference"))
        tx.for_person("ana").versions.create(Entry(new_id(), "note for all"))
    origins = {}
    for person in ("ana", "ana", "ben", "ben"):
        with shelf.read() as tx:
            entries = seen(tx.for_person(person), EntryFilter())[-1].values()
            origins[person] = sorted(entry.origin for entry in entries)
    assert origins == {"ana": ["own", "own"], "ben": ["team:workspace"]}
