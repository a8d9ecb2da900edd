"""What each release wrote must open, whole, in this one."""

import io
import json
import lzma
import shutil
from pathlib import Path

import pytest

from tests.support.git import git
from tests.support.http_server import HttpServer
from tests.support.spaces import Device, new_remote

STORES = sorted(Path(__file__).with_name("stores").iterdir())
PROJECT = "git.example/acme/shop"
pytestmark = pytest.mark.parametrize("release", STORES, ids=lambda folder: folder.name)


@pytest.fixture
def old_store(release, home):
    home.mkdir()
    (home / "memory.db").write_bytes(lzma.decompress((release / "memory.db.xz").read_bytes()))


def holds(new, old):
    """A later release may add fields."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(holds(new.get(name), old[name]) for name in old)
    return new == old


def assert_whole(memory, release):
    memory.export(exported := io.StringIO())
    now = [json.loads(line) for line in exported.getvalue().splitlines()]
    for line in (release / "export.jsonl").read_text("utf-8").splitlines()[1:-1]:
        assert any(holds(record, json.loads(line)) for record in now), line


def found(memory, query, **options):
    reply = memory.recall(query, project=PROJECT, **options)
    rows = sorted([*reply["results"], *reply.get("possibly_stale", [])], key=lambda r: r["rank"])
    return [row.get("content") or row["last_known"] for row in rows]


def test_its_store_opens_whole_and_works(release, old_store, real_models, open_memory, tmp_path):
    memory = open_memory(project=PROJECT)
    assert_whole(memory, release)
    assert "pool holds ten" in found(memory, "how many database sockets")[0]
    assert found(memory, "缓存")[0] == "周五之前升级缓存集群"
    assert "release branch" in found(memory, "staging", as_of="2026-02-01")[0]
    assert "okapi" not in str(found(memory, "okapi", scope="all"))
    assert "Never deploy on a Friday." in memory.wake()

    entries = memory.inspect("status")["entries"]
    memory.checkpoint("Chose integers.", memories=["Invoices have no gaps."], run_id="first")
    (tmp_path / "again.jsonl").write_text('{"content": "The wombat is the code name."}')
    memory.import_file(tmp_path / "again.jsonl")
    assert memory.inspect("status")["entries"] == entries
    assert memory.learn("The pool holds ten connections.")["action"] == "duplicate"
    assert "Money" not in str(memory.consolidate("begin")["atoms"])


def test_its_key_still_opens_the_server(release, old_store):
    with HttpServer() as server:
        client = server.client((release / "key.txt").read_text().strip())
        assert client.call("recall", query="integers", project=PROJECT)["results"]


def test_its_export_imports_whole(release, memory):
    memory.import_file(release / "export.jsonl")
    assert_whole(memory, release)


def test_its_space_can_be_joined(release, tmp_path):
    remote, work = new_remote(tmp_path / "remote.git"), tmp_path / "work"
    git(tmp_path, "clone", remote, work)
    shutil.copytree(release / "space", work, dirs_exist_ok=True)
    git(work, "add", "--all")
    git(work, "commit", "-m", "A space")
    git(work, "push", "origin", "HEAD")
    newcomer = Device(tmp_path / "newcomer", "Newcomer")
    with newcomer.memory:
        newcomer.join(remote)
        assert "damaged" not in newcomer.sync()
        shared = {"Staging deploys from the main branch.", "Rollbacks take five minutes."}
        assert newcomer.texts() == shared
