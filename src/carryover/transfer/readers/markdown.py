"""Markdown notes: an instruction file such as CLAUDE.md, a decision record, or a folder of notes.

A short note with front matter is one memory. Any other gives a memory for each of its passages.
"""

import os
import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from carryover.model.digests import short_digest
from carryover.model.limits import NAME_CHARS
from carryover.model.records import DECISION_RECORD, EVENTS, Scope
from carryover.text.private import without_private
from carryover.text.quoting import preview
from carryover.transfer import markdown_export
from carryover.transfer.decisions import status_in
from carryover.transfer.fields import KINDS, STATUSES, meanings, memory_of, plain_name, renamed
from carryover.transfer.items import (
    CONTEXT_CHARS,
    AnyItem,
    Document,
    End,
    Item,
    LinkItem,
    Notice,
    Skipped,
)
from carryover.transfer.notes import Note, notes_in, paths_in
from carryover.transfer.passages import CHECKBOX, Passage, Passages
from carryover.transfer.readers import specstory
from carryover.transfer.rule_files import GLOB_FIELDS, paths_of
from carryover.transfer.source import NOTE_SUFFIXES, Format, Source

_WHOLE_NOTE_CHARS = 2_000
# A longer entry may be shown in part, or not at all.
_SHOWN_WHOLE_CHARS = 500
# Files whose names say nothing of their subject, which their headings do.
_GENERAL_NAMES = ("claude", "agents", "agent", "gemini", "memory", "readme", "notes", "index")
# Instructions in these folders of the user's home hold in every project.
_GLOBAL_FOLDERS = (".claude", ".claude/rules", ".codex", ".gemini")
# Words that front matter uses for other things than Carryover does.
_NOT_FROM_FRONT_MATTER = ("content", "project", "session", "scope")
_OF_A_RECORD = {
    "outcome": {"kind": "decision", "importance": 4},
    "deliberation": {"kind": "fact", "importance": 2, "temporal": "historical"},
}

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_OPEN_WORK = re.compile(
    r"(?:(?:my|open|pending|remaining|future)_)?"
    r"(?:to_?dos?(?:_list)?|tasks|goals|backlog|roadmap|next(?:_steps|_up)?|action_items|work|items)"
)
_LINK = re.compile(r"\[\[([^\[\]|#\n]{1,200})|\]\(([^()#:\n]{1,200}\.md)[)#]")
_INDEX_LINE = re.compile(r"\[[^\]\n]{1,200}\]\(([^()\n]{1,200}\.md)\)")
_INCLUDE = re.compile(r"@[\w~./-]+\.\w+")
# Badges, pictures and a table of contents.
_ONLY_LINKS = re.compile(r"!\[[^\[\]]*\]\([^()]*\)|\[[^\[\]]*\]\(#[^()]*\)")


def fits(source: Source) -> bool:
    if source.path.is_dir():
        return any(paths_in(source.path))
    is_named = source.suffix in (*NOTE_SUFFIXES, ".txt") or source.path.name.endswith("rules")
    return is_named or source.opening.startswith(("#", "- ", "* ", "---"))


def read(source: Source) -> Iterator[AnyItem]:
    topics: dict[str, str] = {}
    links: dict[tuple[str, str], str] = {}
    for note in notes_in(source.path):
        if isinstance(note, Skipped):
            yield note
            continue
        if specstory.is_conversation(note.body):
            yield from specstory.turns_in(note, source.dates)
            continue
        topic = None
        for item in _warning_once(_NoteReader(note, source).items()):
            topic = topic or (item.topic if isinstance(item, Item) else None)
            yield item
        if topic:
            for name in (note.path.stem, note.front.get("name"), note.front.get("title")):
                topics.setdefault(str(name).casefold(), topic)
            links |= {(topic, target): note.name for target in _linked_notes(note)}
    for (topic, target), where in links.items():
        if target in topics:
            yield LinkItem(End(topic), End(topics[target]), "topics", "related", where)
    if source.path.is_dir():
        yield Document(source.path, source.path.name, "")


FORMAT = Format(read, fits, takes_folders=True)


