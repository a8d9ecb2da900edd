"""`export`: everything in the store, or in one project, as one consistent snapshot."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from datetime import datetime
from io import StringIO
from pathlib import Path
from typing import TextIO

from carryover.briefing.progress import progress_of, waiting_ids
from carryover.consolidation.credit import distilled_sessions, seen_from
from carryover.entries.context import Context, Work
from carryover.entries.places import locate
from carryover.model.errors import InvalidArgument, InvalidInput, NotFound
from carryover.model.filters import EVERY_ENTRY
from carryover.model.formats import EXPORT_FORMATS
from carryover.model.replies import Reply, compact
from carryover.remote.served import served
from carryover.text.quoting import preview
from carryover.transfer import lossless
from carryover.transfer.destinations import is_edited, new_file, write_note, write_notes
from carryover.transfer.items import Consolidated, FolderMode, History, Record
from carryover.transfer.markdown_export import Pages
from carryover.transfer.source import NOTE_SUFFIXES


def export(
    context: Context, output: Path | TextIO, format_name: str = "jsonl", project: str | None = None
) -> Reply:
    format_name = format_name.strip().lower()
    if format_name not in EXPORT_FORMATS:
        raise InvalidArgument(
            f"format: there is no {format_name!r}. Use: {', '.join(EXPORT_FORMATS)}."
        )
    if isinstance(output, Path):
        if context.folder is None:
            raise InvalidInput("A server writes no files. Run `carryover export` on its machine.")
        output = context.folder / output.expanduser()
    try:
        write = _fetch if context.server else _write
        return {"format": format_name} | write(context, format_name, project, output)
    except OSError as error:
        if not isinstance(output, Path):
            raise
        raise InvalidInput(f"Can't write {output}: {error.strerror}.") from error


def _write(context: Context, format_name: str, project: str | None, output: Path | TextIO) -> Reply:
    write = _write_jsonl if format_name == "jsonl" else _write_markdown
    with context.of_everyone().read_everywhere() as work:
        return write(work, _project_id(work, project), output)


def _fetch(context: Context, format_name: str, project: str | None, output: Path | TextIO) -> Reply:
    """As one file, so that a server never names a path that is written here."""
    note = output if format_name != "jsonl" and isinstance(output, Path) else None
    if note and note.suffix.lower() not in NOTE_SUFFIXES:
        raise InvalidInput("From a server, Markdown is exported as one file. End its name in .md.")
    text, reply = _as_text(context, format_name, project)
    if note:
        _write_one_note(note, [text])
    else:
        with new_file(output) if isinstance(output, Path) else nullcontext(output) as file:
            file.write(text)
    return reply


@served(seconds=600)
def _as_text(context: Context, format_name: str, project: str | None) -> tuple[str, Reply]:
    reply = _write(context, format_name, project, text := StringIO())
    return text.getvalue(), reply


def _write_jsonl(work: Work, project: str | None, output: Path | TextIO) -> Reply:
    with new_file(output) if isinstance(output, Path) else nullcontext(output) as file:
        file.writelines(lossless.lines(_records(work, project)))
    return {"entries": work.tx.entries.count(EVERY_ENTRY._replace(project=project))}


def _write_markdown(work: Work, project: str | None, output: Path | TextIO) -> Reply:
    pages, edited = Pages(work.tx, project), []
    if not isinstance(output, Path):
        output.writelines(pages.document())
    elif output.suffix.lower() not in NOTE_SUFFIXES:
        edited = write_notes(output, pages.paths, pages.notes())
    else:
        _write_one_note(output, pages.document())
    return compact(entries=pages.entries, edited=edited)


def _write_one_note(output: Path, parts: Iterable[str]) -> None:
    if is_edited(output):
        raise InvalidInput(
            f"{output} was edited after it was exported, so it is kept. "
            "Delete it, or choose another path."
        )
    write_note(output, parts)


def _project_id(work: Work, reference: str | None) -> str | None:
    if not reference:
        return None
    if stored := locate(work.tx, work.context.site, reference).stored:
        return stored.id
    raise NotFound(
        f"project: nothing is stored for {preview(reference, 80)!r}. See `carryover project list`."
    )


def _records(work: Work, project: str | None) -> Iterator[Record]:
    """Each after those that it refers to. Tombstones are last, as a text can be learned again."""
    tx, entries = work.tx, EVERY_ENTRY._replace(project=project)
    projects = [each for each in tx.projects.all() if project in (None, each.id)]
    yield from projects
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
    for there in (seen_from(work, each) for each in (projects if project else [None, *projects])):
        if at := progress_of(there).at:
            waiting = tuple(sorted(a for a in waiting_ids(there) if not project or a in included))
            distilled = distilled_sessions(there)
            yield Consolidated(datetime.fromisoformat(at), there.project_id, waiting, distilled)
    if project is None:
        yield from tx.erasure.tombstones()
