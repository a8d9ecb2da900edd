"""Sameness on labelled pairs, and what checking sources and branches adds to a recall."""

import json
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpora import DATA, coding
from benchmarks.part import Figures, Inputs, milliseconds, table
from benchmarks.timing import in_turns
from carryover import Memory

PAIR_SETS = ("coding.json", "pairs.json", "pairs_more.json", "pairs_held_out.json")
Pair = tuple[str, str, bool]

_CASES = ("nothing cited", "all cited, intact", "changed and branched")
_FILES = 500
_ROUNDS = 3
_BRANCHES = ("squashed", "abandoned")


def read_pairs(name: str) -> list[Pair]:
    return [(p["a"], p["b"], p["same"]) for p in json.loads((DATA / name).read_bytes())["pairs"]]


def count_pairs(memory: Memory, pairs: Sequence[Pair]) -> dict[str, int]:
    """Learn each pair in turn, and count what `learn` made of the second statement."""
    counts = dict.fromkeys(("folded", "folded_or_reported", "different_folded"), 0)
    for first, second, same in pairs:
        entry, reply = memory.learn(first)["entry_id"], memory.learn(second)
        folded = reply["entry_id"] == entry
        reported = any(row["entry_id"] == entry for row in reply.get("similar", []))
        counts["folded"] += same and folded
        counts["folded_or_reported"] += same and (folded or reported)
        counts["different_folded"] += folded and not same
    return counts


def measure_sameness(name: str) -> dict[str, int]:
    with TemporaryDirectory() as home, Memory(home, project="pairs", models="default") as memory:
        return count_pairs(memory, read_pairs(name))


def measure_checks() -> dict[str, dict[str, float]]:
    """Recalls over the same entries, with nothing to check and with much."""
    with TemporaryDirectory() as scratch, ExitStack() as opened:
        calls = {}
        for case in _CASES:
            folder = Path(scratch, str(len(calls)), "project")
            memory = opened.enter_context(
                Memory(folder.parent / "home", folder=folder, models="default")
            )
            _fill(memory, folder, cited=len(calls) > 0, troubled=len(calls) > 1)
            calls[case] = memory.recall
        return in_turns(calls, [question.text for question in coding().questions] * _ROUNDS)


def _fill(memory: Memory, folder: Path, *, cited: bool, troubled: bool) -> None:
    """If troubled, a third of the entries come from each side branch, and a tenth cite changes."""
    folder.mkdir(parents=True)
    for number in range(_FILES):
        lines = (f"value_{number}_{line} = {line}\n" for line in range(400))
        (folder / f"{number}.py").write_text("".join(lines))
    _git(folder, "init", "--initial-branch=main")
    _commit(folder)
    rows = list(enumerate(coding().rows))
    for share, branch in enumerate(("main", *_BRANCHES)):
        if troubled and share:
            _git(folder, "switch", "--create", branch, "main")
            (folder / f"{branch}.txt").write_text(branch)
            _commit(folder)
        for number, row in rows[share::3]:
            memory.learn(**row, sources=[f"{number}.py#L200-210"] if cited else [])
    if troubled:
        _git(folder, "switch", "main")
        _git(folder, "merge", "--squash", _BRANCHES[0])
        _commit(folder)
        for number, _ in rows[::10]:
            path = folder / f"{number}.py"
            # A change at the edge of a passage may be a move, which takes longer to rule out.
            line = 205 if number % 20 else 199
            path.write_text(path.read_text().replace(f"= {line}", "= 0"))


def _commit(folder: Path) -> None:
    _git(folder, "add", ".")
    _git(folder, "-c", "user.name=Bench", "-c", "user.email=b@example.com", "commit", "-m", "Work")


def _git(folder: Path, *arguments: str) -> None:
    subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


def measure(given: Inputs) -> Figures:
    return {
        "pairs": {name: measure_sameness(name) for name in PAIR_SETS},
        "checks": measure_checks(),
    }


def tables(figures: Figures) -> dict[str, str]:
    header = ["Set", "Restatements folded", "Folded or reported", "Different ones folded"]
    pairs = [[f"`{name}`", *counts.values()] for name, counts in figures["pairs"].items()]
    plain = figures["checks"][_CASES[0]]["median"]
    checks = [
        [case, milliseconds(times), f"{times['median'] / plain - 1:+.0%}"]
        for case, times in figures["checks"].items()
    ]
    return {
        "pairs": table(header, pairs),
        "checks": table(["Entries", "Recall, ms: median (p95)", "Added"], checks),
    }
