"""What capturing a 200 MB transcript costs the Stop hook's process: python -m benchmarks.capture"""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.part import table
from carryover import Memory
from carryover.system.hook_health import read_health
from tests.support.transcripts import ClaudeTranscript

_BYTES = 200 * 1024 * 1024
_RULE = "Never deploy on Fridays."
_OUTPUT = "src/shop/cart.py:12: total = sum(line.price * line.count for line in lines)\n" * 270


def measure(given=None):
    return {"transcript": _measure_transcript()}


def tables(figures):
    stops = (
        (name, *(f"{stop[key]:,}" for key in ("stops", "turns", "cpu_seconds", "peak_mb")))
        for name, stop in figures["transcript"].items()
    )
    return {
        "transcript": table(("Transcript", "Stops", "Turns", "CPU seconds", "Peak MB"), stops),
    }


def _measure_transcript():
    with TemporaryDirectory() as scratch:
        home, project = Path(scratch, "store"), Path(scratch, "shop")
        project.mkdir()
        small = ClaudeTranscript(Path(scratch), project).user("Add a coupon field").answer("Done.")
        talk, step = ClaudeTranscript(Path(scratch), project), 0
        while talk.path.stat().st_size < _BYTES:
            step += 1
            talk.user(f"Now look at how the totals of order type {step} are rounded")
            for number in range(10):
                talk.run(f"rg total src/part{number}", _OUTPUT)
            talk.answer(f"Order type {step} rounds each line before adding them up. " * 8)
        figures = {"Two turns": _capture(small, home), "200 MB": _capture(talk, home)}
        figures["The same, one turn later"] = _capture(talk.user(_RULE), home)
        with Memory(home, folder=project, models="off") as memory:
            assert _RULE in memory.wake()
        return figures


def _capture(talk, home):
    """Fires Stop until nothing is left to read."""
    figures = {"stops": 0, "turns": 0, "cpu_seconds": 0, "peak_mb": 0}
    detail = "more to read"
    while "more to read" in detail:
        seconds, peak = _stop(talk, home)
        health = read_health(home, "claude")
        assert "failed" not in health, health
        detail = health["captured"].detail
        figures["stops"] += 1
        figures["turns"] += int(detail.split()[0].replace(",", "")) if "turn" in detail else 0
        figures["cpu_seconds"] = round(figures["cpu_seconds"] + seconds, 2)
        figures["peak_mb"] = max(figures["peak_mb"], round(peak / 2**20))
    return figures


def _stop(talk, home):
    command = [sys.executable, "-m", "carryover", "hook"]
    environment = {**os.environ, "CARRYOVER_HOME": str(home)}
    before, peak = sum(os.times()[2:4]), 0
    with psutil.Popen(command, stdin=subprocess.PIPE, env=environment) as hook:
        hook.stdin.write(talk.payload().encode())
        hook.stdin.close()
        while hook.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, hook.memory_info().rss)
            time.sleep(0.005)
    return sum(os.times()[2:4]) - before, peak


if __name__ == "__main__":
    measured = measure()
    print(json.dumps(measured) if "--json" in sys.argv else "\n\n".join(tables(measured).values()))
