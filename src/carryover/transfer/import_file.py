"""`import`: bring in a file or folder of memories."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import cast, get_args

from carryover.entries.context import Context
from carryover.entries.places import locate
from carryover.entries.references import find_entry
from carryover.model.errors import InvalidArgument, InvalidInput, NotFound
from carryover.model.replies import Reply, compact
from carryover.remote.served import served
from carryover.search.backlog import waiting_vectors
from carryover.text.dates import DateOrder
from carryover.transfer.formats import OWN, format_of
from carryover.transfer.items import AnyItem, Item, Skipped
from carryover.transfer.pipeline import in_batches
from carryover.transfer.places import Places
from carryover.transfer.report import Progress, unwatched
from carryover.transfer.runs import bookmark_of, digest_of
from carryover.transfer.sending import Import, bring
from carryover.transfer.source import Source
from carryover.transfer.times import Dates


def import_file(
    context: Context,
    path: Path,
    format_name: str | None = None,
    *,
    dry_run: bool = False,
    project: str | None = None,
    date_order: str | None = None,
    progress: Progress = unwatched,
) -> Reply:
    if context.folder is None:
        raise InvalidInput("A server doesn't open files. Run `carryover import` on its machine.")
    if date_order not in (None, *get_args(DateOrder)):
        raise InvalidArgument(f"date_order: there is no {date_order!r}. Use: dmy, mdy.")
    dates = Dates(context.clock(), cast(DateOrder | None, date_order))
    path = context.folder / path.expanduser()
    with _readable_twice(path) as readable:
        source = Source(readable, dates)
        name, found = format_of(source, format_name)
        if project and name == OWN:
            raise InvalidArgument(
                "project: an export keeps its own projects. "
                "Import it as it is, and then see `carryover project merge`."
            )
        # An export says whose each record is.
        context = context.of_everyone() if name == OWN else context
        project = project or (str(path) if found.is_project else None)
        # On a server the source is known by this machine's home too, as others have the same paths.
        known_as = digest_of(f"{context.config.home} {path}") if context.server else str(path)
        root, source.bookmark = _destination(context, project, known_as)
        # It is only compared with the paths of the source, and never opened.
        source.root = Path(root) if root else None
        total = _check(context, found.read(source), found.strict, project, progress)
        what = Import(name, project, dry_run, known_as)
        reply = bring(context, found.read(source), what, total, progress)
    return reply | compact(keyword_only=(not dry_run and _without_vectors(context)) or None)


@served()
def _destination(context: Context, project: str | None, source: str) -> tuple[str, str | None]:
    """The root of the import's project, and where the last import of its source ended."""
    with context.read_everywhere() as work:
        place = locate(work.tx, context.site, project or context.project)
        return place.site.root if place.site else "", bookmark_of(
            work._replace(place=place), source
        )


@served()
def _without_vectors(context: Context) -> int:
    with context.read_everywhere() as work:
        return waiting_vectors(work.tx, context.searcher.models)


def _check(
    context: Context,
    items: Iterable[AnyItem],
    strict: bool,
    project: str | None,
    progress: Progress,
) -> int:
    """Read the whole source before anything is written, and return how many items it has."""
    places, count = Places(project, writing=False), 0
    for batch in in_batches(items):
        # A server is asked nothing twice. An item that it can't place is skipped when it comes.
        with nullcontext() if context.server else context.read_everywhere() as work:
            if work:
                places.begin(work)
            for item in batch:
                if (skipped := _problem_with(item, places if work else None)) and strict:
                    raise InvalidInput(f"Nothing was imported: {skipped.where}: {skipped.reason}")
        count += len(batch)
        progress("Reading", count, None)
    return count


def _problem_with(item: AnyItem, places: Places | None) -> Skipped | None:
    if not (places and isinstance(item, Item)):
        return item if isinstance(item, Skipped) else None
    try:
        work = places.enter(item.project)
        for argument in ("supersedes", "related"):
            for reference in getattr(item, argument):
                find_entry(work, reference, argument)
    except InvalidInput as error:
        return Skipped(item.where, str(error))
    return None


@contextmanager
def _readable_twice(path: Path) -> Iterator[Path]:
    """The path itself, or a copy of what a pipe gives."""
    if not path.exists():
        raise NotFound(f"There is no file or folder at {path}.")
    try:
        if path.is_file() or path.is_dir():
            yield path
            return
        with TemporaryDirectory() as folder:
            copy = Path(folder, path.name)
            with path.open("rb") as pipe, copy.open("wb") as file:
                copyfileobj(pipe, file)
            yield copy
    except OSError as error:
        raise InvalidInput(f"Can't read {error.filename or path}: {error.strerror}.") from error
