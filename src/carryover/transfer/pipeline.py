"""Storing the items of an import.

Each batch is a transaction of its own, so other processes get their turn. Nothing is stored twice,
so a run that was killed goes on where it stopped when it is run again.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from carryover.entries.context import Context
from carryover.model.errors import StoreError
from carryover.search.backlog import fill_vectors
from carryover.transfer.items import AnyItem, Copy, History, Item
from carryover.transfer.places import Places
from carryover.transfer.report import Progress, Report, unwatched
from carryover.transfer.runs import Run
from carryover.transfer.take import DryRun, Intake

_BATCH_ITEMS = 256
_BATCH_CHARS = 500_000


def import_items(
    context: Context,
    items: Iterable[AnyItem],
    format_name: str,
    *,
    project: str | None = None,
    dry_run: bool = False,
    source: str | None = None,
    total: int | None = None,
    progress: Progress = unwatched,
    is_last: bool = True,
) -> Report:
    """Store items in their order, and return once they can be found by keyword and by meaning.

    `source` names where they come from, so that an unfinished run of it is taken up again. A
    machine sends its items in parts, and the run is unfinished until the one that `is_last`.
    """
    with context.read_everywhere() as work:
        run = Run.of(work.tx, source)
    report = Report(format_name, None if dry_run else run.id)
    intake = (DryRun if dry_run else Intake)(run, report)
    places = Places(project, writing=not dry_run)
    transaction = context.read_everywhere if dry_run else context.write_everywhere
    done = 0
    with _embedding(context) as embed_batch:
        for batch in in_batches(intake.with_put_off(items)):
            with _keeping(0 if dry_run else done), transaction() as work:
                places.begin(work)
                run.begin(work.tx)
                for item in batch:
                    intake.take(places, item)
                if report.changed and not dry_run:
                    run.record(work.tx)
            done += len(batch)
            if not dry_run:
                with _keeping(done):
                    embed_batch(len(batch))
            progress("Checking" if dry_run else "Importing", done, total)
    if not dry_run:
        with _keeping(done):
            with context.write_everywhere() as work:
                if is_last:
                    run.finish(work.tx)
            _embed_all(context)
    return report


@contextmanager
def _keeping(done: int) -> Iterator[None]:
    """The store speaks only of the transaction that failed, and earlier ones have committed."""
    try:
        yield
    except StoreError as error:
        if not done:
            raise
        cause = str(error).replace(" Nothing was changed.", "")
        kept = f"The first {done:,} items are kept. Run the import again to finish it."
        raise type(error)(f"{cause} {kept}") from error


def _embed_all(context: Context, limit: int | None = None) -> None:
    models = context.searcher.models
    fill_vectors(context.store, context.workspace, models, context.clock, limit=limit, wait=True)


@contextmanager
def _embedding(context: Context) -> Iterator[Callable[[int], None]]:
    """Embeds each batch while the next is stored.

    Storing then waits for the model, which leaves the store free for other writers. If the last
    batch fails, its texts are still waiting, for `_embed_all` to try again.
    """
    previous: Future[None] | None = None

    def embed_batch(size: int) -> None:
        nonlocal previous
        if previous:
            previous.result()
        if context.searcher.models.embedder():
            previous = thread.submit(_embed_all, context, size)
        else:
            # It may have to be downloaded, which Ctrl-C must be able to stop.
            _embed_all(context, size)

    with ThreadPoolExecutor(1) as thread:
        yield embed_batch


def _size_of(item: AnyItem) -> int:
    if isinstance(item, Copy) and isinstance(item.record, History):
        return sum(len(version.entry.content) for version in item.record.versions)
    return len(item.entry.content) if isinstance(item, Item) else 0


def in_batches(items: Iterable[AnyItem | None]) -> Iterator[list[AnyItem]]:
    """A None ends a batch early."""
    batch: list[AnyItem] = []
    size = 0
    for item in items:
        if item is not None:
            batch.append(item)
            size += _size_of(item)
        if batch and (item is None or len(batch) == _BATCH_ITEMS or size >= _BATCH_CHARS):
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
