"""What the prompt hook injects, and how long its whole process takes."""

import compileall
import json
import re
import statistics
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from benchmarks.corpora import DATA, coding, more_questions, unanswerable
from benchmarks.large_stores import IMPORTED, store_of
from benchmarks.ours import Carryover, environment, import_rows, store_home
from benchmarks.part import Figures, Inputs, table
from benchmarks.places import ROOT
from carryover import Memory
from carryover.system.hook_health import read_health
from tests.support.http_server import HttpServer

_SCRIPT = Path(sysconfig.get_path("scripts")) / "carryover"
_MODES = {"server": "With a server", "keyword": "Without"}
_TIMED = _MODES | {"remote": "With a remote server, on loopback"}
_IDS = re.compile(r"\[([0-9a-f]{12})\]")
_BARE = (sys.executable, "-c", "import json, sqlite3, socket")
# Quality is measured without the race against a server on a busy machine.
_PATIENT = {"CARRYOVER_SERVER_WAIT_MS": "2000"}


def measure(given: Inputs) -> Figures:
    speed = measure_speed(store_of(IMPORTED, given.workload), given.workload.questions)
    return {"quality": measure_quality(), "speed": speed}


def tables(figures: Figures) -> dict[str, str]:
    quality, speed = figures["quality"], figures["speed"]
    outcomes = [
        [f"{label} {name}", *(quality[mode][outcome][name] for mode in _MODES)]
        for outcome, label in (("right", "A right entry for the"), ("silent", "No entry for the"))
        for name in quality["server"][outcome]
    ]
    times = [
        [label, *(format(speed[mode][name], style) for mode in speed)]
        for name, label, style in (
            ("hook", "The hook's process, ms", ".0f"),
            ("bare", "The bare interpreter, ms", ".0f"),
            (
                "ratio",
                "Times as long (target: at most 2 with a server, 3 with a remote one)",
                ".2f",
            ),
        )
    ]
    header = ["", *_MODES.values()]
    return {
        "quality": table(header, outcomes),
        "speed": table(["", *(_TIMED[mode] for mode in speed)], times),
    }


def measure_quality() -> dict[str, Any]:
    """Each prompt goes to the real hook, as the first of a session."""
    corpus, others = coding(), unanswerable()
    questions = {"coding set's questions": corpus.questions, "further ones": more_questions()}
    held_out = json.loads((DATA / "unrelated_prompts.json").read_bytes())["unrelated"]
    silences = {
        "chatter": others["chatter"],
        "unrelated prompts": others["unrelated"],
        "held-out ones": held_out,
    }
    results: dict[str, Any] = {}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        import_rows(folder, corpus.rows)
        for mode in _MODES:
            with _hook(folder, mode, _PATIENT) as ask:
                right = {
                    name: [bool(each.answers & _labels(folder, ask(each.text))) for each in asked]
                    for name, asked in questions.items()
                }
                silent = {
                    name: [not _IDS.search(ask(text)) for text in ts]
                    for name, ts in silences.items()
                }
            results[mode] = {"right": _counts(right), "silent": _counts(silent)}
    return results


def measure_speed(folder: Path, questions: Sequence[str]) -> dict[str, Any]:
    """Medians in milliseconds. The hook and the bare interpreter take turns."""
    results = {}
    # An installed package has its bytecode, which a checkout may lack.
    compileall.compile_dir(ROOT / "src", quiet=1)
    for mode in _TIMED:
        with _hook(folder, mode, {}) as ask:
            pairs = [
                (_timed(ask, question), _timed(subprocess.run, _BARE)) for question in questions
            ]
        hook, bare = map(statistics.median, zip(*pairs, strict=True))
        results[mode] = {"hook": hook, "bare": bare, "ratio": hook / bare}
    return results


def prompt_hook(folder: Path) -> AbstractContextManager[Callable[[str], str]]:
    """Gives each prompt to the real hook, as the first of a session, with a server running."""
    return _hook(folder, "server", _PATIENT)


@contextmanager
def _hook(folder: Path, mode: str, settings: dict[str, str]) -> Iterator[Callable[[str], str]]:
    def ask(prompt: str) -> str:
        event = {"hook_event_name": "UserPromptSubmit", "session_id": uuid4().hex, "prompt": prompt}
        done = subprocess.run(
            [_SCRIPT, "hook"],
            input=json.dumps(event | {"cwd": str(folder)}),
            env=environment(folder, "default") | settings,
            capture_output=True,
            text=True,
            check=True,
        )
        return done.stdout

    began = time.time()
    if mode == "server":
        server = Carryover(folder)
        with closing(server.client):
            server.recall("This loads the model.", effort="fast")
            yield ask
    elif mode == "remote":
        with _remote_server(folder) as connected:
            settings = settings | connected
            yield ask
    else:
        yield ask
    health = read_health(store_home(folder), "claude")
    if "failed" in health and health["failed"].at.timestamp() > began:
        raise SystemExit(f"The hook failed: {health['failed'].detail}")
    if ("server" in health["ran"].detail) != (mode != "keyword"):
        raise SystemExit(f"The hook's last run doesn't fit the mode {mode}: {health['ran'].detail}")


@contextmanager
def _remote_server(folder: Path) -> Iterator[dict[str, str]]:
    """`serve --http` on the store. It gives the settings of a machine that is connected to it."""
    name = f"benchmark {uuid4().hex}"
    with Memory(store_home(folder), models="off", database_url="") as memory:
        key = memory.keys.create(name, person="local")
        try:
            with HttpServer(env=environment(folder, "default")) as server:
                server.client(key).call("recall", query="This loads the model.", scope="all")
                yield {"CARRYOVER_SERVER_URL": server.url, "CARRYOVER_SERVER_KEY": key}
        finally:
            memory.keys.revoke(name)


def _labels(folder: Path, injected: str) -> set[str]:
    """The data set's own ids for the entries in an injection."""
    ids = _IDS.findall(injected)
    with Memory(store_home(folder), folder=folder, models="off", database_url="") as memory:
        rows = memory.inspect("entries", entries=ids)["entries"] if ids else []
    return {row["external_id"] for row in rows}


def _counts(outcomes: dict[str, list[bool]]) -> dict[str, str]:
    return {name: f"{sum(each)}/{len(each)}" for name, each in outcomes.items()}


def _timed(call: Callable[[Any], object], argument: object) -> float:
    started = time.perf_counter()
    call(argument)
    return round(1000 * (time.perf_counter() - started), 1)
