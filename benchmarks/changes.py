"""Changes of mind: whether the older entry is found, and the newer one comes first.

Nobody rules on any pair. `python -m benchmarks.changes [FILE]` lists the misses of the tuning half,
or of another file of cases.
"""

import json
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.corpora import DATA, coding
from benchmarks.hooks import prompt_hook
from benchmarks.ours import store_home
from benchmarks.part import Figures, Inputs, table
from carryover import Memory

Case = dict[str, Any]

_LABELS = {
    "named": "`may_replace` names the right entry",
    "newer_first": "A question ranks the newer entry above the older",
    "older_alone": "The prompt hook gives the older without the newer",
    "kept": "After an addition, the older is still in the first three rows",
    "folded": "Changes and additions that were folded",
}
_SETS = {"tuning": "Tuning half", "untuned": "Untuned half", "further": "Further set"}


def measure(given: Inputs) -> Figures:
    cases, further = (_read(DATA / name) for name in ("coding_changes.json", "changes_more.json"))
    halves = {
        "tuning": [case for case in cases if case["tuning"]],
        "untuned": [case for case in cases if not case["tuning"]],
        "further": further,
    }
    with TemporaryDirectory() as scratch:
        ids, asked = _fill(Path(scratch, "month ago"))
        outcomes = {name: _run(Path(scratch), ids, some) for name, some in halves.items()}
    counts = {
        name: {what: f"{sum(each.values())}/{len(each)}" for what, each in outcome.items()}
        for name, outcome in outcomes.items()
    }
    return {"asked_of_own": f"{asked}/{len(ids)}", **counts}


def tables(figures: Figures) -> dict[str, str]:
    rows = [[label, *(figures[name][what] for name in _SETS)] for what, label in _LABELS.items()]
    own = f"`may_replace` appears for {figures['asked_of_own']} saves of the set's own entries."
    return {"outcomes": f"{table(['', *_SETS.values()], rows)}\n\n{own}"}


def _read(path: Path) -> list[Case]:
    return json.loads(path.read_bytes())["cases"]


def _open(folder: Path) -> Memory:
    folder.mkdir(exist_ok=True)
    return Memory(store_home(folder), folder=folder, models="default", database_url="")


def _fill(folder: Path) -> tuple[dict[str, str], int]:
    """The coding set, saved a month ago. Gives the entries' ids, and how many saves were asked."""
    with _open(folder) as memory:
        saved = {row["external_id"]: memory.learn(**row, at="30d") for row in coding().rows}
    shutil.move(store_home(folder), folder.with_name("original"))
    ids = {name: reply["entry_id"] for name, reply in saved.items()}
    return ids, sum("may_replace" in reply for reply in saved.values())


def _run(scratch: Path, ids: dict[str, str], cases: Sequence[Case]) -> dict[str, dict[str, bool]]:
    outcomes: dict[str, dict[str, bool]] = {what: {} for what in _LABELS}
    folder = scratch / "month ago"
    for sort in ("change", "addition"):
        shutil.rmtree(store_home(folder), ignore_errors=True)
        shutil.copytree(scratch / "original", store_home(folder))
        with _open(folder) as memory:
            before = [_ranked(memory, case) for case in cases] if sort == "addition" else []
            replies = [memory.learn(case[sort]) for case in cases]
            after = [_ranked(memory, case) for case in cases]
        for case, reply in zip(cases, replies, strict=True):
            outcomes["folded"][case[sort]] = reply["action"] != "created"
        for case, then, now in zip(cases, before, after, strict=False):
            if ids[case["entry"]] in then[:3]:
                outcomes["kept"][case["addition"]] = ids[case["entry"]] in now[:3]
        if sort == "change":
            with prompt_hook(folder) as ask:
                for case, reply, rows in zip(cases, replies, after, strict=True):
                    old, new, name = ids[case["entry"]], reply["entry_id"], case["change"]
                    given = re.findall(r"\[([0-9a-f]{12})\]", ask(case["question"]))
                    outcomes["named"][name] = reply.get("may_replace", {}).get("entry_id") == old
                    outcomes["newer_first"][name] = new in rows[: [*rows, old].index(old)]
                    outcomes["older_alone"][name] = old in given and new not in given
    return outcomes


def _ranked(memory: Memory, case: Case) -> list[str]:
    reply = memory.recall(case["question"])
    rows = sorted([*reply["results"], *reply.get("possibly_stale", [])], key=lambda r: r["rank"])
    return [row["entry_id"] for row in rows]


if __name__ == "__main__":
    listed = _read(Path(sys.argv[1]) if sys.argv[1:] else DATA / "coding_changes.json")
    with TemporaryDirectory() as top:
        entry_ids, own = _fill(Path(top, "month ago"))
        print(f"Asked of {own} of the set's own entries.")
        for what, each in _run(
            Path(top), entry_ids, [c for c in listed if c.get("tuning", True)]
        ).items():
            print(f"{_LABELS[what]}: {sum(each.values())}/{len(each)}")
            is_good = what not in ("older_alone", "folded")
            print(*(f"  {text}" for text, outcome in each.items() if outcome != is_good), sep="\n")
