"""The Markdown export: a note for each topic, linked as Obsidian links them."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from textwrap import indent
from typing import Any, NamedTuple

import yaml

from carryover.model.filters import EVERY_ENTRY, EntryFilter
from carryover.model.ids import short_id
from carryover.model.records import Entry, Link, Topic
from carryover.model.replies import day
from carryover.store.transaction import Transaction
from carryover.text.markdown import Markdown, level_of, start_of, words_of
from carryover.text.quoting import printable
from carryover.transfer.escapes import escaped, file_name, one_line, tag_name, unescaped

GENERATOR = "carryover"

_SECTIONS = {
    "map": "Overview", "goal": "Goals", "constraint": "Constraints", "decision": "Decisions",
    "preference": "Preferences", "fact": "Facts", "pattern": "Patterns", "error": "Errors",
    "debt": "Debts", "episode": "Sessions", "turn": "Conversation", "retired": "No longer true",
}  # fmt: skip
_DETAILS = re.compile(r"— (\d{4}-\d\d-\d\d)?.* \^([0-9a-f]{12})")
_GLOBAL = "Global"


class Page(NamedTuple):
    # Within the export, with no suffix: `shop/deploy`.
    path: str
    text: str


class _Subject(NamedTuple):
    """What a note is about: a topic, or those entries of a project that have none."""

    path: str
    title: str
    project: str | None
    topic: Topic | None = None


class Pages:
    """Only one note's entries are in memory at a time."""

    def __init__(self, tx: Transaction, project: str | None) -> None:
        self._tx, self._entries = tx, EVERY_ENTRY._replace(project=project)
        self._projects = {None: _GLOBAL} | {each.id: each.name for each in tx.projects.all()}
        self._taken = {"index"}
        self._folders = {key: self._free(file_name(name)) for key, name in self._projects.items()}
        used = tx.entries.count_by("topic", self._entries)
        topics = [t for t in tx.topics.all() if t.id in used or project in (None, t.project)]
        topics.sort(key=lambda topic: (topic.name.casefold(), topic.id))
        self._topics = {t.id: self._subject(t.name, t.project, t) for t in topics}
        loose: dict[tuple[str | None, str], list[str]] = {}
        for entry in tx.entries.stream(self._entries):
            if entry.topic not in self._topics:
                loose.setdefault((entry.project, _loose_title(entry)), []).append(entry.id)
        self._others = {self._subject(title, key): ids for (key, title), ids in loose.items()}
        self._subjects = [*self._topics.values(), *self._others]
        self._subjects.sort(key=lambda subject: self._folders[subject.project])
        self.paths = ["Index", *(subject.path for subject in self._subjects)]
        self.entries = sum(used.values())

    def notes(self) -> Iterator[Page]:
        yield Page("Index", _front_matter({}) + "\n".join(self._index()))
        for subject in self._subjects:
            front = self._properties(subject)
            lines = self._lines(subject, "#", linked=True)
            yield Page(subject.path, _front_matter(front) + "\n".join(lines))

    def document(self) -> Iterator[str]:
        """Everything as one note."""
        yield _front_matter({})
        for project, subjects in groupby(self._subjects, lambda subject: subject.project):
            yield f"# {one_line(self._projects.get(project, _GLOBAL))}\n\n"
            for subject in subjects:
                yield "\n".join(self._lines(subject, "##", linked=False)) + "\n"

    def _subject(self, title: str, project: str | None, topic: Topic | None = None) -> _Subject:
        project = project if project in self._folders else None
        path = self._free(f"{self._folders[project]}/{file_name(title)}")
        return _Subject(path, title, project, topic)

    def _free(self, path: str) -> str:
        """Some file systems take names that differ in case for the same."""
        free, number = path, 1
        while free.casefold() in self._taken:
            number += 1
            free = f"{path} {number}"
        self._taken.add(free.casefold())
        return free

    def _index(self) -> Iterator[str]:
        yield "# Memory\n"
        for project, subjects in groupby(self._subjects, lambda subject: subject.project):
            yield f"## {one_line(self._projects[project])}\n"
            for subject in subjects:
                summary = subject.topic and subject.topic.summary
                yield f"- {_link(subject)}" + (f": {one_line(summary)}" if summary else "")
            yield ""

    def _properties(self, subject: _Subject) -> dict[str, Any]:
        topic = subject.topic
        place = (
            {"project": self._projects[subject.project]} if subject.project else {"scope": "global"}
        )
        if topic is None:
            return place
        about = {"domain": topic.domain, "tags": [tag_name(tag) for tag in topic.tags]}
        return {"topic": topic.name, **place, **about, "created": topic.created.date()}

    def _lines(self, subject: _Subject, level: str, *, linked: bool) -> Iterator[str]:
        yield f"{level} {one_line(subject.title)}\n"
        if subject.topic and subject.topic.summary:
            yield f"> {one_line(subject.topic.summary)}\n"
        entries = list(map(self._as_it_stands, self._entries_of(subject)))
        ties = _by_end(self._tx.links.touching([entry.id for entry in entries]))
        for section, title in _SECTIONS.items():
            if listed := [entry for entry in entries if _section(entry) == section]:
                yield f"{level}# {title}\n"
                for entry in listed:
                    yield self._item(entry, ties.get(entry.id, []), linked)
                yield ""
        if related := list(self._related(subject, linked)):
            yield from (f"{level}# Related topics\n", *related, "")

    def _entries_of(self, subject: _Subject) -> list[Entry]:
        if subject.topic:
            return self._tx.entries.find(
                self._entries._replace(topics=[subject.topic.id]), "oldest"
            )
        return list(filter(None, map(self._tx.entries.get, self._others[subject])))

    def _as_it_stands(self, entry: Entry) -> Entry:
        """What was made from a retired entry is withheld, and so no longer true either."""
        in_doubt = entry.derived_from and entry.status == "active"
        withheld = in_doubt and not self._tx.entries.first(EntryFilter(ids=[entry.id]))
        return entry._replace(status="superseded") if withheld else entry

    def _related(self, subject: _Subject, linked: bool) -> Iterator[str]:
        own = subject.topic.id if subject.topic else ""
        for link in self._tx.links.touching([own]):
            if other := self._topics.get(link.target if link.source == own else link.source):
                name = _link(other) if linked else one_line(other.title)
                note = f": {one_line(link.note)}" if link.note else ""
                yield f"- {name} ({one_line(link.type)}){note}"

    def _item(self, entry: Entry, ties: list[str], linked: bool) -> str:
        text = escaped(entry.content.strip())
        if _section(entry) == "retired":
            text = f"~~{text}~~"
        elif entry.kind == "goal":
            text = f"[{'x' if entry.status == 'done' else ' '}] {text}"
        others = [("replaced by", entry.superseded_by), *(("see", other) for other in ties)]
        references = [
            f"{label} {reference}"
            for label, other in others
            if other and (reference := self._reference(other, linked))
        ]
        details = " · ".join([*_details(entry), *references])
        lines = f"{text}\n— {details} ^{short_id(entry.id)}"
        return f"- {indent(lines, '  ')[2:]}"

    def _reference(self, entry_id: str, linked: bool) -> str | None:
        other, block = self._tx.entries.get(entry_id), short_id(entry_id)
        subject = self._topics.get(other.topic or "") if other else None
        return subject and f"[[{subject.path if linked else ''}#^{block}|{block}]]"


