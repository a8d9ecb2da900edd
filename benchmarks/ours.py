"""Carryover, driven from outside as the peers are."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from benchmarks import first_release
from benchmarks.stdio import Client

_COMMAND = (sys.executable, "-m", "carryover")


class Carryover:
    """A running server whose store, and project, is in `folder`."""

    name = "Carryover"

    def __init__(self, folder: Path, models: str = "default", *, first: bool = False) -> None:
        """With `first` it is the first release's."""
        command, settings = [*_COMMAND, "serve"], environment(folder, models)
        if first:
            command[0], settings = str(first_release.python()), settings | first_release.SETTINGS
        self.client = Client(command, settings, folder)
        self._keywords_only = models == "off"

    def save(self, text: str) -> str:
        return self.client.call("learn", content=text)["structuredContent"]["entry_id"]

    def recall(self, query: str, **options: Any) -> dict[str, Any]:
        reply = self.client.call("recall", query=query, **options)["structuredContent"]
        if (reply.get("mode") == "keyword") != self._keywords_only:
            raise SystemExit(f"Carryover searched without its model: {reply.get('hint')}")
        return reply


def store_home(folder: Path) -> Path:
    return folder / "home"


def import_rows(folder: Path, rows: Iterable[Mapping[str, Any]], models: str = "default") -> float:
    """Runs `carryover import`, and returns the seconds that it took, its start included."""
    folder.mkdir(parents=True, exist_ok=True)
    source = folder / "rows.jsonl"
    source.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    started = time.perf_counter()
    subprocess.run(
        [*_COMMAND, "import", str(source)],
        env=environment(folder, models),
        cwd=folder,
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return time.perf_counter() - started


def environment(folder: Path, models: str) -> dict[str, str]:
    """None of the user's own settings, which might name their real store, but for the models'."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("CARRYOVER_") or name == "CARRYOVER_MODEL_CACHE"
    }
    return inherited | {
        "CARRYOVER_HOME": str(store_home(folder)),
        "CARRYOVER_MODELS": models,
        # Or each day's run would leave a copy of every large store.
        "CARRYOVER_KEEP_BACKUPS": "0",
    }
