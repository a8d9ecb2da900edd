"""`make release`: records what this version writes, which the tests hold later ones to opening.

That is a store, an export and spaces in which every feature was used, and the manual's examples
and names.
"""

import json
import lzma
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from carryover import __version__
from scripts.released_manual import record_manual
from tests.conftest import MODEL_CACHE
from tests.support.git import git
from tests.support.hooks import run_hook
from tests.support.spaces import Device, new_remote
from tests.support.transcripts import ClaudeTranscript

STORES = Path(__file__).parent.parent / "tests" / "release" / "stores"


def main() -> None:
    # The maintainer's own settings must not take part.
    for name in [name for name in os.environ if name.startswith("CARRYOVER_")]:
        del os.environ[name]
    target = STORES / __version__
    if target.exists():
        raise SystemExit(f"{__version__} has its store already. Raise the version first.")
    with tempfile.TemporaryDirectory() as scratch:
        _record_store(Path(scratch), target)
    record_manual(STORES.with_name("manual"))


def _record_store(scratch: Path, target: Path) -> None:
    remotes = {name: new_remote(scratch / f"{name}.git") for name in ("team", "personal")}
    own = Device(scratch / "own", "Author", model_cache=MODEL_CACHE)
    _use_the_verbs(own)
    _capture_and_import(own, scratch)
    _consolidate(own)
    own.create(remotes["personal"], "me", personal=True)
    _work_in_a_team(own, Device(scratch / "teammate", "Teammate", models="off"), remotes["team"])
    _take_things_back(own, scratch)
    own.memory.admin.embed_waiting()
    key = own.memory.keys.create("reader", read_only=True)

    target.mkdir(parents=True)
    own.memory.export(target / "export.jsonl")
    (target / "key.txt").write_text(key + "\n")
    with closing(sqlite3.connect(own.home / "memory.db")) as database:
        database.execute("VACUUM INTO ?", (str(scratch / "copy.db"),))
    (target / "memory.db.xz").write_bytes(lzma.compress((scratch / "copy.db").read_bytes()))
    for name, remote in remotes.items():
        git(scratch, "clone", remote, name)
        shutil.copytree(scratch / name, target / name, ignore=shutil.ignore_patterns(".git"))


def _use_the_verbs(own: Device) -> None:
    memory = own.memory
    (own.folder / "db.py").write_text("POOL = 10\n")
    first = own.learn("Staging deploys from the release branch.", at="2026-01-05")
    own.learn("Staging deploys from the main branch.", supersedes=[first])
    pool = own.learn("The pool holds connections.", "database", sources=["db.py#L1"])
    own.edit(pool, "The pool holds ten connections.", note="With the number.")
    memory.revise("pin", entries=pool)
    memory.revise("verify", entries=pool)
    own.learn("Retry webhooks on HTTP 429.", "webhooks")
    own.learn("Never retry webhooks on HTTP 429.", "webhooks")
    own.learn("Models are in one folder.", "database", kind="map")
    own.learn("Keep replies short.", "style", kind="preference")
    own.learn("周五之前升级缓存集群", "cache", kind="goal", due="2027-01-01")
    memory.revise("done", entries=own.learn("Drop the old API.", "api", kind="debt"))
    memory.revise("retract", entries=own.learn("The API is public.", "api"))
    details = {"title": "Cents", "rationale": "Floats round.", "tags": ["money"], "by": "Author"}
    details |= {"entities": ["ledger"], "domain": "finance", "channel": "chat", "importance": 5}
    details |= {"external_id": "n1", "metadata": {"a": [1]}, "related": [pool], "confidence": 4}
    details |= {"shelf_life": "permanent", "temporal": "historical", "kind": "decision"}
    own.learn("Money is stored as integers.", "billing", **details)
    memory.link("database", "billing", type="dependency", note="Totals.")
    memory.revise("edit", topic="billing", content="Invoices and totals.", tags=["money"])
    memory.forget(own.learn("The wombat is the code name."))
    memory.checkpoint("Chose integers.", memories=["Invoices have no gaps."], run_id="first")
    memory.learn("The okapi is confidential.", project="secret")
    memory.projects.set_mode("isolated", "secret")
    (private := own.folder.with_name("private")).mkdir()
    memory.projects.set_mode("off", str(private))


def _capture_and_import(own: Device, scratch: Path) -> None:
    transcript = ClaudeTranscript(scratch, own.folder)
    transcript.user("Always use pnpm in this project.").answer("I will use pnpm.")
    run_hook(transcript.payload().encode(), "--home", own.home)
    (scratch / "notes.jsonl").write_text(json.dumps({"content": "Backups run nightly."}))
    own.memory.import_file(scratch / "notes.jsonl")


def _consolidate(own: Device) -> None:
    body = "## Key Facts\n- The database pool holds ten connections."
    own.memory.consolidate(
        "commit",
        lease=own.memory.consolidate("begin")["lease"],
        scenes=[{"name": "Operations", "summary": "How it runs", "heat": 4, "body": body}],
        persona="## Working Style\n- Likes short replies.",
        doctrine="## Rules\n- Never deploy on a Friday.",
    )


def _work_in_a_team(own: Device, teammate: Device, remote: Path) -> None:
    """It ends in a conflict: both reword one version."""
    disputed = own.learn("Releases go out on Monday.")
    own.create(remote)
    own.share()
    teammate.join(remote)
    teammate.learn("Rollbacks take five minutes.")
    teammate.edit(disputed, "Releases go out on Tuesday.")
    own.edit(disputed, "Releases go out on Thursday.")
    for device in (teammate, own, teammate):
        device.sync()


def _take_things_back(own: Device, scratch: Path) -> None:
    """Each is sent first, so that the spaces have to be told that it has gone."""
    note = {"content": "Deploys need a ticket.", "topic": "deploy"}
    (scratch / "undone.jsonl").write_text(json.dumps(note))
    run = own.memory.import_file(scratch / "undone.jsonl")["run"]
    secret = own.learn("The quokka guards the deploy keys.")
    own.memory.link("deploy", "webhooks")
    own.sync()
    own.memory.undo_import(run)
    own.memory.forget(secret)
    own.memory.link("deploy", "webhooks", remove=True)
    own.sync()


if __name__ == "__main__":
    main()
