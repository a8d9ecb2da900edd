"""What a server does between calls: fill in missing vectors, and let go of idle models."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from carryover.domain.errors import CarryoverError
from carryover.operations.context import Context

# Long enough for the handshake and the tool list to have the processor to themselves.
_FIRST_PAUSE_SECONDS = 2
_PAUSE_SECONDS = 15

_log = logging.getLogger(__name__)


@contextmanager
def upkeep(context: Context) -> Iterator[None]:
    """The thread dies with the process, which loses nothing: every batch is its own commit."""
    stopping = threading.Event()
    threading.Thread(target=_keep_up, args=(context, stopping), daemon=True).start()
    try:
        yield
    finally:
        stopping.set()


def _keep_up(context: Context, stopping: threading.Event) -> None:
    pause = _FIRST_PAUSE_SECONDS
    while not stopping.wait(pause):
        pause = _PAUSE_SECONDS
        try:
            context.catch_up(limit=None)
        except CarryoverError as error:
            _log.warning("Vectors are waiting: %s", error)
        context.searcher.models.unload_idle()
