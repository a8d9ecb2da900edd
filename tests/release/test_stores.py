"""What each release wrote must open, whole, in this one."""

import io
import json
import shutil

import pytest

from tests.release.old_stores import PROJECT, RELEASES, install, unpack
from tests.support.git import git
from tests.support.http_server import HttpServer
from tests.support.spaces import Device, new_remote

SHARED = {
    "Staging deploys from the main branch.",
    "Rollbacks take five minutes.",
    "Releases go out on Tuesday.",
    "Releases go out on Thursday.",
}
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


@pytest.fixture
def old_store(release, home):
    install(release, home)


def holds(new, old):
    """A later release may add fields."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(holds(new.get(name), old[name]) for name in old)
    return new == old


def assert_whole(memory, release, but=None):
    memory.export(exported := io.StringIO())
    now = [json.loads(line) for line in exported.getvalue().splitlines()]
    for line in (release / "export.jsonl").read_text("utf-8").splitlines()[1:-1]:
        old = json.loads(line)
        assert but in old or any(holds(record, old) for record in now), line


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
    assert all(
        row["conflicts_with"] for row in memory.recall("releases go out", limit=2)["results"]
    )

    entries = memory.inspect("status")["entries"]
    memory.checkpoint("Chose integers.", memories=["Invoices have no gaps."], run_id="first")
    (tmp_path / "again.jsonl").write_text('{"content": "The wombat is the code name."}')
    memory.import_file(tmp_path / "again.jsonl")
    assert memory.inspect("status")["entries"] == entries
    assert memory.learn("The pool holds ten connections.")["action"] == "duplicate"
    assert "Money" not in str(memory.consolidate("begin")["atoms"])


def test_its_last_run_can_be_undone(old_store, open_memory):
    memory = open_memory(project=PROJECT)
    assert "Money" in memory.wake()
    assert memory.consolidate("undo")["reverted"]
    assert memory.consolidate("begin")["scenes"] == []


@pytest.mark.sqlite
def test_its_backup_restores_whole(release, memory, tmp_path):
    memory.admin.restore(unpack(release, tmp_path / "backup.db"))
    # A restore begins a new log, so consolidation's place in the old one no longer counts.
    assert_whole(memory, release, but="consolidated")
    assert "main branch" in found(memory, "deploying")[0]
    assert {finding.level for finding in memory.admin.examine() if finding.subject == "Store"} == {
        "ok"
    }


def test_its_key_still_opens_the_server(release, old_store):
    with HttpServer() as server:
        client = server.client((release / "key.txt").read_text().strip())
        assert client.call("recall", query="integers", project=PROJECT)["results"]


def test_its_export_imports_whole(release, memory):
    memory.import_file(release / "export.jsonl")
    assert_whole(memory, release)


def test_it_uses_every_kind_of_record_and_operation(release):
    lines = (release / "export.jsonl").read_text("utf-8").splitlines()[1:-1]
    assert {name for line in lines for name in json.loads(line)} >= {
        "project", "folder", "topic", "session", "version", "link", "consolidated", "tombstone",
    }  # fmt: skip
    assert operations(release / "team") >= {"entry", "forget", "remove"}
    assert operations(release / "personal") >= {"entry", "forget", "remove", "topic", "link"}


def test_its_store_still_belongs_to_its_spaces(release, old_store, memory):
    spaces = {row["space"]: row for row in memory.spaces.all()}
    assert (spaces["web"]["shared"], spaces["me"]["personal"]) == (["deploy"], True)


def test_its_team_space_can_be_joined(release, tmp_path):
    newcomer = joined(release / "team", tmp_path)
    with newcomer.memory:
        assert newcomer.texts() == SHARED
        assert_conflict_and_forgetting(newcomer)


def test_its_personal_space_can_be_joined(release, tmp_path):
    laptop = joined(release / "personal", tmp_path, personal=True)
    with laptop.memory as memory:
        assert laptop.texts() >= SHARED | {"Keep replies short.", "Chose integers."}
        assert laptop.texts().isdisjoint({"Deploys need a ticket.", "The okapi is confidential."})
        assert_conflict_and_forgetting(laptop)
        billing = memory.inspect("topic", topic="billing")
        assert (billing["summary"], billing["tags"]) == ("Invoices and totals.", ["money"])
        links = {
            (link["source"], link["target"]): link for link in memory.inspect("graph")["links"]
        }
        assert links["database", "billing"]["note"] == "Totals."
        assert {("deploy", "webhooks"), ("webhooks", "deploy")}.isdisjoint(links)
        assert "Never deploy on a Friday." in memory.wake()


def operations(space):
    files = space.glob("ops/*/*.jsonl")
    return {json.loads(line)["op"] for file in files for line in file.read_bytes().splitlines()}


def joined(space, tmp_path, **options):
    remote, work = new_remote(tmp_path / "remote.git"), tmp_path / "work"
    git(tmp_path, "clone", remote, work)
    shutil.copytree(space, work, dirs_exist_ok=True)
    git(work, "add", "--all")
    git(work, "commit", "-m", "A space")
    git(work, "push", "origin", "HEAD")
    device = Device(tmp_path / "newcomer", "Newcomer")
    assert "damaged" not in device.join(remote, **options)
    return device


def assert_conflict_and_forgetting(device):
    one, other = (e for e in device.entries().values() if e.content.startswith("Releases go out"))
    assert other.id in one.conflicts_with or one.id in other.conflicts_with
    assert "quokka" not in str(device.entries())
