import sqlite3
from contextlib import closing

import pytest

from carryover.model.filters import EntryFilter
from carryover.store.sqlite import mounts

pytestmark = pytest.mark.sqlite


def run_sql(shelf, sql):
    shelf.store.close()
    with closing(sqlite3.connect(shelf.home / "memory.db")) as connection, connection:
        return connection.execute(sql).fetchall()


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE keywords_data SET block = x'ffffffffffffffffffffffff'",
        "DELETE FROM keywords_data",
        "DELETE FROM keywords_docsize",
        "DELETE FROM keywords WHERE rowid = 1",
        "UPDATE keywords_content SET c0 = 'junk' WHERE id = 1",
    ],
)
def test_a_damaged_keyword_index_is_noticed_and_rebuilt(shelf, damage):
    shelf.add(["alpha", "beta"])
    shelf.add(["alpha"], workspace="other")
    run_sql(shelf, damage)
    with shelf.write() as tx:
        assert tx.keywords.is_damaged()
        assert tx.texts.reindex_all() == 2
    for workspace in ("main", "other"):
        with shelf.write(workspace) as tx:
            assert not tx.keywords.is_damaged()
            assert len(tx.keywords.search(["alpha"], EntryFilter(), 5)) == 1


def test_damage_to_the_records_is_reported(shelf):
    shelf.add(["alpha"])
    assert shelf.store.check() is None
    [(page, size)] = run_sql(
        shelf,
        "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size"
        " WHERE name = 'entries_by_fingerprint'",
    )
    with (shelf.home / "memory.db").open("r+b") as file:
        file.seek(page * size - 8)
        file.write(b"!!!!")
    assert "entries_by_fingerprint" in shelf.store.check()


@pytest.mark.parametrize(("kind", "journal"), [("nfs4", "delete"), ("ext4", "wal")])
def test_a_network_drive_gets_a_warning_and_no_write_ahead_log(
    open_shelf, tmp_path, monkeypatch, kind, journal
):
    table = tmp_path / "mounts"
    table.write_text(f"a / nfs rw 0 0\nb {tmp_path.resolve()}/my\\040home {kind} rw 0 0\n")
    monkeypatch.setattr(mounts, "_LINUX_MOUNTS", table)
    shelf = open_shelf(tmp_path / "my home" / "store")
    shelf.add(["alpha"])
    assert run_sql(shelf, "PRAGMA journal_mode") == [(journal,)]
    assert bool(shelf.store.warnings()) == (kind == "nfs4")


def test_a_store_that_is_moved_to_a_network_drive_gives_up_its_log(shelf, tmp_path, monkeypatch):
    shelf.add(["alpha"])
    assert run_sql(shelf, "PRAGMA journal_mode") == [("wal",)]
    (tmp_path / "mounts").write_text("a / nfs rw 0 0\n")
    monkeypatch.setattr(mounts, "_LINUX_MOUNTS", tmp_path / "mounts")
    shelf.add(["beta"])
    assert run_sql(shelf, "PRAGMA journal_mode") == [("delete",)]
