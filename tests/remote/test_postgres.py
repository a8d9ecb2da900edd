import json
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from carryover import InvalidInput, StoreError
from carryover.model.filters import EntryFilter
from tests.support.inside import context_of
from tests.support.postgres import PROGRAMS, Cluster


def test_writers_that_start_at_once_migrate_once_and_number_the_log_without_gaps(
    on_postgres, open_memory, cluster
):
    def save(name):
        memory = open_memory()
        for n in range(15):
            memory.learn(f"Item {name}{n}.", topic="items")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(save, ["alpha", "bravo", "delta", "gamma"]))
    status = open_memory().inspect("status")
    assert (status["entries"], status["topics"]) == (60, 1)
    [(count, last)] = cluster.sql(
        "SELECT COUNT(*), MAX(number) FROM log", on_postgres.split("/")[-1]
    )
    assert count == last


def test_export_and_import_move_a_store_either_way(
    cli, memory, new_database, tmp_path, monkeypatch
):
    old = memory.learn("CI runs on Jenkins.", topic="ci")["entry_id"]
    memory.checkpoint(
        "Moved CI.", memories=[{"content": "CI runs on Buildkite.", "supersedes": old}]
    )
    original = cli("export").stdout
    for setting, value in [("DATABASE_URL", new_database()), ("HOME", str(tmp_path / "back"))]:
        moved = tmp_path / f"{setting}.jsonl"
        cli("export", "--output", moved)
        monkeypatch.delenv("CARRYOVER_DATABASE_URL", raising=False)
        monkeypatch.setenv(f"CARRYOVER_{setting}", value)
        cli("import", moved)
        assert cli("export").stdout == original
        assert "Buildkite" in cli("recall", "CI").stdout


def test_keywords_are_scored_as_in_sqlite(open_memory, new_database, tmp_path):
    texts = ["red fox", "red red hen", "a fox, a hen and a long list of words", "cat", "dog", "owl"]
    scores = []
    for memory in (open_memory(database_url=""), open_memory(database_url=new_database())):
        memory.checkpoint("Animals.", memories=texts)
        memory.forget(entries=memory.learn("red fox cub")["entry_id"])
        with context_of(memory).read() as work:
            scores.append(dict(work.tx.keywords.search(["red", "fox"], EntryFilter(), 5)))
    assert len(scores[0]) == 3
    assert scores[1] == pytest.approx(scores[0])


def test_the_longest_entry_of_distinct_words_is_found_by_its_last(on_postgres, memory):
    text = "".join(chr(0x4E00 + (n * n + n // 7) % 20_000) for n in range(99_990)) + " zeppelin"
    entry_id = memory.learn(text)["entry_id"]
    assert memory.recall("zeppelin")["results"][0]["entry_id"] == entry_id


def test_a_running_server_follows_a_database_that_was_put_back(
    on_postgres, real_models, open_memory, tmp_path
):
    """The restored database gives the same keys again, to other texts."""
    memory, dump = open_memory(), tmp_path / "dump"
    memory.learn("Invoices are due in thirty days.")
    subprocess.run([PROGRAMS / "pg_dump", "-Fc", "--file", dump, on_postgres], check=True)
    memory.learn("The firmware is built with clang.")
    assert "firmware" in memory.recall("firmware")["results"][0]["content"]

    subprocess.run([PROGRAMS / "pg_restore", "--clean", "--dbname", on_postgres, dump], check=True)
    open_memory().learn("Staff get their salaries on Friday.")
    for question in ("salaries", "employee pay"):
        assert "salaries" in memory.recall(question)["results"][0]["content"]


def test_servers_share_the_database_and_recover_from_its_crash(
    cluster, cli, new_key, serve_http, monkeypatch
):
    with Cluster() as own:
        monkeypatch.setenv("CARRYOVER_DATABASE_URL", own.url("postgres"))
        monkeypatch.setenv("CARRYOVER_LOCK_WAIT_MS", "3000")
        key = new_key("ci")
        first, second = serve_http(), serve_http()
        first.client(key).call("learn", content="Saved before the crash.", scope="global")
        first.process.kill()
        own.crash()
        assert second.send(method="GET", path="/healthz").status == 503
        own.start()
        statuses = (second.send(method="GET", path="/healthz").status for _ in range(10))
        assert 200 in statuses
        assert second.client(key).call("recall", query="crash")["results"]
        cli("key", "revoke", "ci")
        assert second.client(key).request("tools/list").status == 401


def test_a_bad_url_is_explained_without_its_password(open_memory):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"postgresql://app:hunter2@127.0.0.1:{closed.getsockname()[1]}/memory"
        with pytest.raises(StoreError, match="can't be reached") as unreachable:
            open_memory(database_url=url).wake()
    with pytest.raises(InvalidInput, match="malformed") as malformed:
        open_memory(database_url="postgresql://app:hunter2%zz@127.0.0.1/memory")
    with pytest.raises(InvalidInput, match="postgresql://") as foreign:
        open_memory(database_url="mysql://app:hunter2@127.0.0.1/memory")
    assert "hunter2" not in json.dumps([str(e.value) for e in (unreachable, malformed, foreign)])


def test_a_call_that_waits_through_a_long_outage_is_served(cluster, open_memory, caplog):
    with Cluster() as own, ThreadPoolExecutor() as pool:
        memory = open_memory(database_url=own.url("postgres"), lock_wait_ms=90_000)
        memory.learn("Saved before the crash.")
        own.crash()
        waiting = pool.submit(memory.recall, "crash")
        # One for the connection that was lost, and one for the one that the call asked for.
        while caplog.text.count("reconnection attempt") < 2 and not waiting.done():
            time.sleep(0.1)
        own.start()
        assert waiting.result()["results"]


def test_what_one_server_changes_the_other_reads_at_once(on_postgres, open_memory):
    """A server remembers answers, and keys belong to no one workspace."""
    one, other = open_memory(), open_memory()
    for number in range(1, 4):
        other.learn(f"Statement {number} holds.", dedup=False)
        assert one.inspect("status")["entries"] == number
        assert len(one.keys.all()) == number - 1
        other.for_caller(workspace="elsewhere").keys.create(f"key {number}")
        assert len(one.keys.all()) == number
