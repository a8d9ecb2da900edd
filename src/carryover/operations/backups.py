"""`backup` and `restore`, and the backup that is made each day."""

from contextlib import suppress
from pathlib import Path

from carryover.domain.errors import InvalidInput, NotFound
from carryover.domain.filters import EVERY_ENTRY, EntryFilter
from carryover.operations.context import Context
from carryover.operations.erasing import Doomed, erase
from carryover.operations.replies import Reply, compact
from carryover.store.records.access import EVERYWHERE
from carryover.store.transaction import Transaction

_DAYS_KEPT = 7


def backups_folder(context: Context) -> Path:
    """`forget` also erases from each backup here."""
    return context.config.home / "backups"


def newest_backups(context: Context) -> list[Path]:
    paths = backups_folder(context).glob("*.db")
    return sorted(paths, key=lambda path: path.stat().st_mtime, reverse=True)


def backup(context: Context, path: Path | None = None, *, overwrite: bool = False) -> Reply:
    """Into a file, a folder, or with no path the folder of backups."""
    if path is None or path.is_dir():
        path = _unused(context, path or backups_folder(context), "backup")
    if path.exists() and (not overwrite or path.samefile(context.store.location)):
        remedy = "Give another name" + ("" if overwrite else ", or --force to replace it")
        raise InvalidInput(f"{path} already exists. {remedy}.")
    context.store.backup(path)
    return {"path": str(path), "bytes": path.stat().st_size}


def back_up_daily(context: Context) -> None:
    """Does nothing if today's is there, or another process is making it."""
    kept, folder = context.config.get("keep_backups", _DAYS_KEPT), backups_folder(context)
    path = folder / f"daily-{context.clock():%Y-%m-%d}.db"
    if not kept or context.config.database_url or path.exists():
        return
    with context.read_everywhere() as work:
        # Copies of a store that was lost and begun afresh must not push out the real ones.
        if not work.tx.entries.count_up_to(EVERY_ENTRY, 1):
            return

    from filelock import FileLock, Timeout

    folder.mkdir(mode=0o700, exist_ok=True)
    with suppress(Timeout), FileLock(folder / "daily.lock", timeout=0):
        if not path.exists():
            context.store.backup(path)
            others = sorted(set(folder.glob("daily-*.db")) - {path}, reverse=True)
            for old in others[kept - 1 :]:
                old.unlink()


def restore(context: Context, path: Path) -> Reply:
    """Replace every workspace with the backup's. The store as it was is kept."""
    if not path.is_file():
        raise NotFound(f"There is no file at {path}. Backups are in {backups_folder(context)}.")
    before = _unused(context, backups_folder(context), "before-restore")
    kept = context.store.restore(path, before, context.clock, _keep_promises)
    with context.read_everywhere() as work:
        entries = work.tx.entries.count(EntryFilter())
    return compact(restored=str(path), entries=entries, previous=kept and str(kept))


def _keep_promises(present: Transaction, restored: Transaction) -> None:
    """What has since been forgotten stays so, and so does what has been kept out or apart."""
    tombstones = present.erasure.tombstones()
    erase(restored, Doomed([tombstone.entry for tombstone in tombstones]))
    for tombstone in tombstones:
        restored.erasure.add_tombstone(tombstone)
    for folder, mode in present.projects.folder_modes().items():
        restored.projects.set_folder_mode(folder, mode)
    for project in present.seen_from(EVERYWHERE).projects.all():
        old = restored.projects.get(project.id)
        if project.mode != (old.mode if old else "on"):
            restored.projects.save((old or project)._replace(mode=project.mode))


def _unused(context: Context, folder: Path, name: str) -> Path:
    stem, number = f"{name}-{context.clock():%Y-%m-%d-%H%M%S}", 1
    path = folder / f"{stem}.db"
    while any(folder.glob(f"{path.stem}.*")):
        number += 1
        path = folder / f"{stem}-{number}.db"
    return path
