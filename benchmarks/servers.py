"""Two HTTP servers on one PostgreSQL under load, and then while they fail. All are on loopback."""

import math
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psutil

from benchmarks import first_release
from benchmarks.part import Figures, Inputs, table
from benchmarks.server_load import MIX, Call, Load, User
from benchmarks.server_store import kept_database, settings_for
from benchmarks.workload import Workload
from tests.support.http_server import HttpServer
from tests.support.postgres import Cluster
from tests.support.server import ToolFailed

_TURNS = 3
_WARM_UP_SECONDS = 5
_DOWN_SECONDS = 2
_RECOVERY_SECONDS = 60

# The deployment that is sized: its users, the share at work at the peak, and each one's calls.
_USERS, _AT_WORK, _CALLS_A_MINUTE, _ENTRIES_EACH = 10_000, 0.2, 1, 2_000
_UTILISATION = 0.6


class _Deployment(NamedTuple):
    database: Cluster
    servers: list[HttpServer]
    load: Load


class _Turn(NamedTuple):
    calls: list[Call]
    seconds: float
    server_cpu: float
    database_cpu: float


def measure(
    given: Inputs, entries: int = 200_000, clients: int = 32, seconds: float = 60
) -> dict[str, Any]:
    """Each client has a workspace. Raises on an error in calm, a lost write or no recovery."""
    with _deployed(given.workload, entries, clients, first=False) as today:
        database, (doomed, survivor), load = today
        [(stored, size)] = database.sql(
            "SELECT COUNT(*), pg_database_size(current_database()) FROM entries"
        )
        with _deployed(given.workload, entries, clients, first=True) as before:
            for each in (before, today):
                each.load.run(_WARM_UP_SECONDS)
            turns = [
                [_turn(each, seconds / _TURNS) for each in (before, today)] for _ in range(_TURNS)
            ]
        earlier, steady = map(_steady, zip(*turns, strict=True))
        resident = max(psutil.Process(s.process.pid).memory_info().rss for s in today.servers)
        failing = _failing(load, doomed, database, seconds / 2)
        lost = sum(not _is_kept(survivor, call) for call in load.acknowledged)
    figures = {
        "entries": stored,
        "clients": clients,
        "seconds": seconds,
        "database_mb": size / 2**20,
        "server_resident_mb": resident / 2**20,
        "steady": steady,
        "first_release": earlier,
        "failing": failing | {"acknowledged": len(load.acknowledged), "lost": lost},
    }
    if steady["errors"] or earlier["errors"] or lost or failing["seconds_to_recover"] is None:
        raise SystemExit(f"The servers failed: {figures}")
    return figures


def tables(figures: Figures) -> dict[str, str]:
    steady, failing = figures["steady"], figures["failing"]
    ours, theirs = _compared(steady), _compared(figures["first_release"])
    server, database = (steady[f"{name}_cpu_ms_per_call"] for name in ("server", "database"))
    measured = [
        ("Entries", f"{figures['entries']:,}, in {figures['database_mb']:,.0f} MB"),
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
        "table": table(
            ["", "Today", f"Release {first_release.NAME}"],
            [*((name, ours[name], theirs[name]) for name in ours), *((*r, "") for r in measured)],
        ),
        "sizing": table([f"For {_USERS:,} users", "Estimate"], needs),
    }


def _compared(steady: Figures) -> dict[str, object]:
    return {
        "Calls a second": steady["calls_per_second"],
        "Calls, and errors": f"{steady['calls']:,}, and {len(steady['errors'])}",
        **{
            f"`{tool}`, ms": f"{taken['median']:,} ({taken['p95']:,})" if taken else ""
            for tool, taken in steady["latency_ms"].items()
        },
        "Processor ms of a call, in a server": steady["server_cpu_ms_per_call"],
        "The same in the database": steady["database_cpu_ms_per_call"],
    }


@contextmanager
def _deployed(
    workload: Workload, entries: int, clients: int, *, first: bool
) -> Iterator[_Deployment]:
    data, keys = kept_database(workload, entries, clients, first=first)
    with ExitStack() as running:
        folder = Path(running.enter_context(TemporaryDirectory()))
        database = running.enter_context(Cluster(data, shared_buffers="512MB"))
        settings = settings_for(database, folder) | (first_release.SETTINGS if first else {})
        python = first_release.python() if first else sys.executable
        servers = [running.enter_context(HttpServer(python=python, env=settings)) for _ in range(2)]
        users = [User(*numbered) for numbered in enumerate(keys)]
        yield _Deployment(database, servers, Load(servers, users, workload))


def _turn(deployment: _Deployment, seconds: float) -> _Turn:
    servers = [server.process.pid for server in deployment.servers]

    def cpu_seconds() -> dict[int, float]:
        backends = deployment.database.sql("SELECT pid FROM pg_stat_activity")
        return _cpu_seconds([*servers, *(pid for (pid,) in backends)])

    before, started = cpu_seconds(), time.monotonic()
    calls = deployment.load.run(seconds)
    elapsed = time.monotonic() - started
    used = {pid: total - before.get(pid, 0) for pid, total in cpu_seconds().items()}
    by_servers = sum(used[pid] for pid in servers)
    return _Turn(calls, elapsed, by_servers, sum(used.values()) - by_servers)


def _steady(turns: Sequence[_Turn]) -> dict[str, Any]:
    calls = [call for turn in turns for call in turn.calls]
    seconds, by_servers, by_database = map(sum, zip(*(turn[1:] for turn in turns), strict=True))
    return {
        "calls": len(calls),
        "errors": [call.error for call in calls if call.error],
        "calls_per_second": round(len(calls) / seconds, 1),
        "server_cpu_ms_per_call": round(1000 * by_servers / len(calls), 1),
        "database_cpu_ms_per_call": round(1000 * by_database / len(calls), 1),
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
