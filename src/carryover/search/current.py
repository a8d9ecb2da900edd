"""The searcher of a running process, which follows a change of `models` in config.toml."""

import threading
import time
from contextlib import suppress

from carryover.model.errors import InvalidInput
from carryover.search.models import Models
from carryover.search.searcher import Searcher
from carryover.system.config import Config, written_in

_LOOK_SECONDS = 1.0


class CurrentSearcher:
    """A searcher is replaced whole, so no vector is ever stored under another model's name."""

    def __init__(self, config: Config) -> None:
        self._searcher = Searcher(Models(config))
        self._lock = threading.Lock()
        self._next_look = time.monotonic() + _LOOK_SECONDS

    def get(self) -> Searcher:
        if time.monotonic() >= self._next_look:
            # A file that is half written, or mistyped, changes nothing.
            with self._lock, suppress(InvalidInput):
                self._next_look = time.monotonic() + _LOOK_SECONDS
                self._follow(self._searcher.models.config)
        return self._searcher

    def _follow(self, config: Config) -> None:
        if "models" in config.overridden:
            return
        others = {key: value for key, value in config.values.items() if key != "models"}
        written = {key: value for key, value in written_in(config.file).items() if key == "models"}
        if (changed := config._replace(values=others | written)).models != config.models:
            self._searcher = Searcher(Models(changed))
