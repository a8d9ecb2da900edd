"""Remakes the pictures in docs/: `python -m scripts.pictures`.

They show the real page, in Chromium, on a store of invented conversations.
"""

import os
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import sync_playwright

from carryover import Memory
from tests.support.hooks import run_hook
from tests.support.transcripts import ClaudeTranscript
from tests.support.web_page import OFFLINE, WebPage

_DOCS = Path(__file__).resolve().parent.parent / "docs"
# Each with its address and its height.
_PICTURES = {"overview.png": ("/", 880), "review.png": ("/review?tab=conflicts", 684)}
_WIDTH = 1320

# How many days ago each was saved.
_NOTES: list[tuple[int, str, dict[str, Any]]] = [
    (200, "The admin listens on port 8080.", {"topic": "admin"}),
    (80, "The worker pool has 10 processes.", {"topic": "workers", "sources": ["workers.py#L1"]}),
    (60, "Retry webhooks on HTTP 429.", {"topic": "webhooks"}),
    (45, "Invoices are rendered by the web process.", {"topic": "billing"}),
    (30, "Run each migration in a transaction.", {"kind": "pattern", "topic": "database"}),
    (9, "Never retry webhooks on HTTP 429.", {"topic": "webhooks"}),
    (8, "Invoices are no longer rendered by the web process.", {"topic": "billing"}),
    (7, "Drop the old /v1 endpoints.", {"kind": "goal", "topic": "api", "due": "in 2 weeks"}),
]
# How many days ago, what the user said, the answer, and the memory with the words that it quotes.
_TALKS: list[tuple[int, str, str, dict[str, Any]]] = [
    (
        6,
        "Add the refunds table. And don't ever touch a migration that has already run.",
        "I added the table in a new migration, 0042.",
        {
            "content": "Applied migrations are never edited. Write a new one.",
            "quote": "don't ever touch a migration that has already run",
            "kind": "constraint",
            "topic": "database",
            "guard": {"paths": ["db/applied/**"]},
        },
    ),
    (
        4,
        "Fix the rounding in refunds. Floats bit us before, so let's keep all money in cents.",
        "Refunds now add up in cents, and the tests pass.",
        {
            "content": "Amounts of money are stored as integer cents.",
            "quote": "Floats bit us before, so let's keep all money in cents.",
            "kind": "decision",
            "topic": "billing",
        },
    ),
    (
        2,
        "Upgrade the date picker. Careful, npm wrecks our lockfile, we're on pnpm.",
        "The date picker is upgraded, with pnpm.",
        {
            "content": "Install packages with pnpm, never npm.",
            "quote": "npm wrecks our lockfile, we're on pnpm",
            "kind": "constraint",
            "topic": "tooling",
            "guard": {"commands": ["npm install", "npm ci"]},
        },
    ),
    (
        0,
        "Move the invoice export to the job queue. FYI staging is wiped every Monday morning.",
        "The export now runs as a job. It still needs a retry limit.",
        {
            "content": "The staging database is wiped every Monday morning.",
            "quote": "FYI staging is wiped every Monday morning.",
            "topic": "staging",
        },
    ),
]


def stock(scratch: Path) -> Path:
    """Fills a store under `scratch`, points this process at it, and gives the project's folder."""
    # The user's own settings might name their real store.
    for name in [name for name in os.environ if name.startswith("CARRYOVER_")]:
        del os.environ[name]
    os.environ.update(CARRYOVER_HOME=str(scratch / "store"), CARRYOVER_MODELS="off")
    folder, now = scratch / "harbor", datetime.now(UTC)
    folder.mkdir()
    (folder / "workers.py").write_text("POOL = 10\n")
    with Memory(folder=folder) as memory:
        for days, content, details in _NOTES:
            memory.learn(content, at=now - timedelta(days), **details)
            if details.get("kind") == "pattern":
                memory.learn(content, project="lighthouse", **details)
        for days, said, answer, distilled in _TALKS:
            _talk(scratch, folder, now - timedelta(days, minutes=5), said, answer)
            _distil(memory, distilled)
    (folder / "workers.py").write_text("POOL = 25\n")
    return folder


def _talk(scratch: Path, folder: Path, at: datetime, said: str, answer: str) -> None:
    """The next session's start captures it, and so it keeps its own date."""
    talk = ClaudeTranscript(scratch, folder, at)
    run_hook(talk.payload("SessionStart").encode())
    os.utime(talk.user(said).edit("app.py").answer(answer).path, (at.timestamp(),) * 2)
    run_hook(ClaudeTranscript(scratch, folder).payload("SessionStart").encode())


def _distil(memory: Memory, distilled: dict[str, Any]) -> None:
    run = memory.consolidate("begin")
    messages = run["conversations"][-1]["messages"]
    sources = [message["entry_id"] for message in messages if message["role"] == "user"]
    memory.consolidate("commit", lease=run["lease"], memories=[distilled | {"from": sources}])


def main() -> None:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    with (
        TemporaryDirectory() as scratch,
        WebPage(cwd=stock(Path(scratch))) as ui,
        sync_playwright() as driver,
    ):
        page = driver.chromium.launch(executable_path=chromium, args=OFFLINE).new_page(
            base_url=ui.origin
        )
        page.goto(ui.url)
        for name, (address, height) in _PICTURES.items():
            page.set_viewport_size({"width": _WIDTH, "height": height})
            page.goto(address)
            page.screenshot(path=_DOCS / name)


if __name__ == "__main__":
    main()
