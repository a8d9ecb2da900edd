"""`Memory.records`, which the other systems' tools are made of."""

import pytest

from carryover import CarryoverError
from carryover.model.changes import NameProject, Revise, ReviseTopic, Save, Tie
from carryover.model.filters import EntryFilter
from carryover.model.records import Entry, Topic


def save(memory, content, **fields):
    return memory.records.write([Save(Entry("", content, **fields))]).stored[0].entry


def test_a_write_is_all_or_nothing(memory):
    memory.learn("Posts are weekly.", project="blog")
    entry = save(memory, "Sells hats.")
    changes = [Revise(entry.id, verdict="retracted"), Save(Entry("", "Sells caps."))]
    with pytest.raises(CarryoverError, match="another project"):
        memory.records.write([*changes, NameProject(["blog"])])
    assert memory.records.entries(memory.records.caller().applying) == [entry]


def test_a_write_is_redacted_and_found_by_the_verbs(memory):
    entry = Entry("", f"The deploy key is ghp_{'a1B2' * 9}.")
    written = memory.records.write([Save(entry, Topic("", "Deploys", memory.now()))])
    [row] = memory.recall("deploy key")["results"]
    assert (row["topic"], "ghp_" in row["content"]) == ("Deploys", False)
    assert written.redacted == ["GitHub token"]


def test_a_token_fits_only_while_its_entries_stay_as_they_are(memory):
    entry = save(memory, "Sells hats.")
    changes = [Revise(entry.id, verdict="retracted")]
    token = memory.records.token(changes)
    memory.revise("edit", entries=[entry.id], content="Sells caps.")
    with pytest.raises(CarryoverError, match="doesn't fit"):
        memory.records.write(changes, confirm=token)
    [retracted] = memory.records.write(changes, confirm=memory.records.token(changes)).revised
    assert retracted.status == "retracted"


def test_an_isolated_project_changes_nothing_that_others_see(memory, open_memory, tmp_path):
    shared = save(memory, "Answers should be short.", scope="global")
    other = save(memory, "Backups are nightly.", scope="global")
    (tmp_path / "secret").mkdir()
    memory.projects.set_mode("isolated", str(tmp_path / "secret"))
    inside = open_memory(folder=tmp_path / "secret").records
    successor = Entry("", "Answers should be long.", scope="global", supersedes=(shared.id,))
    written = inside.write(
        [
            Revise(shared.id, verdict="retracted"),
            ReviseTopic(shared.topic, {"summary": "Secret."}),
            Save(successor),
            Tie(shared.id, other.id, "causal"),
        ]
    )
    assert (written.revised, written.topics, written.stored[0].superseded) == ([], [], [])
    assert (memory.records.entries(EntryFilter()), memory.records.links()) == ([other, shared], [])


def test_no_ranking_puts_an_entry_before_the_one_that_may_replace_it(memory):
    older, newer = (save(memory, f"The pool size is {size}.") for size in (20, 40))

    def only_the_older(rows):
        return [row for row in rows if row.entry.id == older.id]

    found = memory.records.search(["pool size"], EntryFilter(), 2, rank=only_the_older)
    assert [row.entry.id for row in found.rows] == [newer.id, older.id]
