"""What a server does between calls: fill in vectors, read ahead, free models, purge, back up."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from carryover.admin.backups import back_up_daily
from carryover.admin.common_words import read_common_words
from carryover.entries.context import Context
from carryover.entries.purge import purge
from carryover.model.errors import CarryoverError

# Long enough for the handshake and the tool list to have the processor to themselves.
_FIRST_PAUSE_SECONDS = 2
_PAUSE_SECONDS = 15
# Not at once, as a session's start is its busiest time, and not so often that a failure nags.
_FIRST_BACKUP_SECONDS = 30
_BACKUP_SECONDS = 3600

_log = logging.getLogger(__name__)


@contextmanager
def upkeep(context: Context) -> Iterator[None]:
    """The thread dies with the process, which loses nothing: every batch is its own commit."""
    stopping = threading.Event()
    for job in (_keep_up, _read_ahead, _back_up):
        threading.Thread(target=job, args=(context, stopping), daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        context.store.has_large_copy.set()


def _keep_up(context: Context, stopping: threading.Event) -> None:
    pause = _FIRST_PAUSE_SECONDS
    while not stopping.wait(pause):
        pause = _PAUSE_SECONDS
        try:
            context.catch_up(limit=None)
        except CarryoverError as error:
            _log.warning("Vectors are waiting: %s", error)
        context.searcher.models.unload_idle()


def _read_ahead(context: Context, stopping: threading.Event) -> None:
    while context.store.has_large_copy.wait() and not stopping.is_set():
        context.store.has_large_copy.clear()
        # The search that needs a word will meet the same error, and tell of it.
        with suppress(CarryoverError):
            read_common_words(context, stopping.is_set)


def _back_up(context: Context, stopping: threading.Event) -> None:
    pause = _FIRST_BACKUP_SECONDS
    while not stopping.wait(pause):
        pause = _BACKUP_SECONDS
        try:
            purge(context)
            back_up_daily(context)
        except (CarryoverError, OSError) as error:
            _log.warning("Today's backup was not made: %s", error)
