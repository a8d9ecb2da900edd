"""`doctor`: whether the store and the models are sound, and repairing them."""

from collections.abc import Callable, Iterator

from carryover.admin.backups import newest_backups, unused_name, was_replaced
from carryover.briefing.languages import misfit
from carryover.consolidation.background import describe_runs
from carryover.conversations.cursors import unreadable_lines
from carryover.entries.context import VECTORS_IN_PASSING, Context
from carryover.model.errors import ModelUnavailable, StoreDamaged, StoreError
from carryover.model.filters import EntryFilter
from carryover.model.findings import Finding
from carryover.search.backlog import fill_vectors, waiting_vectors
from carryover.spaces.join import list_spaces
from carryover.store.transaction import Transaction
from carryover.store.upgrade import REDACTED
from carryover.text.quoting import counted
from carryover.transfer.findings import notes_to_mend

_FIX = "Run `carryover doctor --fix`."
_GAPS_SHOWN = 20
_OUTCOMES = {
    "from backup": "Taken from the backup",
    "incomplete": "Kept, but with the latest change or some details lost",
    "lost": "Lost",
}
# What each table holds. The others are rebuilt in full, or their losses are told entry by entry.
_RECORDS = {
    "workspaces": "workspaces",
    "log": "the log of changes, and any entry that only it would have told of",
    "versions": "entries' versions",
    "tombstones": "the marks that keep forgotten entries from being imported again",
    "topics": "topics",
    "links": "links",
    "keys": "the server's keys, which no backup gives back (check `carryover key list`)",
    "state": "spaces joined and work in progress (check `carryover space list`)",
    **dict.fromkeys(("sessions", "session_aliases"), "sessions"),
    **dict.fromkeys(
        ("projects", "project_aliases", "folder_modes"),
        "projects, and which are off or isolated (check `carryover project list`)",
    ),
}


def examine(context: Context) -> list[Finding]:
    return [*_store(context), _models(context)]


def repair(context: Context, progress: Callable[[int, int], None] | None = None) -> Iterator[str]:
    """Says what it did, and what could not be saved."""
    models = context.searcher.models
    if models.enabled and _models(context).level != "ok":
        try:
            models.fetch(progress=progress is not None)
            yield "Fetched the models."
        except ModelUnavailable:
            # The examination that follows gives the reason.
            pass
    try:
        if _damage(context):
            yield from _repair_store(context)
    except StoreError as error:
        yield str(error)
        return
    with context.write_everywhere() as work:
        keywords, vectors = _damaged_indexes(work.tx, models.identity)
        if keywords:
            work.tx.texts.reindex_all()
        if vectors:
            work.tx.vectors.clear()
        waiting = waiting_vectors(work.tx, models)
    if keywords:
        yield "Rebuilt the keyword index."
    if waiting and models.embedder():
        fill_vectors(
            context.store, context.workspace, models, context.clock, wait=True, progress=progress
        )
        yield f"Embedded {counted(waiting, 'text')}."


def _repair_store(context: Context) -> Iterator[str]:
    kept = unused_name(context, "before-repair").with_suffix(".damaged")
    backups = [backup.path for backup in newest_backups(context)]
    repaired = context.store.repair(kept, backups, context.clock)
    yield f"Rebuilt the store, which has {counted(repaired.entries, 'entry', 'entries')}."
    for outcome, heading in _OUTCOMES.items():
        if entries := [gap.entry for gap in repaired.gaps if gap.outcome == outcome]:
            shown = ", ".join(entries[:_GAPS_SHOWN]) + (", ..." if entries[_GAPS_SHOWN:] else "")
            yield f"{heading}: {counted(len(entries), 'entry', 'entries')}, {shown}."
    if unread := dict.fromkeys(_RECORDS[table] for table in repaired.tables if table in _RECORDS):
        since = " since the backup" if repaired.backup else ""
        yield f"Some of these could not be read, so changes to them{since} may be lost:"
        yield from (f"- {records}" for records in unread)
    if repaired.is_whole:
        yield "Nothing was lost."
    else:
        yield (
            f"The backup used was {repaired.backup}." if repaired.backup else "There was no backup."
        )
    yield f"The damaged file is kept at {kept}. `forget` can't erase from it, so delete it soon."


def _store(context: Context) -> Iterator[Finding]:
    records = _records(context)
    yield records
    yield from (Finding("Store", "warning", warning) for warning in context.store.warnings())
    if records.level == "failure":
        return
    try:
        yield from _backups(context)
        yield from _indexes(context)
        yield from _language(context)
        yield from _upgrade(context)
        for is_well, line in describe_runs(context):
            yield Finding("Distilling", "ok" if is_well else "warning", line)
        yield from _capture(context)
        yield from _spaces(context)
        yield from notes_to_mend(context)
    except StoreError as error:
        yield Finding("Store", "failure", str(error))