class _NoteReader:
    def __init__(self, note: Note, source: Source) -> None:
        self._note, self._dates, self._in_folder = note, source.dates, source.path.is_dir()
        front = dict(note.front)
        # Claude's memory files have their type under `metadata`.
        if isinstance(front.get("metadata"), dict):
            front = front.pop("metadata") | front
        self._is_ours = front.pop("generator", None) == markdown_export.GENERATOR
        self._fields, self._status = _fields_of(front)
        if day := _DAY.match(note.path.stem):
            self._fields.setdefault("at", day[0])
        is_global = note.path.parent in (Path.home() / name for name in _GLOBAL_FOLDERS)
        scope: Scope = "global" if is_global or front.get("scope") == "global" else "project"
        self._paths = paths_of(note.path, front, None if is_global else source.root)
        # A private span may cover several passages.
        self._text = without_private(note.body)
        self._passages = Passages(self._text, note.path.name)
        key = f"note:{sha256(bytes(note.path.resolve())).hexdigest()[:12]}"
        self._document = Document(note.path, note.name, key, self._text.split("\n"), scope=scope)

    def items(self) -> Iterator[AnyItem]:
        if self._is_ours:
            yield from self._exported()
            return
        if self._is_one_memory():
            yield from self._whole()
        elif not self._passages.all:
            yield Skipped(self._note.name, "It has no text.")
        else:
            for passage in self._passages.all:
                yield from self._pieces(passage)
        yield self._document

    def _is_one_memory(self) -> bool:
        passages, size = self._passages, len(self._text) - self._text.count("\n")
        if not self._note.front or self._has_general_name() or passages.is_record:
            return False
        has_parts = passages.has_sections or self._paths or self._note.path.suffix == ".mdc"
        has_boxes = any(each.tasks or CHECKBOX.match(each.text) for each in passages.all)
        return size <= (_SHOWN_WHOLE_CHARS if has_parts else _WHOLE_NOTE_CHARS) and not has_boxes

    def _has_general_name(self) -> bool:
        return self._note.path.name.partition(".")[0].casefold() in _GENERAL_NAMES

    def _subject(self) -> Any:
        fields, stem = self._fields, self._note.path.stem
        named = fields.get("topic") or fields.get("title") or self._passages.title
        return named or (None if _DAY.fullmatch(stem) or not self._note.path.suffix else stem)

    def _whole(self) -> Iterator[AnyItem]:
        description = self._fields["others"].get("description")
        text = "\n".join(map(str.rstrip, self._text.split("\n"))).strip() or description
        context = self._context(())
        fields: dict[str, Any] = self._fields | {
            "content": text and f"{context}{text}",
            "topic": self._subject(),
            "title": description or self._fields.get("title") or self._passages.title,
            # A key makes an edited note a new version of its memory.
            "external_id": self._fields.get("external_id") or self._document.key,
        }
        if context or any(map(fields["others"].get, GLOB_FIELDS)):
            fields["others"] = fields["others"] | {CONTEXT_CHARS: len(context)}
        yield from self._memory(
            fields, self._note.name, loose_key=not self._fields.get("external_id")
        )

    def _pieces(self, passage: Passage) -> Iterator[AnyItem]:
        where = f"{self._note.name}, line {self._note.first_line + passage.line}"
        if passage.tasks and self._is_open_work(passage):
            for task in passage.tasks:
                yield from self._pieces(task)
        elif passage.text.startswith("@") and all(map(_INCLUDE.fullmatch, passage.text.split())):
            yield Skipped(where, "It includes another file. Import that by itself.")
        elif not self._only_points_elsewhere(passage):
            yield from self._piece(passage, where)

    def _is_open_work(self, passage: Passage) -> bool:
        """Other unticked boxes are a checklist to go through each time, and nobody's goal."""
        above = [name for name in (*passage.headings, passage.lead) if name]
        names = (*above, self._passages.title, self._note.path.stem)
        is_named = any(_OPEN_WORK.fullmatch(plain_name(name or "")) for name in names)
        nearest = above[-1] if above else self._passages.title
        return is_named or not nearest or bool(_DAY.match(nearest)) or self._kind(passage) == "goal"

    def _kind(self, passage: Passage) -> str | None:
        return KINDS.get(plain_name(self._fields.get("kind"))) or _implied_by(passage.headings)

    def _piece(self, passage: Passage, where: str) -> Iterator[AnyItem]:
        text, state = _without_marks(passage.text)
        given = {name: value for name, value in self._fields.items() if value}
        fields: dict[str, Any] = {
            "kind": "pattern" if passage.tasks else _implied_by(passage.headings)
        } | given
        fields |= _OF_A_RECORD.get(passage.part or "", {})
        fields |= {"status": passage.status} if passage.status != "active" else {}
        fields |= {"external_id": None} | state
        if day := next(filter(None, map(_DAY.match, passage.headings)), None):
            fields["at"] = day[0]
        elif passage.part and self._passages.day:
            fields.setdefault("at", self._passages.day)
        context = self._context((*self._names(), *passage.trail))
        context += passage.lead and f"{passage.lead}{_joint(text)}"
        is_long = len(context + text) > _SHOWN_WHOLE_CHARS
        fields |= {
            "content": text and context + text,
            "topic": self._topic(passage),
            # An excerpt of a long entry is shown with its title.
            "title": preview(context, NAME_CHARS).rstrip(":") if is_long else None,
            "others": self._fields["others"] | {CONTEXT_CHARS: len(context)},
        }
        if passage.record:
            fields["others"][DECISION_RECORD] = short_digest(passage.record.encode())
        starts = ("", *(f"{heading}:" for heading in passage.headings))
        leads = ("", passage.lead, passage.lead.rpartition("\n")[2])
        wordings = {f"{s} {f'{lead} {text}'.strip()}".strip(): 0 for s in starts for lead in leads}
        yield from self._memory(fields, where, wordings=tuple(reversed(wordings)))

    def _names(self) -> tuple[str, ...]:
        """What front matter says that the note is for, where its own title may not."""
        others, title = self._fields["others"], self._passages.title
        # With no globs, Cursor applies such a rule only where its description fits.
        is_conditional = others.get("alwaysApply") == "false" and not self._paths
        named = None if is_conditional else self._fields.get("title")
        name = named or others.get("description")
        is_needed = isinstance(name, str) and name != title and (is_conditional or not title)
        return (preview(str(name), 120),) if is_needed else ()

    def _context(self, trail: tuple[str, ...]) -> str:
        applies = f"For {', '.join(self._paths)}" if self._paths else ""
        crumbs = " > ".join(filter(None, (applies, self._status, *trail)))
        return crumbs and f"{crumbs}: "

    def _topic(self, passage: Passage) -> Any:
        headings = [heading for heading in passage.headings if not _DAY.fullmatch(heading)]
        general = self._has_general_name()
        by_note = self._fields.get("topic") or (self._in_folder and not general)
        if headings and not (
            by_note or (self._passages.title and self._passages.is_record and not general)
        ):
            return preview(headings[0], 80)
        return self._subject() if by_note or not general else None

    def _memory(self, fields: dict[str, Any], where: str, **placing: Any) -> Iterator[AnyItem]:
        document, given = self._document, fields | {"paths": list(self._paths)}
        return memory_of(
            given, where, self._dates, scope=document.scope, document=document, **placing
        )

    def _exported(self) -> Iterator[AnyItem]:
        """Carryover's own Markdown export, less what was added for the reader."""
        for line, headings, item in markdown_export.items_in(self._text):
            written, day, entry_id = item
            text, state = _without_marks(written)
            fields = {
                "content": text,
                "kind": _implied_by(headings[-1:]),
                "topic": self._fields.get("topic") or "".join(headings[-2:-1]),
                "at": day,
                "others": {CONTEXT_CHARS: 0},
            }
            where = f"{self._note.name}, line {self._note.first_line + line}"
            scope = self._document.scope
            yield from memory_of(
                fields | state, where, self._dates, scope=scope, rendering_of=entry_id
            )

    def _only_points_elsewhere(self, passage: Passage) -> bool:
        """To another part of the note, or to a note that is imported beside it."""
        listed = _INDEX_LINE.match(passage.text)
        if listed and self._in_folder and self._note.path.stem.casefold() in ("memory", "index"):
            return os.path.isfile(self._note.path.parent / unquote(listed[1]))
        rest, links = _ONLY_LINKS.subn("", passage.text)
        return bool(links) and not any(map(str.isalpha, re.sub(r"\[\]\([^()]*\)", "", rest)))


