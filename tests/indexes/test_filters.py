from carryover.model.filters import EntryFilter
from carryover.model.ids import new_id
from carryover.model.records import Entry, Guard, Source
from tests.support.inside import context_of


def test_each_concern_picks_its_entries(memory):
    fields = {
        "paths": {"paths": ("src/*",)},
        "sources": {"sources": (Source("db.py"),)},
        "guard": {"guard": Guard(("npm install",))},
        "alike": {"look_alikes": (new_id(),)},
        "plain": {},
    }
    with context_of(memory).write_everywhere() as work:
        for text, more in fields.items():
            work.tx.versions.create(Entry(new_id(), text, **more))
        picked = {
            concern: {entry.content for entry in work.tx.entries.find(EntryFilter(concern=concern))}
            for concern in ("about_files", "guarding", "unjudged")
        }
    assert picked == {
        "about_files": {"paths", "sources"},
        "guarding": {"guard"},
        "unjudged": {"alike"},
    }


def test_a_parents_entries_pass_once_as_global_ones_do(memory):
    where = EntryFilter(project="own", with_global=True, parents=["parent"])
    with context_of(memory).write_everywhere() as work:
        tx = work.tx
        for project in ("own", "parent", "other"):
            for scope in ("project", "global"):
                tx.versions.create(Entry(new_id(), "note", project=project, scope=scope))
        listings = (
            tx.entries.find(where),
            tx.entries.latest(where, 9),
            tx.keywords.search(["note"], where, 9),
        )
        assert [tx.entries.count(where), *map(len, listings)] == [5, 5, 5, 5]