def _capture(context: Context) -> Iterator[Finding]:
    with context.read_everywhere() as work:
        lines = unreadable_lines(work.tx)
    if lines:
        skipped = f"skipped {counted(lines, 'unreadable line')} of transcripts, and kept the rest"
        yield Finding("Capture", "ok", skipped)


def _backups(context: Context) -> Iterator[Finding]:
    """The backups of another store are the only sign that this one was lost and begun afresh."""
    backups = newest_backups(context)
    others = [backup for backup in backups if not (backup.is_own or was_replaced(backup))]
    if others:
        with context.read_everywhere() as work:
            changes = work.tx.log.cursor().number
        fullest = max(others, key=lambda backup: backup.changes)
        is_by_choice = any(was_replaced(backup) and not backup.is_own for backup in backups)
        is_lost = fullest.changes > changes and not is_by_choice
        message = f"{counted(len(others), 'backup')} of another store, which rotation leaves alone."
        if is_lost:
            message += f" {context.store.location} holds less: it may have been deleted or emptied."
        remedy = (
            f"To go back to that store, run `carryover restore {fullest.path}`. "
            "Otherwise move its backups out of the folder."
        )
        yield Finding("Backups", "failure" if is_lost else "warning", message, remedy)
    elif own := [backup for backup in backups if backup.is_own]:
        yield Finding("Backups", "ok", f"{len(own)}, the newest {own[0].path}")


def _language(context: Context) -> Iterator[Finding]:
    with context.read_everywhere() as work:
        found = misfit(work)
    if found:
        remedy = (
            f"Run `carryover models {found.better}`, which loses nothing. "
            f"To keep these, run `carryover models {found.present}`."
        )
        yield Finding("Language", "warning", found.reason, remedy)


def _upgrade(context: Context) -> Iterator[Finding]:
    with context.read_everywhere() as work:
        redacted = work.tx.state.get(*REDACTED)
    if redacted:
        message = f"It took credentials out of {counted(len(redacted), 'entry', 'entries')}."
        remedy = "Replace them if an export, a space or a backup kept elsewhere has them."
        yield Finding("Upgrade", "ok", message, remedy)


def _spaces(context: Context) -> Iterator[Finding]:
    """As of the last sync. One that a hook started has no other way to say that it failed."""
    for row in list_spaces(context):
        subject = f"Space {row['space']}"
        synced = f"last synced {row['synced']}" if "synced" in row else "never synced"
        if "detail" in row:
            message = f"{row['state']}, {synced}. {row['detail']}"
            yield Finding(subject, "warning", message, "Run `carryover space sync`.")
        elif "damaged" in row:
            message = f"{synced}, but damaged files were skipped"
            yield Finding(subject, "warning", message, "`carryover space list` names them.")
        else:
            yield Finding(subject, "ok", synced)


def _damage(context: Context) -> str | None:
    try:
        return context.store.check()
    except StoreDamaged as error:
        return str(error.__cause__ or error)


def _records(context: Context) -> Finding:
    location = context.store.location
    try:
        if damage := _damage(context):
            message = f"{location} is damaged, and was left as it is: {damage}"
            return Finding("Store", "failure", message, _FIX)
        with context.read_everywhere() as work:
            count = work.tx.entries.count(EntryFilter())
    except StoreError as error:
        return Finding("Store", "failure", str(error))
    entries = counted(count, "active entry", "active entries")
    return Finding("Store", "ok", f"{entries} in {location}")


def _indexes(context: Context) -> Iterator[Finding]:
    models = context.searcher.models
    # A write, which also shows that the store isn't locked or read-only.
    with context.write_everywhere() as work:
        keywords, vectors = _damaged_indexes(work.tx, models.identity)
        waiting = waiting_vectors(work.tx, models)
    if keywords:
        yield Finding("Keywords", "failure", "The index is damaged. The entries are whole.", _FIX)
    if vectors:
        yield Finding("Vectors", "failure", "Some are damaged. The entries are whole.", _FIX)
    elif waiting > VECTORS_IN_PASSING or (waiting and models.problem):
        message = f"{counted(waiting, 'text')} can so far be found only by keyword."
        yield Finding("Vectors", "warning", message, _FIX)


def _damaged_indexes(tx: Transaction, model: str | None) -> tuple[bool, bool]:
    return tx.keywords.is_damaged(), bool(model and tx.vectors.is_damaged(model))


def _models(context: Context) -> Finding:
    models = context.searcher.models
    if not models.enabled and models.problem:
        return Finding("Models", "warning", f"Search is by keyword. {models.problem}")
    if not models.enabled:
        return Finding("Models", "ok", "off, so search is by keyword")
    # Loading is what checks their files.
    models.embedder()
    models.reranker()
    if models.problem:
        return Finding("Models", "failure", models.problem)
    return Finding("Models", "ok", " and ".join(spec.name for spec in models.choice if spec))
