"""Downloads a public model's files from the Hugging Face hub.

The hub's own client would also send the user's token, and a header that names the calling agent.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import httpx2
from rich.console import Console
from rich.progress import Progress

from carryover.search.models.catalog import ModelSpec

_Result = TypeVar("_Result")
_PAUSES_SECONDS = (1, 2, 4, 8, 16)
_LONGEST_PAUSE_SECONDS = 60
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
# A connection that can't be made at all is not tried again, so that being offline is told at once.
_BROKEN_OFF = (httpx2.ReadError, httpx2.ReadTimeout, httpx2.RemoteProtocolError)


class Download:
    def __init__(self, spec: ModelSpec, folder: Path, progress: bool) -> None:
        if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
            raise ConnectionError("HF_HUB_OFFLINE is set")
        hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
        revision = quote(spec.revision or "main", safe="")
        listing = _fetch(f"{hub}/api/models/{spec.name}/revision/{revision}", _json)
        commit = quote(listing["sha"], safe="")
        self.files = {file["rfilename"] for file in listing["siblings"]}
        self._url, self._folder = f"{hub}/{spec.name}/resolve/{commit}", folder / f"at-{commit}"
        self._label, self._progress = spec.label, progress and sys.stderr.isatty()

    def get(self, name: str) -> Path:
        """A file takes its name only when it is whole, so a later try can keep it."""
        path = self._folder / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(f"{path.name}.partial")
            _fetch(f"{self._url}/{name}", lambda response: self._write(response, partial))
            partial.replace(path)
        return path

    def _write(self, response: httpx2.Response, path: Path) -> None:
        bar = Progress(console=Console(stderr=True), transient=True)
        task = bar.add_task(self._label, total=int(response.headers.get("Content-Length", 0)))
        with bar if self._progress else nullcontext(), path.open("wb") as file:
            for chunk in response.iter_bytes():
                file.write(chunk)
                bar.update(task, completed=response.num_bytes_downloaded)


def _json(response: httpx2.Response) -> Any:
    return json.loads(response.read())


def _fetch(url: str, read: Callable[[httpx2.Response], _Result]) -> _Result:
    for pause in _PAUSES_SECONDS:
        try:
            return _fetch_once(url, read)
        except _BROKEN_OFF:
            time.sleep(pause)
        except httpx2.HTTPStatusError as error:
            if error.response.status_code not in _PASSING_STATUSES:
                raise
            asked = error.response.headers.get("Retry-After", "")
            time.sleep(min(int(asked) if asked.isdecimal() else pause, _LONGEST_PAUSE_SECONDS))
    return _fetch_once(url, read)


def _fetch_once(url: str, read: Callable[[httpx2.Response], _Result]) -> _Result:
    with httpx2.stream("GET", url, follow_redirects=True, timeout=30) as response:
        return read(response.raise_for_status())
