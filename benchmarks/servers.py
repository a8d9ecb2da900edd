"""Two HTTP servers on one PostgreSQL under load, and then while they fail.

    python -m benchmarks.servers [--entries 200000] [--clients 32] [--seconds 60]

It starts a database and servers of its own, on loopback, and ends them. It exits 1 if a call fails
while all is well, if an acknowledged write is lost, or if the surviving server doesn't recover.
"""

import argparse
import json
import os
import platform
import statistics
import sys
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from benchmarks.corpora import coding
from benchmarks.places import RESULTS
from benchmarks.server_load import MIX, Call, Load, User, fill
from benchmarks.workload import Workload
from carryover.config import load_config
from carryover.operations.context import open_context
from carryover.operations.keys import create_key
from tests.support.http_server import HttpServer
from tests.support.postgres import Cluster
from tests.support.server import ToolFailed

_WARM_UP_SECONDS = 5
_DOWN_SECONDS = 2
_RECOVERY_SECONDS = 60


def measure(options: argparse.Namespace, home: Path, database: Cluster) -> dict[str, Any]:
    settings = {"home": home, "database_url": database.url("postgres"), "models": options.models}
    variables = {f"CARRYOVER_{name.upper()}": str(value) for name, value in settings.items()}
    environment = os.environ | variables | {"CARRYOVER_RATE_LIMIT": "0"}
    workload = Workload.of([coding()])
    users = _users(environment, workload, options)
    database.sql("VACUUM ANALYZE")
    [(size,)] = database.sql("SELECT pg_database_size(current_database())")

    with HttpServer(env=environment) as doomed, HttpServer(env=environment) as survivor:
        servers = [doomed, survivor]
        load = Load(servers, users, workload, options.effort)
        load.run(_WARM_UP_SECONDS)
        pids = [server.process.pid for server in servers]
        steady = _steady(load, pids, database, options.seconds)
        resident = [round(psutil.Process(pid).memory_info().rss / 2**20) for pid in pids]
        failing = _failing(load, doomed, database, options.seconds)
        lost = sum(not _is_kept(survivor, call) for call in load.acknowledged)
    return {
        "machine": f"{platform.machine()}, {os.cpu_count()} cores",
        "load_average": round(psutil.getloadavg()[0], 1),
        **{name: value for name, value in vars(options).items() if name != "save"},
        "database_mb": round(size / 2**20),
        "server_resident_mb": resident,
        "steady": steady,
        "failing": failing | {"acknowledged": len(load.acknowledged), "lost": lost},
    }


def _users(
    environment: dict[str, str], workload: Workload, options: argparse.Namespace
) -> list[User]:
    context = open_context(load_config(None, environment), None)
    workspaces = [f"workspace {number}" for number in range(options.workspaces)]
    with closing(context.store):
        fill(context, workspaces, options.entries, workload)
        return [
            User(n, create_key(context, f"user {n}", workspaces[n % len(workspaces)], False))
            for n in range(options.clients)
        ]


def _steady(load: Load, servers: list[int], database: Cluster, seconds: float) -> dict[str, Any]:
    def backends() -> list[int]:
        return [pid for (pid,) in database.sql("SELECT pid FROM pg_stat_activity")]

    before, started = _cpu_seconds([*servers, *backends()]), time.monotonic()
    calls = load.run(seconds)
    elapsed, after = time.monotonic() - started, _cpu_seconds([*servers, *backends()])
    used = {pid: total - before.get(pid, 0) for pid, total in after.items()}
    by_servers = sum(used[pid] for pid in servers)
    return {
        "calls": len(calls),
        "errors": [call.error for call in calls if call.error],
        "calls_per_second": round(len(calls) / elapsed, 1),
        "server_cpu_ms_per_call": round(1000 * by_servers / len(calls), 1),
        "database_cpu_ms_per_call": round(1000 * (sum(used.values()) - by_servers) / len(calls), 1),
        "latency_ms": {tool: _latency([c for c in calls if c.tool == tool]) for tool in MIX},
    }


def _failing(load: Load, doomed: HttpServer, database: Cluster, seconds: float) -> dict[str, Any]:
    with load.running() as calls:
        time.sleep(seconds / 4)
        doomed.process.kill()
        time.sleep(seconds / 4)
        database.crash()
        time.sleep(_DOWN_SECONDS)
        database.start()
        back = time.monotonic()
        while not _recovered(calls, back) and time.monotonic() < back + _RECOVERY_SECONDS:
            time.sleep(0.1)
        time.sleep(seconds / 2)
    first = _recovered(calls, back)
    return {
        "calls": len(calls),
        "failures": dict(Counter(call.error for call in calls if call.error)),
        "seconds_to_recover": first and round(first - back, 1),
        "failed_after_recovery": first and sum(c.started > first for c in calls if c.error),
    }


def _recovered(calls: Sequence[Call], back: float) -> float | None:
    """When the first call that began with the database up again was answered."""
    return min((c.ended for c in calls if c.started > back and not c.error), default=None)


def _is_kept(server: HttpServer, write: Call) -> bool:
    client = write.user.client(server)
    try:
        [entry] = client.call("inspect", view="entries", entries=[write.entry_id])["entries"]
    except ToolFailed:
        return False
    return bool(entry["content"] == write.text)


def _cpu_seconds(pids: Sequence[int]) -> dict[int, float]:
    seconds = {}
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            seconds[pid] = sum(psutil.Process(pid).cpu_times()[:2])
    return seconds


def _latency(calls: Sequence[Call]) -> dict[str, int]:
    taken = [1000 * (call.ended - call.started) for call in calls]
    if len(taken) < 2:
        return {}
    p95 = statistics.quantiles(taken, n=20, method="inclusive")[-1]
    return {"median": round(statistics.median(taken)), "p95": round(p95)}


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--entries", type=int, default=200_000, help="In all workspaces together.")
    parser.add_argument("--workspaces", type=int, default=32)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60, help="Of each of the two phases.")
    parser.add_argument("--effort", choices=["best", "fast"], default="best")
    parser.add_argument("--models", choices=["default", "off"], default="default")
    parser.add_argument("--save", action="store_true", help="Write results/servers.json.")
    return parser.parse_args()


def main() -> None:
    options = _options()
    with TemporaryDirectory() as home, Cluster(shared_buffers="512MB") as database:
        result = measure(options, Path(home), database)
    text = json.dumps(result, indent=2)
    print(text)
    if options.save:
        RESULTS.mkdir(exist_ok=True)
        (RESULTS / "servers.json").write_text(text + "\n")
    failing = result["failing"]
    if result["steady"]["errors"] or failing["lost"] or failing["seconds_to_recover"] is None:
        sys.exit(1)


if __name__ == "__main__":
    main()