def items_in(text: str) -> Iterator[tuple[int, tuple[str, ...], tuple[str, str | None, str]]]:
    """Of each list item that `Pages` wrote: its line, its headings, and its text, day and id."""
    markdown, above = Markdown(text), dict[int, str]()
    for block in markdown.blocks:
        if block.type == "heading":
            above = {level: title for level, title in above.items() if level < level_of(block)}
            above[level_of(block)] = unescaped(words_of(block))
        for item in block.children if block.type == "bullet_list" else ():
            written, _, last_line = markdown.source(item).rpartition("\n")
            if details := _DETAILS.fullmatch(last_line.strip()):
                found = unescaped(written), details[1], details[2]
                yield start_of(item), tuple(above.values()), found


def _loose_title(entry: Entry) -> str:
    if entry.kind == "turn":
        return f"Conversation {day(entry.at) or short_id(entry.session or '')}"
    if entry.role == "commit":
        return f"History {entry.at.year if entry.at else ''}"
    if entry.role in ("persona", "doctrine"):
        return entry.role.capitalize()
    return "Sessions" if entry.kind == "episode" else "Other"


def _section(entry: Entry) -> str:
    return "retired" if entry.status in ("superseded", "retracted") else entry.kind


def _details(entry: Entry) -> Iterator[str]:
    yield day(entry.at) or "undated"
    labelled = {"": entry.title, "by ": entry.by, "why: ": entry.rationale}
    yield from (f"{label}{one_line(value)}" for label, value in labelled.items() if value)
    if entry.due:
        yield f"due {day(entry.due)}"
    if entry.paths:
        yield f"for {one_line(', '.join(entry.paths))}"
    if entry.guard:
        yield f"forbids {one_line(', '.join(entry.guard.commands + entry.guard.paths))}"
    if entry.pinned:
        yield "pinned"
    if entry.status != "active":
        yield entry.status
    if entry.origin != "own":
        yield one_line(entry.origin)
    yield from (f"from {one_line(source.reference)}" for source in entry.sources)
    if entry.tags:
        yield " ".join(f"#{tag_name(tag)}" for tag in entry.tags)


def _by_end(links: Iterable[Link]) -> dict[str, list[str]]:
    ends: dict[str, list[str]] = {}
    for link in links:
        ends.setdefault(link.source, []).append(link.target)
        ends.setdefault(link.target, []).append(link.source)
    return ends


def _link(subject: _Subject) -> str:
    return f"[[{subject.path}|{file_name(subject.title)}]]"


def _front_matter(properties: dict[str, Any]) -> str:
    given = {name: value for name, value in properties.items() if value} | {"generator": GENERATOR}
    return f"---\n{printable(yaml.safe_dump(given, allow_unicode=True, sort_keys=False))}---\n\n"
