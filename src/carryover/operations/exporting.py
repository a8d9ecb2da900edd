"""`export`: everything in the store, or in one project, as one consistent snapshot."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from carryover.domain.errors import InvalidArgument, InvalidInput, NotFound
from carryover.domain.filters import EVERY_ENTRY
from carryover.domain.quoting import preview
from carryover.importers import lossless
from carryover.importers.items import FolderMode, History, Record
from carryover.operations.context import Context, Work
from carryover.operations.locating import locate
from carryover.operations.replies import Reply
from carryover.store.transaction import Transaction

FORMATS = ("jsonl",)


def export(
    context: Context, output: Path | TextIO, format_name: str = "jsonl", project: str | None = None
) -> Reply:
    format_name = format_name.strip().lower()
    if format_name not in FORMATS:
        raise InvalidArgument(f"format: there is no {format_name!r}. Use: {', '.join(FORMATS)}.")
    counts = Counter(entries=0)
    with context.read_everywhere() as work:
        records = _counting(_records(work.tx, _project_id(work, project)), counts)
        with _opened(context, output) as file:
            file.writelines(lossless.lines(records))
    return {"format": format_name, **counts}


def _project_id(work: Work, reference: str | None) -> str | None:
    if not reference:
        return None
    if stored := locate(work.tx, work.context.folder, reference).stored:
        return stored.id
    raise NotFound(
        f"project: nothing is stored for {preview(reference, 80)!r}. See `carryover project list`."
    )


def _records(tx: Transaction, project: str | None) -> Iterator[Record]:
    """Each after those that it refers to. Tombstones are last, as a text can be learned again."""
    entries = EVERY_ENTRY._replace(project=project)
    yield from (each for each in tx.projects.all() if project in (None, each.id))
    if project is None:
        yield from (FolderMode(*setting) for setting in tx.projects.folder_modes().items())
    used = tx.entries.count_by("topic", entries) if project else {}
    topics = [t for t in tx.topics.all() if project in (None, t.project) or t.id in used]
    yield from sorted(topics, key=lambda topic: (topic.created, topic.id))
    yield from reversed(tx.sessions.latest(project))
    included = {topic.id for topic in topics}
    for entry in tx.entries.stream(entries):
        if project:
            included.add(entry.id)
        yield History(tx.versions.history(entry.id))
    yield from (link for link in tx.links.all() if not project or included.issuperset(link[:2]))
    if project is None:
        yield from tx.erasure.tombstones()


def _counting(records: Iterable[Record], counts: Counter[str]) -> Iterator[Record]:
    for record in records:
        counts["entries"] += isinstance(record, History)
        yield record


@contextmanager
def _opened(context: Context, output: Path | TextIO) -> Iterator[TextIO]:
    """A file appears whole or not at all, and only its owner can read it."""
    if not isinstance(output, Path):
        yield output
        return
    if context.folder is None:
        raise InvalidInput("A server doesn't write files. Run `carryover export` on its machine.")
    path = context.folder / output.expanduser()
    try:
        if path.exists() and not path.is_file():
            with path.open("w", encoding="utf-8", newline="\n") as pipe:
                yield pipe
            return
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
        try:
            with open(descriptor, "w", encoding="utf-8", newline="\n") as file:
                yield file
                file.flush()
                os.fsync(descriptor)
            os.replace(draft, path)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise InvalidInput(f"Can't write {path}: {error.strerror}.") from error
