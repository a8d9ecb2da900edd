"""The quick ways to list and count give what the plain way does."""

import random
from datetime import UTC, datetime

import pytest

from carryover.model.filters import EntryFilter, within
from carryover.model.ids import new_id
from carryover.model.records import Entry

HERE, ELSEWHERE = new_id(), new_id()


@pytest.mark.parametrize("where", [EntryFilter(), within(HERE), within(None)])
def test_pages_of_the_latest_entries_follow_one_order_through_ties_and_scopes(shelf, where):
    chance = random.Random(0)
    times = [None, *(datetime(2026, 5, day, tzinfo=UTC) for day in (1, 2, 3))]
    with shelf.write() as tx:
        for number in range(90):
            project = chance.choice([HERE, ELSEWHERE, None])
            entry = Entry(
                new_id(),
                f"note {number}",
                chance.choice(["fact", "turn", "goal"]),
                chance.choice(["active", "active", "retracted"]),
                project,
                scope=chance.choice(["project", "global"]) if project else "global",
                at=chance.choice(times),
            )
            tx.versions.create(entry)
    with shelf.read() as tx:
        whole = tx.entries.find(where)
        pages = [tx.entries.latest(where, 7, offset) for offset in range(0, 98, 7)]
        assert [entry for page in pages for entry in page] == whole
        assert tx.entries.count(where) == len(whole) > 7


def test_a_large_projects_latest_changes_are_found_however_far_back_they_are(shelf):
    where = EntryFilter(project=HERE)
    notes = shelf.add([{"content": f"note {n}", "project": HERE} for n in range(2_000)])
    with shelf.write() as tx:
        tx.versions.revise(notes[min(notes)]._replace(importance=5), "amended")
    for others in (0, 1_998):
        shelf.add([{"content": "other", "project": ELSEWHERE}] * others)
        with shelf.read() as tx:
            latest = [entry.content for entry in tx.entries.find(where, "changed", 3)]
        assert latest == ["note 0", "note 1999", "note 1998"]
