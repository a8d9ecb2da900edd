"""Two HTTP servers on one PostgreSQL under load, and then while they fail. All are on loopback."""

import math
import os
import statistics
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from benchmarks.part import Figures, Inputs, table
from benchmarks.server_load import MIX, Call, Load, User
from benchmarks.server_store import fill
from benchmarks.workload import Workload
from carryover.admin.keys import Keys
from carryover.entries.context import open_context
from carryover.system.config import load_config
from tests.support.http_server import HttpServer
from tests.support.postgres import Cluster
from tests.support.server import ToolFailed

_WARM_UP_SECONDS = 5
_DOWN_SECONDS = 2
_RECOVERY_SECONDS = 60

# The deployment that is sized: its users, the share at work at the peak, and each one's calls.
_USERS, _AT_WORK, _CALLS_A_MINUTE, _ENTRIES_EACH = 10_000, 0.2, 1, 2_000
_UTILISATION = 0.6


def measure(
    given: Inputs, entries: int = 200_000, clients: int = 32, seconds: float = 60
) -> dict[str, Any]:
    """Each client has a workspace. Raises on an error in calm, a lost write or no recovery."""
    with TemporaryDirectory() as home, Cluster(shared_buffers="512MB") as database:
        environment = {n: v for n, v in os.environ.items() if not n.startswith("CARRYOVER_")}
        environment |= {
            "CARRYOVER_HOME": home,
            "CARRYOVER_DATABASE_URL": database.url("postgres"),
            "CARRYOVER_MODEL_CACHE": os.environ.get("CARRYOVER_MODEL_CACHE", ""),
        }
        users = _users(environment, database, given.workload, entries, clients)
        [(stored, size)] = database.sql(
            "SELECT COUNT(*), pg_database_size(current_database()) FROM entries"
        )
        with HttpServer(env=environment) as doomed, HttpServer(env=environment) as survivor:
            load = Load([doomed, survivor], users, given.workload)
            load.run(_WARM_UP_SECONDS)
            pids = [doomed.process.pid, survivor.process.pid]
            steady = _steady(load, pids, database, seconds)
            resident = max(psutil.Process(pid).memory_info().rss for pid in pids)
            failing = _failing(load, doomed, database, seconds / 2)
            lost = sum(not _is_kept(survivor, call) for call in load.acknowledged)
    figures = {
        "entries": stored,
        "clients": clients,
        "seconds": seconds,
        "database_mb": size / 2**20,
        "server_resident_mb": resident / 2**20,
        "steady": steady,
        "failing": failing | {"acknowledged": len(load.acknowledged), "lost": lost},
    }
    if steady["errors"] or lost or failing["seconds_to_recover"] is None:
        raise SystemExit(f"The servers failed: {figures}")
    return figures


def tables(figures: Figures) -> dict[str, str]:
    steady, failing = figures["steady"], figures["failing"]
    latencies = [
        (f"`{tool}`, median (p95)", f"{taken['median']:,} ({taken['p95']:,}) ms")
        for tool, taken in steady["latency_ms"].items()
        if taken
    ]
    server, database = (steady[f"{name}_cpu_ms_per_call"] for name in ("server", "database"))
    measured = [
        ("Entries", f"{figures['entries']:,}, in {figures['database_mb']:,.0f} MB"),
        ("Calls, and errors", f"{steady['calls']:,}, and {len(steady['errors'])}"),
        ("Calls a second", steady["calls_per_second"]),
        *latencies,
        ("Processor time of a call", f"{server} ms in a server, {database} ms in the database"),
        ("A server's memory", f"{figures['server_resident_mb']:.0f} MB"),
        ("Calls that failed in the outages", sum(failing["failures"].values())),
        ("From the database's return to an answer", f"{failing['seconds_to_recover']} s"),
        ("Writes acknowledged, and lost", f"{failing['acknowledged']:,}, and {failing['lost']}"),
    ]
    peak = _USERS * _AT_WORK * _CALLS_A_MINUTE / 60
    disk = figures["database_mb"] / figures["entries"] * _USERS * _ENTRIES_EACH / 1024
    needs = [
        ("Calls a second at the peak", f"{peak:.0f}"),
        ("Cores for servers", math.ceil(peak * server / 1000 / _UTILISATION)),
        ("Cores for the database", math.ceil(peak * database / 1000 / _UTILISATION)),
        ("Disk", f"{disk:,.0f} GB"),
    ]
    return {
        "table": table(["Figure", "Measured"], measured),
        "sizing": table([f"For {_USERS:,} users", "Estimate"], needs),
    }


def _users(
    environment: dict[str, str], database: Cluster, workload: Workload, entries: int, clients: int
) -> list[User]:
    context = open_context(load_config(None, environment), None)
    names = [f"user {number}" for number in range(clients)]
    with closing(context.store):
        fill(context, database, names, entries // clients, workload)
        return [User(n, Keys(context).create(name, workspace=name)) for n, name in enumerate(names)]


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
