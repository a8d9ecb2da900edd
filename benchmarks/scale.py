"""How Carryover's costs grow with the store."""

import os
import sqlite3
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import first_release, one_tool_server
from benchmarks.large_stores import IMPORTED, database, first_release_store_of, store_of
from benchmarks.ours import Carryover, import_rows
from benchmarks.part import Inputs
from benchmarks.places import CACHE
from benchmarks.stdio import Client
from benchmarks.timing import in_turns
from carryover.search.models import Models
from carryover.search.text import index_terms, query_terms
from carryover.system.config import load_config

SIZES = (10_000, 100_000, 1_000_000)
_LEARNED = 61
_REPEATS = 11
_VIEWS = ("status", "recent", "topics", "sessions")
_OTHER_CALLS = ("wake", "checkpoint", *(f"inspect {view}" for view in _VIEWS))
_STARTS = 7
_IMPORT_SIZES = (2_000, 8_000)


def before(size: int) -> str:
    """The name of the first release's figures for a size."""
    return f"{size} in {first_release.NAME}"


def measure_growth(given: Inputs, sizes: Sequence[int] = SIZES) -> dict[str, Any]:
    """The first release is asked for `fast` recall, and today's code for the default."""
    workload = given.workload
    folders = {str(size): store_of(size, workload) for size in sizes}
    earlier = {before(size): first_release_store_of(size, workload) for size in sizes}
    with ExitStack() as running:
        servers, recalls, first = {}, {}, {}
        for name, folder in (folders | earlier).items():
            started = time.perf_counter()
            servers[name] = server = Carryover(folder, first=name in earlier)
            running.callback(server.client.close)
            recalls[name] = (
                partial(server.recall, effort="fast") if name in earlier else server.recall
            )
            reply = recalls[name](workload.questions[0])
            if not reply["results"] or "elsewhere" in reply:
                raise SystemExit(f"The store at {folder} is not as it was made. Delete it.")
            first[name] = time.perf_counter() - started
        # The stores are kept, so each run learns texts that no earlier one did.
        news = [row["content"] for row in workload.facts(_LEARNED, f"t{int(time.time())}x")]
        calls = {
            "recall": in_turns(recalls, workload.questions),
            "learn": in_turns({size: server.save for size, server in servers.items()}, news),
        }
        for name in _OTHER_CALLS:
            each = {size: partial(_call, server.client, name) for size, server in servers.items()}
            calls[name] = in_turns(each, news[:_REPEATS])
        for server in servers.values():
            _retract_summaries(server.client)
        return {
            "calls": calls,
            "first_recall_seconds": first,
            "resident_mb": {size: server.client.resident_mb() for size, server in servers.items()},
        }


def _call(client: Client, name: str, text: str) -> None:
    tool, _, view = name.partition(" ")
    client.call(tool, **{"inspect": {"view": view}, "checkpoint": {"summary": text}}.get(tool, {}))


def _retract_summaries(client: Client) -> None:
    """Recall searches them too, so the next run would not measure the same thing."""
    recent = client.call("inspect", view="recent", limit=200)["structuredContent"]["entries"]
    if summaries := [row["entry_id"] for row in recent if row.get("kind") == "episode"]:
        client.call("revise", action="retract", entries=summaries)


def measure_keywords(given: Inputs) -> dict[str, Any]:
    folder = store_of(IMPORTED, given.workload)
    ours = Carryover(folder, models="off")
    with closing(ours.client), closing(sqlite3.connect(database(folder))) as db:

        def bare(terms_of: Callable[[str], list[str]], question: str) -> object:
            query = " OR ".join(f'"{term}"' for term in dict.fromkeys(terms_of(question)))
            sql = "SELECT rowid FROM keywords WHERE keywords MATCH ? ORDER BY rank LIMIT 5"
            return db.execute(sql, (query,)).fetchall()

        calls = {
            "recall": ours.recall,
            "bare": partial(bare, index_terms),
            "bare without stop words": partial(bare, query_terms),
        }
        return in_turns(calls, given.workload.questions)


def measure_start(given: Inputs, size: int = SIZES[-1]) -> dict[str, float]:
    """Median seconds from starting a server to having its tool list."""
    large = store_of(size, given.workload)
    with TemporaryDirectory() as scratch:
        empty = Path(scratch)
        starts = {
            "one tool": lambda: Client(
                [sys.executable, one_tool_server.__file__], os.environ, empty
            ),
            "empty": lambda: Carryover(empty).client,
            "largest": lambda: Carryover(large).client,
        }
        seconds: dict[str, list[float]] = {name: [] for name in starts}
        for _ in range(_STARTS):
            for name, start in starts.items():
                with closing(start()) as client:
                    seconds[name].append(client.start_seconds)
    return {name: statistics.median(taken) for name, taken in seconds.items()}


def measure_import(given: Inputs) -> dict[str, dict[str, float]]:
    """Entries a second, by `carryover import` and by the model alone on the same texts."""
    embedder, rates = Models(load_config(CACHE, models="default")).embedder(), {}
    for size in _IMPORT_SIZES:
        rows = list(given.workload.facts(size, f"s{size}x"))
        with TemporaryDirectory() as folder:
            importing = import_rows(Path(folder), rows)
        started = time.perf_counter()
        embedder.embed_passages([row["content"] for row in rows])
        rates[str(size)] = {
            "import": size / importing,
            "bare": size / (time.perf_counter() - started),
        }
    return rates
