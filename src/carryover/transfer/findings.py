"""For `doctor`: the notes that release 0.1 imported without their headings, globs or status."""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from carryover.entries.context import Context, Work
from carryover.model.filters import EntryFilter
from carryover.model.findings import Finding
from carryover.model.projects import folders_of
from carryover.model.records import Entry
from carryover.text.quoting import counted, preview
from carryover.transfer.documents import imported_by, is_bare, is_edited
from carryover.transfer.items import CONTEXT_CHARS
from carryover.transfer.rule_files import GLOB_FIELDS
from carryover.transfer.runs import RUNS, digest_of

_PATHS_TRIED = 200_000
_CLIENT_FOLDERS = (".claude", ".codex", ".gemini")
_NOT_SEARCHED = (".git", ".venv", "node_modules", "__pycache__")


def notes_to_mend(context: Context) -> Iterator[Finding]:
    with context.read_everywhere() as work:
        entries = work.tx.entries.stream(imported_by(EntryFilter(), "import:markdown"))
        bare = [entry for entry in entries if _lacks_context(work, entry)]
        runs, projects = work.tx.state.latest(RUNS), {p.id: p for p in work.tx.projects.all()}
    sources = [runs.get(entry.import_run or "", {}).get("source", "") for entry in bare]
    samples = dict(zip(sources, bare, strict=True))
    homes = [projects[each] for each in {entry.project for entry in bare} if each in projects]
    folders = [Path(folder) for project in homes for folder in folders_of(project)]
    paths = _paths_of(set(samples), [*folders, *(Path.home() / name for name in _CLIENT_FOLDERS)])
    for source, count in Counter(sources).items():
        entry, project = samples[source], projects.get(samples[source].project or "")
        origin = paths.get(source) or f"the notes that have {preview(entry.content, 60)!r}"
        message = (
            f"{counted(count, 'entry', 'entries')} from {origin} came without headings, "
            "so a ban may read as advice."
        )
        place = f" in {next(iter(folders_of(project)), project.name)}" if project else ""
        remedy = f"Run `carryover import {paths.get(source, 'PATH')}`{place}."
        yield Finding("Imports", "warning", message, remedy)


def _lacks_context(work: Work, entry: Entry) -> bool:
    lost_globs = any(map(entry.metadata.get, GLOB_FIELDS)) and CONTEXT_CHARS not in entry.metadata
    return (is_bare(entry) or lost_globs) and not is_edited(work, entry)


def _paths_of(digests: set[str], folders: list[Path]) -> dict[str, str]:
    """A run keeps only a digest of its source's path, so the likely paths are tried."""
    found: dict[str, str] = {}
    for path in islice(_paths_in(folders), _PATHS_TRIED if digests else 0):
        if (digest := digest_of(path)) in digests:
            found[digest] = path
        if len(found) == len(digests):
            break
    return found


def _paths_in(folders: list[Path]) -> Iterator[str]:
    for folder in folders:
        for parent, below, files in os.walk(folder):
            below[:] = [name for name in below if name not in _NOT_SEARCHED]
            yield parent
            yield from (os.path.join(parent, name) for name in files)
