"""Keeping the entries of a file of notes in step with the file.

The store notes which entries each file has given, so that one is retired when its line is gone.
Release 0.1 stored pieces bare, without their headings. Those are mended where they stand.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from carryover.entries.context import Work
from carryover.entries.duplicates import with_same_key
from carryover.entries.save import change
from carryover.model.filters import EntryFilter
from carryover.model.records import KNOWLEDGE, Entry
from carryover.store.records.state import Personal
from carryover.text.sameness import fingerprint
from carryover.transfer.items import CONTEXT_CHARS, Document, Item
from carryover.transfer.known import Recognised, as_supplied, is_undoing, keyed_id
from carryover.transfer.report import Report
from carryover.transfer.runs import RUNS, Run, digest_of

NOT_IN_ITS_FILE = "Its file no longer has it."

_MENDED = "mended"

# By scope and the fingerprint of what the file said. Two headings may have had the same line.
_ByText = defaultdict[tuple[str, str], list[Entry]]


def is_bare(entry: Entry) -> bool:
    return not (CONTEXT_CHARS in entry.metadata or entry.external_id or entry.session)


def is_edited(work: Work, entry: Entry) -> bool:
    return entry.content != as_supplied(work.tx.versions.history(entry.id))[-1].content


def with_context(bare: Entry, piece: Entry) -> Entry:
    return bare._replace(
        content=piece.content,
        kind=piece.kind,
        title=piece.title,
        temporal=piece.temporal,
        importance=piece.importance,
        at=bare.at or piece.at,
        paths=piece.paths or bare.paths,
        metadata={**bare.metadata, **piece.metadata, _MENDED: True},
    )


class Documents:
    """For one pass over a source."""

    def __init__(self, run: Run, report: Report) -> None:
        self._run, self._report = run, report
        self._first_stored_bare: dict[str | None, _ByText] = {}
        self._of_this_file: set[str] = set()
        self._of_this_pass: set[str] = set()
        self._retired: set[str] = set()

    def recognise(self, work: Work, item: Item) -> Recognised | None:
        """A piece that was stored in another form, so that its text and id don't find it."""
        if not (item.document and item.wordings):
            return None
        if work.tx.erasure.is_forgotten(keyed_id(work, item.document.key)) or any(
            work.tx.erasure.is_forgotten(content=wording) for wording in item.wordings
        ):
            return Recognised("forgotten", "")
        whole = with_same_key(work, item.document.key, work.project_id)
        if whole and _was_changed_here(work, whole):
            return Recognised("same", whole.id)
        stored = self._stored_bare(work)
        for wording in (item.entry.content, *item.wordings):
            alike = stored.get((item.entry.scope, fingerprint(wording)), [])
            for held in (each for each in alike if is_bare(each) or wording == item.entry.content):
                alike.remove(held)
                is_to_mend = is_bare(held) and not _was_changed_here(work, held)
                return Recognised("bare" if is_to_mend else "same", held.id, held)
        return None

    def note(self, entry: Entry) -> None:
        self._of_this_file.add(entry.id)

    def finish(self, work: Work, document: Document) -> None:
        """Retire what the file gave before and gives no more, unless another file gives it."""
        has, self._of_this_file = self._of_this_file, set()
        self._of_this_pass |= has
        section = Personal(f"documents:{work.project_id if document.scope == 'project' else ''}")
        is_here = work.context.folder is not None
        path = document.path.resolve() if is_here else document.path
        if path.is_dir() if is_here else document.files is not None:
            exists = Path.exists if is_here else {*map(Path, document.files or ())}.__contains__
            files = map(Path, work.tx.state.latest(section))
            for file in [f for f in files if f.is_relative_to(path) and not exists(f)]:
                self._update(work, section, file, set(), set())
            left = self._left_bare(work, document)
        else:
            whole = with_same_key(work, document.key, work.project_id)
            left = self._left_bare(work, document) | ({whole.id} if whole else set())
        self._update(work, section, path, has, left)

    def _update(self, work: Work, section: str, path: Path, has: set[str], left: set[str]) -> None:
        before = work.tx.state.get(section, str(path)) or {"has": [], "had": []}
        # What it once had is kept, since undoing an import can bring that back.
        had = left.union(before["has"], before["had"]) - has
        gone = [entry for entry in map(work.tx.entries.get, sorted(had)) if entry]
        due = [entry for entry in gone if self._is_due(work, entry)]
        elsewhere = set(_given_by_others(work, section, path)) if due else set()
        for entry in (entry for entry in due if entry.id not in elsewhere):
            self._retired.add(entry.id)
            self._report.retire(entry.id)
            if self._report.run:
                change(work, entry._replace(status="superseded"), "superseded", NOT_IN_ITS_FILE)
                self._run.revised(work.tx, entry)
        record = {"has": sorted(has), "had": [entry.id for entry in gone]}
        if self._report.run and record != before:
            work.tx.state.put(section, str(path), record)

    def _is_due(self, work: Work, entry: Entry) -> bool:
        """What the user saved, edited, pinned or restored here is theirs to retire."""
        if entry.id in self._of_this_pass or entry.id in self._retired:
            return False
        if entry.status != "active" or entry.pinned or entry.confirmations:
            return False
        history = work.tx.versions.history(entry.id)
        restored = any(each.action == "restored" and not is_undoing(each) for each in history)
        return entry.origin == self._origin and not (restored or is_edited(work, entry))

    @property
    def _origin(self) -> str:
        return f"import:{self._report.format}"

    def _stored_bare(self, work: Work) -> _ByText:
        """Those that no piece of this pass has been matched with yet."""
        if work.project_id not in self._first_stored_bare:
            found = self._first_stored_bare[work.project_id] = _ByText(list)
            where = imported_by(work.applying, self._origin)._replace(statuses=None)
            for entry in work.tx.entries.stream(where):
                if is_bare(entry) or _MENDED in entry.metadata:
                    said = as_supplied(work.tx.versions.history(entry.id))[-1].content
                    found[entry.scope, fingerprint(said)].append(entry)
        return self._first_stored_bare[work.project_id]

    def _left_bare(self, work: Work, document: Document) -> set[str]:
        """Those that came from this path, and those whose lines are now cut differently."""
        bare = [e for alike in self._stored_bare(work).values() for e in alike if is_bare(e)]
        runs = work.tx.state.latest(RUNS).items() if bare else ()
        ours = {run for run, record in runs if record["source"] == digest_of(str(document.path))}
        lines = set(map(_words, document.lines)) if bare else set()
        return {
            entry.id
            for entry in bare
            if entry.import_run in ours
            or (lines and lines >= set(map(_words, entry.content.splitlines())))
        }


def imported_by(where: EntryFilter, origin: str) -> EntryFilter:
    return where._replace(origins=[origin], kinds=KNOWLEDGE, roles=[None])


def _was_changed_here(work: Work, entry: Entry) -> bool:
    is_dropped = work.tx.versions.history(entry.id)[-1].note == NOT_IN_ITS_FILE
    is_retired = entry.status in ("superseded", "retracted") and not is_dropped
    return is_retired or is_edited(work, entry)


def _given_by_others(work: Work, section: str, path: Path) -> Iterator[str]:
    for name, record in work.tx.state.latest(section).items():
        if Path(name) != path and (work.context.folder is None or Path(name).exists()):
            yield from record["has"]


def _words(line: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", line))
