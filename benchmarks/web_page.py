"""How the time of each view of the web page grows with the store."""

import random
import re
import shutil
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import corpora
from benchmarks.ours import environment, store_home
from benchmarks.part import Figures, Inputs, milliseconds, table
from benchmarks.places import CACHE
from benchmarks.timing import in_turns
from carryover.entries.context import Context, Work, open_context
from carryover.model.ids import new_id
from carryover.model.records import Entry, Link, Session, Topic
from carryover.system.config import load_config
from tests.support.web_page import WebPage

SIZES = (1_000, 100_000)
_VIEWS = {
    "Overview": "/",
    "Overview of all projects": "/?project=all",
    "Search": "/search?q=why+do+refunds+fail+on+staging",
    "Latest entries": "/search",
    "As of a past day": f"/search?as_of={datetime.now(UTC).date() - timedelta(days=90)}",
    "Topics": "/topics",
    "A topic": "/topics/{topics}",
    "An entry": "/entries/{entries}",
    "Sessions": "/sessions",
    "A session": "/sessions/{sessions}",
    "Review": "/review",
}
_PER_SESSION = 20
_PER_TOPIC = 200
_SPAN = timedelta(days=730)


def tables(figures: Figures) -> dict[str, str]:
    rows = [
        [view, milliseconds(few), milliseconds(many), f"{many['median'] / few['median']:.1f}×"]
        for view, (few, many) in ((view, times.values()) for view, times in figures.items())
    ]
    return {"views": table(["View", *(f"{size:,} entries, ms" for size in SIZES), "Ratio"], rows)}


def measure(_: Inputs) -> Figures:
    with ExitStack() as running:
        pages = {}
        for size in SIZES:
            folder = _store_of(size)
            options = {"env": environment(folder, "default"), "cwd": folder}
            pages[str(size)] = running.enter_context(WebPage(**options))
        ids = {size: _first_ids(page) for size, page in pages.items()}
        return {
            view: in_turns(
                {
                    size: partial(_get, page, path.format(**ids[size]))
                    for size, page in pages.items()
                },
                [""] * 21,
            )
            for view, path in _VIEWS.items()
        }


def _get(page: WebPage, path: str, _: str) -> str:
    response = page.send(path)
    if response.status != 200:
        raise SystemExit(f"{path} answered {response.status}.")
    return response.text


def _first_ids(page: WebPage) -> dict[str, str]:
    text = "".join(_get(page, path, "") for path in ("/search", "/sessions"))
    return dict(reversed(re.findall(r'href="/(topics|entries|sessions)/(\w+)', text)))


def _store_of(size: int) -> Path:
    """Two years of the coding set's texts. Sessions, topics and what needs review grow in step."""
    folder = CACHE / "web" / str(size)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    settings = load_config(store_home(folder), environment(folder, "default"))
    context, rows = open_context(settings, folder), corpora.coding().rows
    with context.write() as work:
        work.enter("another project")
        _fill(work, rows, size)
    _embed(context, [row["content"] for row in rows], size)
    context.store.close()
    return folder


def _fill(work: Work, rows: list[dict[str, Any]], size: int) -> None:
    chance, start, project = random.Random(0), work.now - _SPAN, work.project_id
    topics = [Topic(new_id(), f"topic {n}", start, project) for n in range(15 + size // _PER_TOPIC)]
    for first in range(0, size, _PER_SESSION):
        at, pair = start + _SPAN * first / size, chance.sample(topics, 2)
        ids = [topic.id for topic in pair]
        session = work.tx.sessions.save(Session(new_id(), at, project, topics=tuple(ids)))
        for topic in pair:
            work.tx.topics.save(topic._replace(touched=at, touches=3))
        work.tx.links.save(Link(*sorted(ids), "topics", "temporal", 0.3, at))
        before = None
        for number in range(first, first + _PER_SESSION):
            row, place = rows[number % len(rows)], number - first
            entry = Entry(
                new_id(),
                f"{row['content']} (n{number})",
                {0: "episode", 1: "goal"}.get(place, row["kind"]),
                "done" if place == 1 and chance.random() < 0.95 else "active",
                project,
                topic=chance.choice(ids) if place else None,
                at=at,
                origin="captured" if place == 2 else "own",
                conflicts_with=(before.id,) if before and place == 4 else (),
                session=session.id,
            )
            before = work.tx.versions.create(entry)


def _embed(context: Context, texts: list[str], size: int) -> None:
    """Each text gets its original's vector, slightly moved: the model would take minutes."""
    models, chance = context.searcher.models, np.random.default_rng(0)
    context.catch_up(limit=len(texts))
    with context.write() as work:
        index, model = work.tx.vectors, models.identity
        keys, vectors = index.passages(model, range(1, len(texts) + 1))
        originals = dict(zip(keys, vectors, strict=True))
        for first in range(index.filled_through(model) + 1, size + 1, 250):
            batch = list(range(first, min(first + 250, size + 1)))
            copies = np.array([originals[(key - 1) % len(texts) + 1] for key in batch])
            index.add(
                model, batch, copies + 0.01 * chance.standard_normal(copies.shape, np.float32)
            )
