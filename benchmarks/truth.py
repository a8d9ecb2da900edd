"""Sameness on labelled pairs, and what checking sources and branches adds to a recall.

python -m benchmarks.truth
"""

import json
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpora import DATA, coding
from benchmarks.timing import in_turns
from carryover import Memory

PAIR_SETS = ("coding.json", "pairs.json", "pairs_more.json")
Pair = tuple[str, str, bool]

_FILES = 500
_ASKED = 41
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


def measure_sameness(name: str, models: str) -> dict[str, int]:
    with TemporaryDirectory() as home, Memory(home, project="pairs", models=models) as memory:
        for row in coding().rows:
            memory.learn(row["content"], kind=row["kind"])
        return count_pairs(memory, read_pairs(name))


def measure_checks() -> dict[str, dict[str, float]]:
    """`best` recalls over the same entries, with nothing to check and with much."""
    with TemporaryDirectory() as scratch, ExitStack() as opened:
        calls = {}
        for case in ("nothing cited", "all cited, intact", "changed and branched"):
            folder = Path(scratch, str(len(calls)), "project")
            memory = opened.enter_context(Memory(folder.parent / "home", folder=folder))
            _fill(memory, folder, cited=len(calls) > 0, troubled=len(calls) > 1)
            calls[case] = memory.recall
        return in_turns(calls, [question.text for question in coding().questions[:_ASKED]])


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
            path.write_text(path.read_text().replace("= 205", "= 0"))


def _commit(folder: Path) -> None:
    _git(folder, "add", ".")
    _git(folder, "-c", "user.name=Bench", "-c", "user.email=b@example.com", "commit", "-m", "Work")


def _git(folder: Path, *arguments: str) -> None:
    subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


def main() -> None:
    for name in PAIR_SETS:
        for models in ("default", "off"):
            print(f"{name}, models {models}: {measure_sameness(name, models)}")
    for case, times in measure_checks().items():
        print(f"{case}: median {times['median']:.1f} ms, p95 {times['p95']:.1f} ms")


if __name__ == "__main__":
    main()
