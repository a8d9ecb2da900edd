"""The backup that is made each day, by whichever server, hook or command first comes by."""

import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from carryover.model.errors import StoreError
from carryover.model.filters import EVERY_ENTRY
from carryover.store.protocol import Store
from carryover.store.records.access import EVERYWHERE
from carryover.system.config import Config

# For all daily backups together. The newest is kept whatever its size.
_MOST_BYTES = 2**30
# A store up to this size is copied and checked before its caller would notice.
_QUICK_BYTES = 2**20
_RETRY_SECONDS = 3600


def back_up_in_passing(store: Store, config: Config, now: datetime) -> None:
    """For a process that is about to end. A failure is left for `doctor` to find."""
    with suppress(StoreError, OSError):
        if not (path := _due(config, now)):
            return
        if Path(store.location).stat().st_size <= _QUICK_BYTES:
            back_up(store, config, now)
            return
        started = path.with_name("started.lock")
        if not started.exists() or abs(time.time() - started.stat().st_mtime) > _RETRY_SECONDS:
            from carryover.system.processes import detach

            path.parent.mkdir(mode=0o700, exist_ok=True)
            started.touch()
            variables = {"CARRYOVER_WORKSPACE": config.text("workspace")}
            detach("carryover", ["backup", "--daily"], config.home, variables)


def back_up(store: Store, config: Config, now: datetime) -> None:
    """Does nothing if today's is there, or another process is making it."""
    if not (path := _due(config, now)):
        return
    with store.read(config.text("workspace")) as tx:
        if not tx.seen_from(EVERYWHERE).entries.count_up_to(EVERY_ENTRY, 1):
            return

    from filelock import FileLock, Timeout

    path.parent.mkdir(mode=0o700, exist_ok=True)
    with suppress(Timeout), FileLock(path.with_name("daily.lock"), timeout=0):
        if not path.exists():
            store.backup(path)
            _rotate(store, path, config.number("keep_backups"))


def _due(config: Config, now: datetime) -> Path | None:
    path = config.home / "backups" / f"daily-{now:%Y-%m-%d}.db"
    is_wanted = config.number("keep_backups") and not config.database_url
    return (
        path if is_wanted and not path.exists() and (config.home / "memory.db").exists() else None
    )


def _rotate(store: Store, newest: Path, kept: int) -> None:
    # Copies of a store that was lost and begun afresh must not push out the real ones.
    own = {backup.path for backup in store.backups() if backup.is_own}
    older = sorted(own.intersection(newest.parent.glob("daily-*.db")) - {newest}, reverse=True)
    size = newest.stat().st_size
    for count, path in enumerate(older, 2):
        size += path.stat().st_size
        if count > kept or size > _MOST_BYTES:
            path.unlink()
