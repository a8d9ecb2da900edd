"""The store and the clients that `benchmarks.servers` runs against its servers."""

import random
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPException
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from benchmarks.workload import Workload
from carryover.operations.context import Context
from carryover.operations.saving import Draft, new_entry, save
from tests.support.http_server import HttpClient, HttpServer
from tests.support.server import ToolFailed

# Each tool's share of the calls.
MIX = {"recall": 7, "learn": 2, "wake": 1}

_PROJECT = "shop"
_BATCH = 500
_NOISE = 0.02
_PAUSE_AFTER_ERROR = 0.2


def fill(context: Context, workspaces: Sequence[str], entries: int, workload: Workload) -> None:
    """Embedding them all would take hours, so copies of a text get its vector, slightly moved."""
    models = context.searcher.models
    if models.enabled:
        models.fetch()
    embedder, noise = models.embedder(), np.random.default_rng(0)
    vectors = embedder and embedder.embed_passages([row["content"] for row in workload.rows])
    for place, workspace in enumerate(workspaces):
        size = len(range(place, entries, len(workspaces)))
        facts = workload.facts(size)
        for start in range(0, size, _BATCH):
            with context._replace(workspace=workspace).write(_PROJECT) as work:
                for fact in islice(facts, _BATCH):
                    draft = Draft(new_entry(work, fact["content"], "fact"), fact["topic"], False)
                    save(work, draft, search=False)
                if vectors is not None:
                    index, model = work.tx.vectors, models.identity
                    texts = [
                        w.text for w in work.tx.texts.after(index.filled_through(model), _BATCH)
                    ]
                    moved = vectors[np.arange(start, start + len(texts)) % len(vectors)]
                    moved = moved + _NOISE * noise.standard_normal(moved.shape, np.float32)
                    index.add(model, texts, moved / np.linalg.norm(moved, axis=1, keepdims=True))
        print(f"Filled {place + 1} of {len(workspaces)} workspaces.", file=sys.stderr)


class User(NamedTuple):
    number: int
    key: str

    def client(self, server: HttpServer) -> HttpClient:
        return server.client(self.key, Carryover_Project=_PROJECT)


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
        self, servers: Sequence[HttpServer], users: Sequence[User], workload: Workload, effort: str
    ) -> None:
        self._servers, self._users, self._workload, self._effort = servers, users, workload, effort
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
        reply = client.call("recall", query=question, effort=self._effort)
        if "keyword only" in reply.get("hint", ""):
            raise ToolFailed(reply["hint"])
        return ()