def _without_marks(text: str) -> tuple[str, dict[str, str]]:
    """The text, and what its box or its being struck through says of it."""
    state = {}
    if box := CHECKBOX.match(text):
        text, state = text[box.end() :], {"kind": "goal"}
        state |= {} if box[1] == " " else {"status": "done"}
    if re.fullmatch(r"(?s)~~(?!~)(?:(?!~~).)+~~", text):
        text, state["status"] = text[2:-2], "retracted"
    return text, state


def _joint(text: str) -> str:
    return "\n" if "\n" in text and not text[0].isalpha() else " "


def _warning_once(items: Iterator[AnyItem]) -> Iterator[AnyItem]:
    """Every passage of a note has the same front matter, and so the same faults."""
    said = set()
    for item in items:
        if not isinstance(item, Notice):
            yield item
        elif item.reason not in said:
            said.add(item.reason)
            yield item


def _fields_of(front: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """Also its status in words, if that is one that no entry can have, such as a draft's."""
    fields = renamed(front, meanings(list(front), _NOT_FROM_FRONT_MATTER))
    written = fields.get("status")
    status = STATUSES.get(plain_name(written))
    can_be_done = KINDS.get(plain_name(fields.get("kind"))) in ("goal", "debt", "error")
    if status == "done" and not can_be_done:
        # What a finished note says is still true.
        fields["others"]["status"] = fields.pop("status")
    elif written and isinstance(written, str) and not status:
        return fields | {"status": status_in(written)}, f"Status: {preview(written, 160)}"
    return fields, ""


def _implied_by(headings: tuple[str, ...]) -> str | None:
    """A heading such as "Key decisions" or "Known issues" gives the kind of what is under it."""
    for heading in reversed(headings):
        name = plain_name(heading).removesuffix("s")
        for word in (name, name.rpartition("_")[2]):
            kind = KINDS.get(word)
            # "Non-goals" and "Design goals" are nothing to be done.
            is_partial = word != name and (kind == "goal" or name.startswith(("non_", "anti_")))
            if not (is_partial or kind in (None, "map", *EVENTS) or word in ("user", "task")):
                return kind
    return None


def _linked_notes(note: Note) -> Iterator[str]:
    for wiki, relative in _LINK.findall(note.body):
        name = PurePosixPath(unquote(wiki or relative).strip()).name
        yield name.casefold().removesuffix(".md")
