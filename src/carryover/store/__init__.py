"""Where everything is kept. All SQL lives here, behind the verbs of `protocol.Store`."""

from functools import partial

from carryover.model.errors import InvalidInput, StoreError
from carryover.store.engine import Analyzer
from carryover.store.loaded.indexes import Loading
from carryover.store.migrations import UPGRADING
from carryover.store.protocol import Store
from carryover.store.sqlite.store import SqliteStore
from carryover.system.config import Config
from carryover.system.settings import DEFAULTS

_USUAL_WAIT_MS = int(DEFAULTS["lock_wait_ms"])
# A generous guess, as the upgrade may have to be repeated in a week of backups.
_UPGRADE_MS_PER_TEXT = 4


def open_store(config: Config, analyze: Analyzer) -> Store:
    """The store that the settings name. It connects, and migrates, on first use."""
    url, wait_ms = config.database_url, config.number("lock_wait_ms")
    before_upgrade = partial(_hand_over_if_hurried, config, wait_ms)
    loading = Loading(
        config.number("index_memory_mb"), keywords=config.models != "off" and not config.by_keyword
    )
    if not url:
        return SqliteStore(config.home, analyze, wait_ms, before_upgrade, loading)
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
    return PostgresStore(url, analyze, wait_ms, before_upgrade, loading, config.number("pool_size"))


def _hand_over_if_hurried(config: Config, wait_ms: int, texts: int) -> None:
    """A hook is ended at its deadline, so each would begin a long upgrade and none finish it."""
    if wait_ms < min(_USUAL_WAIT_MS, texts * _UPGRADE_MS_PER_TEXT):
        from carryover.system.processes import detach

        variables = {"CARRYOVER_LOCK_WAIT_MS": str(_USUAL_WAIT_MS), "CARRYOVER_MODELS": "off"}
        variables["CARRYOVER_DATABASE_URL"] = config.database_url or ""
        config.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        detach("carryover", ["inspect", "status"], config.home, variables)
        raise StoreError(UPGRADING)
