"""Keeps each part's results, and writes them into docs/benchmarks.md between its markers."""

import json
import os
import platform
import re
import sqlite3
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benchmarks.chart import chart
from benchmarks.part import Figures, table
from benchmarks.parts import PARTS
from benchmarks.places import RESULTS, ROOT
from benchmarks.targets import targets

PAGE = ROOT / "docs" / "benchmarks.md"
CHART = ROOT / "docs" / "benchmarks.svg"
_BLOCK = re.compile(r"<!-- (?P<part>[\w-]+)/(?P<name>[\w-]+) -->\n.*?<!-- end -->", re.DOTALL)


def save(part: str, figures: Figures, seconds: float, *, with_locomo: bool, busy: bool) -> None:
    rounded = json.loads(json.dumps(figures), parse_float=lambda number: round(float(number), 4))
    machine = _machine() + ("; busy with other work" if busy else "")
    run = {"machine": machine, "locomo": with_locomo, "seconds": round(seconds)}
    RESULTS.mkdir(exist_ok=True)
    _write(RESULTS / f"{part}.json", json.dumps(run | {"figures": rounded}, indent=1) + "\n")


def kept_runs() -> dict[str, Any]:
    paths = {part: RESULTS / f"{part}.json" for part in PARTS}
    return {part: json.loads(path.read_bytes()) for part, path in paths.items() if path.exists()}


def rendered(runs: Mapping[str, Any]) -> dict[Path, str]:
    """The page and the chart, as these runs would have them."""
    figures = {part: run["figures"] for part, run in runs.items()}
    blocks = {part: PARTS[part].tables(found) for part, found in figures.items()}
    charted = {CHART: chart(figures)} if {"peers", "costs"} <= set(figures) else {}
    blocks["summary"] = {
        "chart": f"![Carryover beside two other memory servers]({CHART.name})" if charted else "",
        "targets": targets(figures),
        "runs": _runs(runs),
    }

    def filled(found: re.Match[str]) -> str:
        part, name = found["part"], found["name"]
        missing = f"Not measured yet: `make bench ARGS={part}`."
        block = blocks[part][name] if part in blocks else missing
        return f"<!-- {part}/{name} -->\n\n{block}\n\n<!-- end -->"

    return {PAGE: _BLOCK.sub(filled, PAGE.read_text(encoding="utf-8"))} | charted


def write() -> None:
    for path, text in rendered(kept_runs()).items():
        _write(path, text)


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")


def _runs(runs: Mapping[str, Any]) -> str:
    by_setting: dict[str, list[str]] = {}
    for part, run in runs.items():
        setting = run["machine"] + ("" if run["locomo"] else "; no LoCoMo file")
        by_setting.setdefault(setting, []).append(f"`{part}` {run['seconds']}")
    rows = [[setting, ", ".join(parts)] for setting, parts in by_setting.items()]
    return table(["Measured on", "Parts, and the seconds that each took"], rows)


def _machine() -> str:
    processor, listing = platform.processor(), Path("/proc/cpuinfo")
    if listing.exists():
        names = (line for line in listing.read_text().splitlines() if line.startswith("model name"))
        processor = next(names, "").partition(":")[2].strip()
    return (
        f"{os.cpu_count()} cores ({processor or platform.machine()}), {platform.system()}, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    )
