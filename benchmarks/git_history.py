"""Importing a repository's history: its memory, and what it costs the recall of memories.

python -m benchmarks.git_history [size|beside]
"""

import json
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks import corpora, quality
from benchmarks.ours import environment
from benchmarks.part import Figures, Inputs, table

_LARGE, _BESIDE = 50_000, 5_000
_WAYS = ("default", "keywords")
_SUBJECTS = (
    "Fix {0} when {1} is empty", "Move {0} out of {1}", "Rename {0} to {1}",
    "Check {0} before {1}", "Simplify {0} and {1}", "Stop {0} from blocking {1}",
)  # fmt: skip
_REASONS = (
    "The {0} broke after the last change to {2}, because {3} was read too early.",
    "Keeping {2} beside {1} made {3} hard to test, so they are now apart.",
    "Without this, {2} is retried for ever whenever {3} fails.",
    "Reviewers kept confusing {0} with {3}, which caused two bugs in {2}.",
)


def repository(folder: Path, commits: int) -> Path:
    """Every commit gives a reason, in words from one entry of the coding set, so all compete."""
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    stream = "".join(_commits(commits)).encode()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=stream, check=True)
    return folder


def _commits(count: int) -> Iterator[str]:
    chance, rows = random.Random(0), corpora.coding().rows
    for number in range(count):
        row = chance.choice(rows)
        words = chance.choices(re.findall(r"[A-Za-z]{5,}", row["content"]) or ["code"], k=4)
        message = f"{chance.choice(_SUBJECTS)}\n\n{chance.choice(_REASONS)}\n".format(*words)
        path, at = f"src/{number % 40}/{number % 1000}.py", 1_600_000_000 + number * 600
        yield (
            f"commit refs/heads/main\ncommitter Dev <dev@example.com> {at} +0000\n"
            f"data {len(message)}\n{message}M 644 inline {path}\ndata 10\n{at}\n"
        )


def measure_size() -> Figures:
    """The peak of the command and its git processes together, sampled 20 times a second."""
    with TemporaryDirectory() as scratch:
        folder = repository(Path(scratch, "repository"), _LARGE)
        command = [sys.executable, "-m", "carryover", "import", folder, "--format", "git", "--json"]
        peak = 0
        variables = environment(Path(scratch), "off")
        with psutil.Popen(command, env=variables, stdout=subprocess.PIPE) as process:
            while process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    family = (process, *process.children(recursive=True))
                    peak = max(peak, sum(each.memory_info().rss for each in family))
                time.sleep(0.05)
            commits = json.load(process.stdout)["created"]
        return {"commits": commits, "peak_mb": peak / 2**20}


def measure_beside() -> Figures:
    """The coding set's hit rates in one store, before and after the history is imported."""
    corpus, figures = corpora.coding(), {}
    for way in _WAYS:
        with quality.stored(corpus, quality.WAYS[way]) as store, TemporaryDirectory() as scratch:
            alone = _hit_rates(store)
            [project] = store.memory.projects.all()["projects"]
            history = repository(Path(scratch), _BESIDE)
            store.memory.import_file(history, "git", project=project["project_id"])
            figures[way] = {"alone": alone, "beside": _hit_rates(store)}
    return figures


def _hit_rates(store: quality.Store) -> dict[str, float]:
    """A commit counts as a wrong row."""
    questions = store.corpus.questions
    ranked = [quality.ranked_ids(store.ask(question.text)) for question in questions]
    hits = {
        f"at{k}": sum(
            bool(q.answers & set(ids[:k])) for q, ids in zip(questions, ranked, strict=True)
        )
        for k in (1, 5)
    }
    return {name: count / len(questions) for name, count in hits.items()}


def measure(given: Inputs) -> Figures:
    return {"size": measure_size(), "beside": measure_beside()}


def tables(figures: Figures) -> dict[str, str]:
    size = figures["size"]
    row = [f"{size['commits']:,}", f"{size['peak_mb']:.0f}"]
    rates = [
        [way, *(f"{found[when][k]:.3f}" for k in ("at1", "at5") for when in ("alone", "beside"))]
        for way, found in figures["beside"].items()
    ]
    header = ["Search", "Hit@1", f"Beside {_BESIDE:,} commits", "Hit@5", "Beside them"]
    return {
        "size": table(["Commits imported", "Peak MB"], [row]),
        "beside": table(header, rates),
    }


if __name__ == "__main__":
    parts = {"size": measure_size, "beside": measure_beside}
    print(json.dumps({name: parts[name]() for name in sys.argv[1:] or parts}, indent=1))
