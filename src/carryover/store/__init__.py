"""Where everything is kept. All SQL lives here, behind the verbs of `protocol.Store`."""

from carryover.model.errors import InvalidInput
from carryover.store.protocol import Analyzer, Store
from carryover.store.sqlite.store import SqliteStore
from carryover.system.config import Config


def open_store(config: Config, analyze: Analyzer) -> Store:
    """The store that the settings name. It connects, and migrates, on first use."""
    url, wait_ms = config.database_url, config.get("lock_wait_ms", 30_000)
    if not url:
        return SqliteStore(config.home, analyze, wait_ms)
    if not url.startswith(("postgresql://", "postgres://")):
        raise InvalidInput(
            "The setting database_url must start with postgresql://. Unset it to use SQLite."
        )
    try:
        from carryover.store.postgres.store import PostgresStore
    except ImportError as error:
        raise InvalidInput(
            "The setting database_url needs Carryover's postgres extra. "
            'Install it with: pip install ".[postgres]"'
        ) from error
    return PostgresStore(url, analyze, wait_ms, config.get("pool_size", 10))
