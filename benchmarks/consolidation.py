"""A run's `begin` and `commit` with a large backlog of atoms waiting, on keywords alone.

python -m benchmarks.consolidation [ATOMS]
"""

import json
import sys
import time
from itertools import cycle
from tempfile import TemporaryDirectory

from benchmarks.corpora import coding
from carryover import Memory
from carryover.domain.limits import REPLY_CHARS
from carryover.memory import context_of
from carryover.operations.saving import new_entry


def fill(memory: Memory, numbers: range) -> None:
    """Straight into the store: comparing each atom with the others would only take time."""
    with context_of(memory).write() as work:
        for number, row in zip(numbers, cycle(coding().rows)):
            work.tx.versions.create(new_entry(work, f"{row['content']} (note {number})", "fact"))


def measure(memory: Memory) -> dict[str, float]:
    started = time.process_time()
    begun = memory.consolidate("begin")
    read = time.process_time()
    facts = "\n".join(f"- {atom['content']}" for atom in begun["atoms"]["project"])
    scene = {"name": "Backlog", "summary": "One bullet for each atom", "body": facts}
    committed = memory.consolidate("commit", lease=begun["lease"], scenes=[scene])
    return {
        "reply_chars": len(json.dumps(begun)),
        "in_window": begun["status"]["in_window"],
        "remaining": begun["status"]["remaining"],
        "remaining_after_commit": committed["remaining"],
        "begin_cpu_seconds": round(read - started, 2),
        "commit_cpu_seconds": round(time.process_time() - read, 2),
    }


def main() -> None:
    atoms = int(sys.argv[1]) if sys.argv[1:] else 100_000
    with TemporaryDirectory() as home, Memory(home, project="backlog", models="off") as memory:
        fill(memory, range(atoms))
        figures = measure(memory)
    print(f"{atoms:,} atoms waiting: {figures}")
    if figures["reply_chars"] > REPLY_CHARS or figures["in_window"] + figures["remaining"] != atoms:
        sys.exit("begin went over the reply limit, or miscounted what remains.")


if __name__ == "__main__":
    main()
