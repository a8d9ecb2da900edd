"""One random byte of a store is changed, and `doctor --fix` must save it or say what it lost."""

import json
import random
import shutil
from collections import Counter
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from carryover import Memory
from tests.faults.ledger import check_integrity, require, rows

_WORDS = [
    "cache",
    "queue",
    "deploy",
    "invoice",
    "retry",
    "token",
    "schema",
    "backup",
    "worker",
    "index",
    "client",
    "report",
]
_ENTRIES = (
    "SELECT e.id, t.content, v.details FROM entries e"
    " JOIN versions v ON v.key = e.version JOIN texts t ON t.key = e.text"
)
_OTHER_RECORDS = ("topics", "projects", "sessions", "tombstones", "log")


def trials(count, seed, entries):
    """Every other trial has a backup, which lacks the last tenth of the entries."""
    draw, tally, shares = random.Random(seed), Counter(), []
    with TemporaryDirectory() as scratch:
        sound, home = Path(scratch, "sound"), Path(scratch, "home")
        _fill(sound, draw, entries)
        for trial in range(count):
            shutil.rmtree(home, ignore_errors=True)
            skipped = shutil.ignore_patterns(*([] if trial % 2 else ["backups"]))
            shutil.copytree(sound, home, ignore=skipped)
            data = bytearray((home / "memory.db").read_bytes())
            place = draw.randrange(len(data))
            data[place] ^= draw.randrange(1, 256)
            (home / "memory.db").write_bytes(data)
            try:
                outcome, share = _repair(sound, home)
            except Exception as error:
                error.add_note(f"In trial {trial}, with byte {place} damaged.")
                raise
            tally[f"{outcome} {'with' if trial % 2 else 'without'} a backup"] += 1
            shares.append(share)
    require(median(shares) >= 0.99, f"the median trial kept {median(shares):.2%}")
    print(f"Entries kept whole: {median(shares):.2%} in the median, {min(shares):.2%} at least.")
    return tally


def _fill(home, draw, count):
    def add(memory, numbers):
        texts = (f"Note {n}: the {' '.join(draw.choices(_WORDS, k=12))}." for n in numbers)
        lines = (json.dumps({"content": text, "topic": draw.choice(_WORDS)}) for text in texts)
        (path := home.with_name("notes.jsonl")).write_text("\n".join(lines))
        memory.import_file(path)

    with Memory(home, folder=home.parent) as memory:
        add(memory, range(count * 9 // 10))
        secret = memory.learn("The zorbflux is to be forgotten.")["entry_id"]
        memory.admin.backup(elsewhere := home.with_name("copy.db"))
        add(memory, range(count * 9 // 10, count))
        memory.forget([secret])
    # As if `forget` had been unable to reach it.
    (home / "backups").mkdir(exist_ok=True)
    elsewhere.rename(home / "backups" / "copy.db")


def _repair(sound, home):
    path = home / "memory.db"
    with Memory(home, folder=home.parent) as memory:
        report = "\n".join(memory.admin.repair())
    check_integrity(path, log_may_have_gaps=True)
    before, after = (set(rows(store / "memory.db", _ENTRIES)) for store in (sound, home))
    require("zorbflux" not in str(after), "a forgotten entry came back")
    require({row[1] for row in after} <= {row[1] for row in before}, "a text was altered")
    harmed = sorted(row[0][:12] for row in before - after)
    named = [entry for entry in harmed if entry in report]
    require(named == harmed or len(named) >= 20, f"a loss was not reported: {harmed}\n{report}")
    lacks_others = any(
        set(rows(sound / "memory.db", query)) - set(rows(path, query))
        for query in (f"SELECT checksum FROM {table}" for table in _OTHER_RECORDS)
    )
    require(not lacks_others or "may be lost" in report, f"a loss was not reported:\n{report}")
    with Memory(home, folder=home.parent) as memory:
        failures = [finding for finding in memory.admin.examine() if finding.level == "failure"]
        require(not failures, f"it is still broken: {failures}")
        memory.learn("The quokka arrived afterwards.")
        require(memory.recall("quokka")["results"], "it doesn't work")
    if harmed or lacks_others:
        outcome = "losses reported"
    else:
        outcome = "repaired in full" if report else "harmless"
    return outcome, 1 - len(harmed) / len(before)
