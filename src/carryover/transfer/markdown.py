"""Markdown notes: an instruction file such as CLAUDE.md, or a folder of notes.

A short note with front matter is one memory. Any other gives a memory for each of its passages.
"""

import os
import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from carryover.model.records import EVENTS
from carryover.transfer import markdown_export
from carryover.transfer.fields import KINDS, STATUSES, meanings, memory_of, plain_name, renamed
from carryover.transfer.items import AnyItem, End, Item, LinkItem, Notice, Skipped
from carryover.transfer.notes import Note, notes_in
from carryover.transfer.passages import Passage, title_and_passages
from carryover.transfer.times import Dates

_WHOLE_NOTE_CHARS = 2_000
# Files whose names say nothing of their subject, which their headings do.
_GENERAL_NAMES = ("claude", "agents", "agent", "gemini", "memory", "readme", "notes", "index")
# Instructions in these folders of the user's home hold in every project.
_GLOBAL_FOLDERS = (".claude", ".codex", ".gemini")
# Words that front matter uses for other things than Carryover does.
_NOT_FROM_FRONT_MATTER = ("content", "project", "session", "scope")

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_CHECKBOX = re.compile(r"\[([ xX])\]\s+")
_NEGATIVE = re.compile(r"(?i)\b(?:don['’]?ts?|do not|not to|never|avoid|forbidden|deprecated)\b")
_LINK = re.compile(r"\[\[([^\[\]|#\n]{1,200})|\]\(([^()#:\n]{1,200}\.md)[)#]")
_INDEX_LINE = re.compile(r"\[[^\]\n]{1,200}\]\(([^()\n]{1,200}\.md)\)")
_INCLUDE = re.compile(r"@[\w~./-]+\.\w+")


def read(path: Path, dates: Dates) -> Iterator[AnyItem]:
    topics: dict[str, str] = {}
    links: dict[tuple[str, str], str] = {}
    for note in notes_in(path):
        if isinstance(note, Skipped):
            yield note
            continue
        topic = None
        for item in _warning_once(_NoteReader(note, dates, in_folder=path.is_dir()).items()):
            topic = topic or (item.topic if isinstance(item, Item) else None)
            yield item
        if topic:
            for name in (note.path.stem, note.front.get("name"), note.front.get("title")):
                topics.setdefault(str(name).casefold(), topic)
            links |= {(topic, target): note.name for target in _linked_notes(note)}
    for (topic, target), where in links.items():
        if target in topics:
            yield LinkItem(End(topic), End(topics[target]), "topics", "related", where)


