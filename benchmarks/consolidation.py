"""A run's `begin` and `commit` with a large backlog of atoms waiting, on keywords alone."""

import json
import time
from itertools import cycle
from tempfile import TemporaryDirectory

from benchmarks.corpora import coding
from benchmarks.part import Figures, Inputs, table
from carryover import Memory
from carryover.entries.save import new_entry
from carryover.model.limits import REPLY_CHARS
from tests.support.inside import context_of

_ATOMS = 100_000


def fill(memory: Memory, numbers: range) -> None:
    """Straight into the store: comparing each atom with the others would only take time."""
    with context_of(memory).write() as work:
        for number, row in zip(numbers, cycle(coding().rows)):
            work.tx.versions.create(new_entry(work, f"{row['content']} (note {number})", "fact"))


def one_run(memory: Memory) -> dict[str, float]:
    started = time.process_time()
    begun = memory.consolidate("begin")
    read = time.process_time()
    facts = "\n".join(f"- {atom['content']}" for atom in begun["atoms"]["project"])
    scene = {"name": "Backlog", "summary": "One bullet for each atom", "body": facts}
    memory.consolidate("commit", lease=begun["lease"], scenes=[scene])
    return {
        "reply_chars": len(json.dumps(begun)),
        "in_window": begun["status"]["in_window"],
        "remaining": begun["status"]["remaining"],
        "begin_cpu_seconds": round(read - started, 2),
        "commit_cpu_seconds": round(time.process_time() - read, 2),
    }


def measure(given: Inputs) -> Figures:
    with TemporaryDirectory() as home, Memory(home, project="backlog", models="off") as memory:
        fill(memory, range(_ATOMS))
        figures = one_run(memory)
    if (
        figures["reply_chars"] > REPLY_CHARS
        or figures["in_window"] + figures["remaining"] != _ATOMS
    ):
        raise SystemExit("begin went over the reply limit, or miscounted what remains.")
    return figures


def tables(figures: Figures) -> dict[str, str]:
    header = ["Reply, characters", "Atoms in it", "Said to remain", "`begin`, s", "`commit`, s"]
    names = ("reply_chars", "in_window", "remaining", "begin_cpu_seconds", "commit_cpu_seconds")
    return {"table": table(header, [[f"{figures[name]:,}" for name in names]])}
