"""`make release`: records what this version promises, for the tests to hold later ones to.

That is its public surface, and a store, an export and a space in which every feature was used.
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
from carryover.operations.keys import create_key
from carryover.operations.projects import set_mode
from tests.conftest import MODEL_CACHE
from tests.release import surface
from tests.support.git import git
from tests.support.hooks import run_hook
from tests.support.spaces import Device, new_remote
from tests.support.transcripts import ClaudeTranscript

STORES = surface.RELEASED.parent / "stores"


def main() -> None:
    released, current = set(surface.RELEASED.read_text("utf-8").splitlines()), surface.surface()
    if broken := surface.breaks(released, current):
        raise SystemExit("\n".join(["These would break programs:", *broken]))
    surface.RELEASED.write_text("\n".join(sorted(current)) + "\n", encoding="utf-8")
    target = STORES / __version__
    if target.exists():
        raise SystemExit(f"{__version__} has its store already. Raise the version first.")
    # The maintainer's own settings must not take part.
    for name in [name for name in os.environ if name.startswith("CARRYOVER_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as scratch:
        _record(Path(scratch), target)


def _record(scratch: Path, target: Path) -> None:
    remote = new_remote(scratch / "remote.git")
    own = Device(scratch / "own", "Author", model_cache=MODEL_CACHE)
    teammate = Device(scratch / "teammate", "Teammate", models="off")
    _use_the_verbs(own)
    _capture_and_import(own, scratch)
    _consolidate(own)
    own.create(remote)
    own.share()
    teammate.join(remote)
    teammate.learn("Rollbacks take five minutes.")
    teammate.sync()
    own.sync()
    own.context.catch_up(limit=None)
    key = create_key(own.context, "reader", None, True)

    target.mkdir(parents=True)
    own.memory.export(target / "export.jsonl")
    (target / "key.txt").write_text(key + "\n")
    with closing(sqlite3.connect(own.home / "memory.db")) as database:
        database.execute("VACUUM INTO ?", (str(scratch / "copy.db"),))
    (target / "memory.db.xz").write_bytes(lzma.compress((scratch / "copy.db").read_bytes()))
    git(scratch, "clone", remote, "space")
    shutil.copytree(scratch / "space", target / "space", ignore=shutil.ignore_patterns(".git"))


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
    memory.forget(own.learn("The wombat is the code name."))
    memory.checkpoint("Chose integers.", memories=["Invoices have no gaps."], run_id="first")
    memory.learn("The okapi is confidential.", project="secret")
    set_mode(own.context, "secret", "isolated")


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


if __name__ == "__main__":
    main()
