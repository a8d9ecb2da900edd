"""Where everything is kept. All SQL lives here, behind the verbs of `protocol.Store`."""

from carryover.config import Config
from carryover.domain.errors import InvalidInput
from carryover.store.protocol import Analyzer, Store
from carryover.store.sqlite.store import SqliteStore


def open_store(config: Config, analyze: Analyzer) -> Store:
    """The store that the settings name. It connects, and migrates, on first use."""
    if config.database_url:
        raise InvalidInput(
            "This version keeps its store in SQLite only. Unset the setting database_url."
        )
    return SqliteStore(config.home, analyze, wait_ms=config.get("lock_wait_ms", 30_000))
