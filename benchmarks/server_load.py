"""The clients that `benchmarks.servers` runs against its servers."""

import random
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPException
from itertools import count
from typing import NamedTuple

from benchmarks.server_store import PROJECT
from benchmarks.workload import Workload
from tests.support.http_server import HttpClient, HttpServer
from tests.support.server import ToolFailed

# Each tool's share of the calls.
MIX = {"recall": 7, "learn": 2, "wake": 1}

_PAUSE_AFTER_ERROR = 0.2


class User(NamedTuple):
    number: int
    key: str

    def client(self, server: HttpServer) -> HttpClient:
        return server.client(self.key, Carryover_Project=PROJECT)


class Call(NamedTuple):
    user: User
    tool: str
    started: float
    ended: float
    error: str | None = None
    # Of a write that was acknowledged.
    entry_id: str | None = None
    text: str | None = None


class Load:
    """Each user calls without a pause, and leaves a server for the next if it can't be reached."""

    def __init__(
        self, servers: Sequence[HttpServer], users: Sequence[User], workload: Workload
    ) -> None:
        self._servers, self._users, self._workload = servers, users, workload
        self._numbers = count()
        self.acknowledged: list[Call] = []

    def run(self, seconds: float) -> list[Call]:
        with self.running() as calls:
            time.sleep(seconds)
        return calls

    @contextmanager
    def running(self) -> Iterator[list[Call]]:
        calls: list[Call] = []
        stopping = threading.Event()
        with ThreadPoolExecutor(len(self._users)) as pool:
            working = [pool.submit(self._work, user, calls, stopping) for user in self._users]
            try:
                yield calls
            finally:
                stopping.set()
            for future in working:
                future.result()
        self.acknowledged += [call for call in calls if call.entry_id]

    def _work(self, user: User, calls: list[Call], stopping: threading.Event) -> None:
        chance, place = random.Random(next(self._numbers)), user.number
        while not stopping.is_set():
            [tool] = chance.choices(list(MIX), list(MIX.values()))
            client, started = (
                user.client(self._servers[place % len(self._servers)]),
                time.monotonic(),
            )
            try:
                written = self._call(client, tool, chance)
                calls.append(Call(user, tool, started, time.monotonic(), None, *written))
            except (OSError, HTTPException, ToolFailed) as error:
                calls.append(Call(user, tool, started, time.monotonic(), repr(error)))
                place += client.server.process.poll() is not None
                stopping.wait(_PAUSE_AFTER_ERROR)

    def _call(self, client: HttpClient, tool: str, chance: random.Random) -> tuple[str, ...]:
        if tool == "learn":
            text = f"{chance.choice(self._workload.rows)['content']} (w{next(self._numbers)})"
            return client.call("learn", content=text)["entry_id"], text
        if tool == "wake":
            client.call("wake")
            return ()
        question = chance.choice(self._workload.questions)
        reply = client.call("recall", query=question)
        if "mode" in reply or not (reply["results"] or reply.get("possibly_stale")):
            raise ToolFailed("A recall found nothing, or used no model.")
        return ()
