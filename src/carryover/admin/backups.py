"""`backup` and `restore`, and the backup that is made each day."""

from pathlib import Path

from carryover.admin.restore import DECISIONS
from carryover.entries.context import Context
from carryover.model.errors import InvalidInput, NotFound
from carryover.model.filters import EntryFilter
from carryover.model.replies import Reply, compact
from carryover.store import daily
from carryover.store.protocol import Backup

_BEFORE_RESTORE = "before-restore"
_NOT_CARRIED = (
    "The store that was replaced was damaged, missing or another one, so what was forgotten, "
    "revoked, turned off or unshared since this backup may be back. "
    "Check `carryover key list`, `carryover project list` and `carryover space list`."
)


def backups_folder(context: Context) -> Path:
    """`forget` also erases from each backup here."""
    return context.config.home / "backups"


def newest_backups(context: Context) -> list[Backup]:
    """By what they hold, not by their files' times. What a restore put aside comes last."""
    return sorted(
        context.store.backups(),
        key=lambda backup: (not was_replaced(backup), backup.changed, backup.path),
        reverse=True,
    )


def was_replaced(backup: Backup) -> bool:
    return backup.path.name.startswith(_BEFORE_RESTORE)


def backup(
    context: Context, path: Path | None = None, *, overwrite: bool = False, is_folder: bool = False
) -> Reply:
    """Into a file, a folder, or with no path the folder of backups."""
    if path is None or is_folder or path.is_dir():
        path = unused_name(context, "backup", path)
    if _is_the_stores(context, path):
        raise InvalidInput(f"{path} is one of the store's own files. Give another name.")
    if path.exists() and not overwrite:
        raise InvalidInput(f"{path} already exists. Give another name, or --force to replace it.")
    context.store.backup(path)
    return {"path": str(path), "bytes": path.stat().st_size}


def back_up_daily(context: Context) -> None:
    daily.back_up(context.store, context.config, context.clock())


def restore(context: Context, path: Path) -> Reply:
    """Replace every workspace with the backup's. The store as it was is kept."""
    if not path.is_file():
        raise NotFound(f"There is no file at {path}. Backups are in {backups_folder(context)}.")
    before = unused_name(context, _BEFORE_RESTORE)
    kept, is_carried = context.store.restore(path, before, context.clock, DECISIONS)
    with context.read_everywhere() as work:
        entries = work.tx.entries.count(EntryFilter())
    reply = compact(restored=str(path), entries=entries, previous=kept and str(kept))
    return reply if is_carried else reply | {"warning": _NOT_CARRIED}


def _is_the_stores(context: Context, path: Path) -> bool:
    store = Path(context.store.location).resolve()
    if path.exists() and store.exists() and path.samefile(store):
        return True
    return str(path.resolve()) in (f"{store}{ending}" for ending in ("-wal", "-shm", "-journal"))


def unused_name(context: Context, name: str, folder: Path | None = None) -> Path:
    folder = folder or backups_folder(context)
    stem, number = f"{name}-{context.clock():%Y-%m-%d-%H%M%S}", 1
    path = folder / f"{stem}.db"
    while any(folder.glob(f"{path.stem}.*")):
        number += 1
        path = folder / f"{stem}-{number}.db"
    return path
