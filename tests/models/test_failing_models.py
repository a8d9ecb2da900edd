"""A model that is missing, half fetched or failing costs search by meaning, and no more."""

import sqlite3
import subprocess
import sys
import threading

import pytest

from carryover import StoreError

NOTE = "The cat sleeps on the zeppelin."


@pytest.fixture
def from_the_hub(settings, hub, monkeypatch):
    for name, value in settings("acme/tiny").items():
        monkeypatch.setenv(f"CARRYOVER_{name.upper()}", value)
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)


def found(memory):
    reply = memory.recall("zeppelin")
    return [row["content"] for row in reply["results"]], reply.get("mode")


def test_with_no_download_or_half_of_one_search_is_by_keyword_until_it_completes(
    from_the_hub, hub, tiny_model, open_memory, cli
):
    assert "Can't get the model" in cli("doctor", "--fix", check=False).stdout
    open_memory().learn(NOTE)
    assert found(open_memory()) == ([NOTE], "keyword")

    hub.folder, hub.halfway = tiny_model(), threading.Barrier(2, timeout=120)
    command = [sys.executable, "-m", "carryover", "doctor", "--fix"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as fetching:
        hub.halfway.wait()
        fetching.kill()
    hub.halfway = None
    assert found(open_memory()) == ([NOTE], "keyword")

    assert "Embedded 1" in cli("doctor", "--fix", check=False).stdout
    assert found(open_memory()) == ([NOTE], None)


def test_a_download_says_nothing_of_the_user_and_outlasts_a_rate_limit(
    from_the_hub, hub, tiny_model, open_memory, monkeypatch
):
    monkeypatch.setenv("HF_TOKEN", "hf_private")
    monkeypatch.setenv("CLAUDECODE", "1")
    hub.folder, hub.too_many_at = tiny_model(), (1, 3)
    assert "Fetched the models." in open_memory().admin.repair()
    assert all("/acme/tiny/" in path for path, _ in hub.requests)
    assert "hf_private" not in str(hub.requests)
    assert "claude" not in str(hub.requests).lower()


def test_a_save_outlives_a_model_that_fails_and_its_vector_waits(
    open_memory, settings, tiny_model, monkeypatch
):
    def fail(*_, **__):
        raise RuntimeError("The runtime failed.")

    chosen = settings(tiny_model())
    before = open_memory(**chosen)
    before.learn("The dog barks.")
    with monkeypatch.context() as patched:
        patched.setattr("onnxruntime.InferenceSession.run", fail)
        assert before.learn(NOTE)["action"] == "created"
        assert found(before) == ([NOTE], "keyword")
        assert open_memory(**chosen).inspect("status")["vectors_waiting"] == 1
    restarted = open_memory(**chosen)
    assert NOTE in found(restarted)[0]
    assert "vectors_waiting" not in restarted.inspect("status")


@pytest.mark.sqlite
def test_a_disk_too_full_for_later_vectors_fails_neither_the_save_nor_a_search(
    open_memory, settings, tiny_model, monkeypatch
):
    def no_room(*_):
        raise StoreError("The disk is full.")

    monkeypatch.setattr("carryover.store.sqlite.vectors.SqliteVectors.add", no_room)
    memory = open_memory(**settings(tiny_model()))
    assert memory.checkpoint("Wrote it down.", memories=[{"content": NOTE}])["saved"] == 1
    assert found(memory)[0] == [NOTE]
    assert memory.inspect("status")["vectors_waiting"] == 2


@pytest.mark.sqlite
def test_search_by_meaning_needs_no_sqlite_extension(real_models, open_memory, monkeypatch):
    class Plain(sqlite3.Connection):
        enable_load_extension = load_extension = None

    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, factory=Plain, **k))
    memory = open_memory()
    memory.learn("Staff get their salaries on Friday.")
    assert memory.recall("employee pay", effort="fast")["results"]


def test_without_the_runtime_it_works_by_keyword_and_says_so_where_it_is_asked(
    real_models, open_memory, monkeypatch
):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    memory = open_memory()
    memory.learn(NOTE)

    assert found(memory)[0] == [NOTE]
    assert "onnxruntime" not in str(memory.recall("zeppelin"))
    assert "onnxruntime" in memory.inspect("status")["model_problem"]
    findings = {finding.subject: finding for finding in memory.admin.examine()}
    assert findings["Models"].level == "warning"
    assert "by keyword" in findings["Models"].message
    assert "Vectors" not in findings