class _NoteReader:
    def __init__(self, note: Note, dates: Dates, *, in_folder: bool) -> None:
        self._note, self._dates, self._in_folder = note, dates, in_folder
        front = dict(note.front)
        # Claude's memory files have their type under `metadata`.
        if isinstance(front.get("metadata"), dict):
            front = front.pop("metadata") | front
        self._is_ours = front.pop("generator", None) == markdown_export.GENERATOR
        self._fields = _fields_of(front)
        if day := _DAY.match(note.path.stem):
            self._fields.setdefault("at", day[0])
        is_global = note.path.parent in (Path.home() / name for name in _GLOBAL_FOLDERS)
        self._scope = "global" if is_global or front.get("scope") == "global" else "project"
        self._heading, self._passages = title_and_passages(note.body, note.first_line)

    def items(self) -> Iterator[AnyItem]:
        if self._is_ours:
            yield from self._exported()
        elif self._is_one_memory():
            yield from self._whole()
        elif not self._passages:
            yield Skipped(self._note.name, "It has no text.")
        else:
            for passage in self._passages:
                if passage.text.startswith("@") and all(
                    map(_INCLUDE.fullmatch, passage.text.split())
                ):
                    where = f"{self._note.name}, line {passage.line}"
                    yield Skipped(where, "It includes another file. Import that by itself.")
                elif not self._is_in_an_index(passage):
                    yield from self._part(passage, self._fields | {"external_id": None})

    def _is_one_memory(self) -> bool:
        if not self._note.front or self._has_general_name():
            return False
        is_short = sum(map(len, self._note.body)) <= _WHOLE_NOTE_CHARS
        return is_short and not any(_CHECKBOX.match(passage.text) for passage in self._passages)

    def _has_general_name(self) -> bool:
        return self._note.path.name.partition(".")[0].casefold() in _GENERAL_NAMES

    def _subject(self) -> Any:
        fields, stem = self._fields, self._note.path.stem
        named = fields.get("topic") or fields.get("title") or self._heading
        return named or (None if _DAY.fullmatch(stem) or not self._note.path.suffix else stem)

    def _whole(self) -> Iterator[AnyItem]:
        body = (
            self._note.body[self._passages[0].line - self._note.first_line :]
            if self._passages
            else []
        )
        if any(passage.headings for passage in self._passages):
            body = self._note.body
        description = self._fields["others"].get("description")
        fields = self._fields | {
            "content": "\n".join(map(str.rstrip, body)).strip() or description,
            "topic": self._subject(),
            "title": description or self._fields.get("title") or self._heading,
        }
        # A key makes an edited note a new version of its memory.
        place = sha256(bytes(self._note.path.resolve())).hexdigest()[:12]
        made_up = not fields.get("external_id")
        fields["external_id"] = fields.get("external_id") or f"note:{place}"
        yield from memory_of(
            fields, self._note.name, self._dates, scope=self._scope, loose_key=made_up
        )

    def _part(self, passage: Passage, fields: dict[str, Any], **placing: Any) -> Iterator[AnyItem]:
        text, headings = passage.text, [h for h in passage.headings if not _DAY.fullmatch(h)]
        fields = _implied_by(passage.headings) | {k: v for k, v in fields.items() if v}
        if day := next(filter(None, map(_DAY.match, passage.headings)), None):
            fields["at"] = day[0]
        if box := _CHECKBOX.match(text):
            text = text[box.end() :]
            fields |= {"kind": "goal", "status": "active" if box[1] == " " else "done"}
        if text.startswith("~~") and text.endswith("~~") and text.count("~~") == 2:
            text, fields["status"] = text[2:-2], "retracted"
        # "Commit to main" under "Never" must not be recalled as advice.
        negative = next((f"{h}:" for h in reversed(headings) if _NEGATIVE.search(h)), "")
        fields["content"] = text and " ".join(filter(None, (negative, passage.lead, text)))
        by_note = fields.get("topic") or (self._in_folder and not self._has_general_name())
        if headings and not by_note:
            fields["topic"] = headings.pop(0)
        elif by_note or not self._has_general_name():
            fields["topic"] = self._subject()
        fields["title"] = None if self._is_ours else " > ".join(headings) or fields.get("title")
        where = f"{self._note.name}, line {passage.line}"
        yield from memory_of(fields, where, self._dates, scope=self._scope, **placing)

    def _exported(self) -> Iterator[AnyItem]:
        """Carryover's own Markdown export, less what was added for the reader."""
        for passage in self._passages:
            if found := markdown_export.memory_in(passage.text):
                topic = self._fields.get("topic") or "".join(passage.headings[-2:-1])
                text, day, entry_id = found
                bare = passage._replace(text=text, headings=passage.headings[-1:])
                yield from self._part(bare, {"topic": topic, "at": day}, rendering_of=entry_id)

    def _is_in_an_index(self, passage: Passage) -> bool:
        """Whether it only lists a note that is imported beside it."""
        listed = _INDEX_LINE.match(passage.text)
        if listed and self._in_folder and self._note.path.stem.casefold() in ("memory", "index"):
            return os.path.isfile(self._note.path.parent / unquote(listed[1]))
        return False


def _warning_once(items: Iterator[AnyItem]) -> Iterator[AnyItem]:
    """Every passage of a note has the same front matter, and so the same faults."""
    said = set()
    for item in items:
        if not isinstance(item, Notice):
            yield item
        elif item.reason not in said:
            said.add(item.reason)
            yield item


def _fields_of(front: dict[str, Any]) -> dict[str, Any]:
    fields = renamed(front, meanings(list(front), _NOT_FROM_FRONT_MATTER))
    is_done = STATUSES.get(plain_name(fields.get("status"))) == "done"
    if is_done and KINDS.get(plain_name(fields.get("kind"))) not in ("goal", "debt", "error"):
        # What a finished note says is still true.
        fields["others"]["status"] = fields.pop("status")
    return fields


def _implied_by(headings: tuple[str, ...]) -> dict[str, Any]:
    """A heading such as "Key decisions" or "Known issues" gives the kind of what is under it."""
    for heading in reversed(headings):
        name = plain_name(heading).removesuffix("s")
        for word in (name, name.rpartition("_")[2]):
            kind = KINDS.get(word)
            if kind and kind not in (*EVENTS, "map") and word not in ("user", "task"):
                return {"kind": kind}
    return {}


def _linked_notes(note: Note) -> Iterator[str]:
    for line in note.body:
        for wiki, relative in _LINK.findall(line):
            name = PurePosixPath(unquote(wiki or relative).strip()).name
            yield name.casefold().removesuffix(".md")
