"""What becomes of a store of version 1."""

import io
import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest

from carryover import StoreError
from tests.release.old_stores import PROJECT, RELEASES, install, unpack

FIRST = RELEASES[0]
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
# As if the first release had not known this kind of credential.
WITH_SECRETS = f"""
UPDATE texts SET content = content || ' Use {SECRET} there.' WHERE content LIKE 'Staging%';
UPDATE keywords SET terms = terms || ' {SECRET[4:]}';
UPDATE versions SET note = 'It was {SECRET}' WHERE key = 2;
UPDATE topics SET record = JSON_SET(record, '$.summary', 'Use {SECRET}') WHERE name = 'billing';
"""
CONFIRMED = """
UPDATE versions SET action = 'confirmed', since = 1800000000000000,
    details = JSON_SET(details, '$.confirmations', 1)
WHERE key = (SELECT version FROM entries JOIN texts ON texts.key = text
    WHERE content LIKE 'The pool holds ten%');
"""
TAGGED = """
UPDATE versions SET details = JSON_SET(details, '$.tags', JSON('["subtitles", "transcripts"]'))
WHERE text IN (SELECT key FROM texts WHERE content LIKE 'The pool holds ten%');
"""
BOTH_VERIFIED = """
UPDATE versions SET details = JSON_SET(details, '$.verified', JSON_EXTRACT(details, '$.at'))
WHERE text IN (SELECT key FROM texts WHERE content LIKE 'Never retry%');
UPDATE versions SET details = JSON_SET(details, '$.verified', (
    SELECT MAX(JSON_EXTRACT(details, '$.verified')) FROM versions))
WHERE text IN (SELECT key FROM texts WHERE content LIKE 'Retry webhooks%');
"""


def exported(memory):
    memory.export(text := io.StringIO())
    return text.getvalue()


def files_with(home, word):
    return [
        path for path in home.rglob("*") if path.is_file() and word.encode() in path.read_bytes()
    ]


def format_of(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("SELECT MAX(version) FROM migrations").fetchone()[0]


def test_credentials_leave_every_version_and_every_backup(engine, home, memory):
    install(FIRST, home, WITH_SECRETS)
    if engine == "sqlite":
        unpack(FIRST, home / "backups" / "daily-2026-01-01.db", WITH_SECRETS)
    text = exported(memory)
    assert SECRET not in text
    assert "release branch. Use [REDACTED" in text
    assert any("credentials" in finding.message for finding in memory.admin.examine())
    memory.close()
    assert files_with(home, SECRET[4:]) == []


def test_an_entry_that_was_confirmed_was_last_said_then(home, memory):
    install(FIRST, home, CONFIRMED)
    records = [json.loads(line) for line in exported(memory).splitlines()]
    entries = [record["version"]["entry"] for record in records[1:] if "version" in record]
    *_, latest = (entry for entry in entries if "The pool holds ten" in entry["content"])
    assert latest["repeated"] == "2027-01-15T08:00:00Z"


def test_a_conflict_stays_settled_if_both_of_its_entries_had_been_verified(home, memory):
    install(FIRST, home, BOTH_VERIFIED)
    found = memory.recall("retry webhooks, releases go out", project=PROJECT, limit=9)["results"]
    assert {row["content"][:8] for row in found if "conflicts_with" in row} == {"Releases"}
    assert sum("webhooks" in row["content"] for row in found) == 2


def test_its_tags_come_to_count_by_their_meaning(real_models, home, open_memory):
    install(FIRST, home, TAGGED)
    [best, *_] = open_memory(project=PROJECT).recall("video captions")["results"]
    assert best["content"].startswith("The pool holds ten")


def test_of_its_sessions_only_the_conversations_are_listed(home, memory):
    install(FIRST, home, "UPDATE projects SET mode = 'on'")
    assert memory.inspect("status")["sessions"] == 2
    assert exported(memory).count('{"session":') == 3


def test_two_processes_that_start_at_once_both_find_it_upgraded(engine, home):
    install(FIRST, home)
    command = [sys.executable, "-m", "carryover", "recall", "deploying", "--project", PROJECT]
    for process in [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]:
        assert b"main branch" in process.communicate()[0]
    if engine == "sqlite":
        assert format_of(home / "backups" / "before-format-2.db") == 1


def test_a_kill_halfway_leaves_the_old_store_for_the_next_process(home, open_memory):
    install(FIRST, home, WITH_SECRETS)
    dying = (
        "import os, carryover, carryover.store.upgrade as upgrade;"
        "upgrade.write_checksums = lambda connection: os._exit(9);"
        "carryover.Memory().inspect('status')"
    )
    assert subprocess.run([sys.executable, "-c", dying]).returncode == 9
    memory = open_memory(project=PROJECT)
    assert SECRET not in exported(memory)
    assert "main branch" in str(memory.recall("deploying"))


def test_a_caller_with_no_time_hands_the_upgrade_to_a_process_of_its_own(home, open_memory):
    install(FIRST, home)
    hurried, reply = open_memory(project=PROJECT, lock_wait_ms=10), None
    with pytest.raises(StoreError, match="being upgraded"):
        hurried.recall("deploying")
    deadline = time.monotonic() + 60
    while not reply and time.monotonic() < deadline:
        time.sleep(2)
        with suppress(StoreError):
            reply = hurried.recall("deploying")
    assert "main branch" in str(reply)


@pytest.mark.sqlite
def test_a_damaged_store_of_the_old_version_is_repaired(home, open_memory):
    install(FIRST, home, "UPDATE versions SET details = '{' WHERE key = 1")
    memory = open_memory(project=PROJECT)
    with pytest.raises(StoreError, match="doctor"):
        memory.recall("deploying")
    memory.admin.repair()
    assert "main branch" in str(memory.recall("deploying"))


@pytest.mark.sqlite
def test_forget_erases_from_backups_of_the_old_version(home, open_memory):
    install(FIRST, home)
    unpack(FIRST, home / "backups" / "daily-2026-01-01.db")
    memory = open_memory(project=PROJECT)
    memory.forget([memory.recall("缓存")["results"][0]["entry_id"]])
    memory.close()
    assert len(list(home.glob("backups/*.db"))) == 2
    assert files_with(home, "周五之前") == []


def test_a_session_that_was_captured_late_is_dated_by_its_first_words(home, open_memory):
    late = """UPDATE sessions SET started = 1900000000000000,
        record = json_set(record, '$.started', '2030-03-17T17:46:40Z')
        WHERE id IN (SELECT session FROM entries WHERE kind = 'turn')"""
    install(FIRST, home, late)
    memory = open_memory(project=PROJECT)
    [session] = (row for row in memory.inspect("sessions")["sessions"] if row.get("client"))
    assert session["started"].startswith("2026-12-26T09:57")
