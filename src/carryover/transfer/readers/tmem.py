"""A tmem home: a global store and one for each project, with atoms, scenes and a persona."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from carryover.model.dialects import importance_of, tmem_slug
from carryover.model.errors import InvalidInput
from carryover.store.foreign import rows_of
from carryover.transfer.fields import memory_of
from carryover.transfer.files import json_of, mapping_in, number_in, objects_of, text_in, text_of
from carryover.transfer.items import NO_PROJECT, AnyItem, Credit, Distilled, Item, Notice, Skipped
from carryover.transfer.source import Format, Source
from carryover.transfer.times import Dates

_KINDS = {"persona": "preference", "instruction": "constraint"}
_PARTS = ("index.db", "scene_blocks")
_META_START, _META_END = "-----META-START-----", "-----META-END-----"
_AUTO_CAPTURED = re.compile(r"(?i)auto_captured\W+true")
_AS_A_TURN = {"kind": "turn", "by": "user", "topic": None, "temporal": None}
_SEPARATORS = re.compile(r"[/\\:]")


def fits(source: Source) -> bool:
    return source.path.name == "index.db" or any(_stores(source.path))


def read(source: Source) -> Iterator[AnyItem]:
    path, dates = source.path, source.dates
    root = path if path.is_dir() else path.parent
    if not any(_stores(root)):
        raise InvalidInput(f"{path} is no tmem home: it has no index.db or scene_blocks.")
    watermarks = _watermarks(root, dates)
    global_atoms: dict[str, datetime] = {}
    # A rule of the persona may be tagged with a project, which must be there by then.
    personas: list[Distilled] = []
    for store in _stores(root):
        project = _project_of(store)
        where = "" if store == root else f"{store.relative_to(root).as_posix()}/"
        changed = global_atoms if project == NO_PROJECT else {}
        # A scene's file has only the slug of its name, and its atoms have the name.
        names: dict[str, str] = {}
        for item in _atoms(store, project, where, dates, changed):
            if isinstance(item, Item) and item.topic:
                # tmem's own slugs have only ASCII letters, and at most 80.
                in_ascii = item.topic.lower().encode("ascii", "ignore").decode()
                for slug in (tmem_slug(item.topic), tmem_slug(in_ascii)[:80]):
                    names.setdefault(slug, item.topic)
            yield item
        for file in [*sorted(store.glob("scene_blocks/*.md")), *store.glob("persona.md")]:
            name = where + file.relative_to(store).as_posix()
            try:
                distilled = _distilled(file, project, name, dates)
                if distilled.role == "persona":
                    personas.append(distilled)
                else:
                    yield distilled._replace(name=names.get(file.stem, file.stem))
            except (InvalidInput, OSError) as error:
                yield Skipped(name, str(error))
        if watermark := watermarks.get(store.name):
            atoms = {key for key, at in (global_atoms | changed).items() if at <= watermark}
            yield Credit(project, watermark, atoms, "state.json")
    yield from personas


FORMAT = Format(read, fits, takes_folders=True)


def _watermarks(root: Path, dates: Dates) -> dict[str, datetime | None]:
    """By slug. Without one, the first run reads every atom."""
    with suppress(InvalidInput, OSError):
        projects = mapping_in(mapping_in(json_of(root / "state.json")).get("projects"))
        return {
            slug: dates.optional(mapping_in(state).get("last_consolidated"), "state.json")
            for slug, state in projects.items()
        }
    return {}


def _stores(root: Path) -> Iterator[Path]:
    for folder in (root, root / "global", *sorted(root.glob("projects/*"))):
        has_others = folder != root and (
            (folder / "persona.md").exists() or any(folder.glob("records/*.jsonl"))
        )
        if has_others or any((folder / part).exists() for part in _PARTS):
            yield folder


def _project_of(store: Path) -> str | None:
    if store.parent.name != "projects":
        return NO_PROJECT if store.name == "global" else None
    slug = store.name
    drive = re.match(r"([A-Za-z])--", slug) if os.name == "nt" else None
    start = Path(f"{drive[1]}:/" if drive else "/")
    folder = _folder_for(start, slug[drive.end() if drive else 0 :].lstrip("-"))
    return str(folder) if folder else slug.strip("-.~") or None


def _folder_for(parent: Path, slug: str) -> Path | None:
    """A dash of a slug may be a separator or part of a name, which only the disk can tell."""
    if not slug:
        return parent
    ends = [dash.start() for dash in re.finditer("-", slug)]
    for end in [*ends, len(slug)]:
        name = slug[:end]
        is_there = name.strip(".") and not _SEPARATORS.search(name) and os.path.isdir(parent / name)
        if is_there and (found := _folder_for(parent / name, slug[end + 1 :])):
            return found
    return None


def _atoms(
    store: Path, project: str | None, where: str, dates: Dates, changed: dict[str, datetime]
) -> Iterator[AnyItem]:
    """Notes in `changed` when each was last changed."""
    for found in _rows(store, where):
        if isinstance(found, Notice | Skipped):
            yield found
            continue
        place, row = found
        fields = _fields(row)
        latest = row.get("updated_time") or row.get("updatedAt") or fields["at"]
        if fields["external_id"] and (at := dates.optional(latest, place)):
            changed[fields["external_id"]] = at
        scope = "global" if fields["kind"] == "preference" else None
        yield from memory_of(fields, place, dates, project=project, scope=scope)


def _rows(store: Path, where: str) -> Iterator[tuple[str, Mapping[str, Any]] | Notice | Skipped]:
    if (store / "index.db").exists():
        try:
            for row in rows_of(store / "index.db", "l1_records"):
                yield f"{where}index.db, {row.get('record_id')}", row
        except InvalidInput as error:
            yield Skipped(f"{where}index.db", str(error))
        return
    for file in sorted(store.glob("records/*.jsonl")):
        name = f"{where}records/{file.name}"
        yield Notice(name, "With no index.db, atoms that were deleted in tmem are imported too.")
        for found in objects_of(file):
            if isinstance(found, Skipped):
                yield found._replace(where=f"{name}, {found.where}")
            else:
                yield f"{name}, {found[0]}", found[1]


def _fields(atom: Mapping[str, Any]) -> dict[str, Any]:
    """The database and the log have different names for the same fields."""
    sort, priority = text_in(atom.get("type")), number_in(atom.get("priority"))
    key = atom.get("record_id") or atom.get("id")
    own = {"type": sort} if priority is None else {"type": sort, "priority": priority}
    metadata = atom.get("metadata_json") or atom.get("metadata")
    fields = {
        "content": atom.get("content"),
        "kind": _KINDS.get(sort, "fact"),
        "temporal": "historical" if sort == "episodic" else None,
        "topic": atom.get("scene_name"),
        "importance": None if priority is None else importance_of(priority),
        "at": atom.get("created_time") or atom.get("createdAt") or atom.get("timestamp_start"),
        "session": atom.get("session_id") or atom.get("sessionId"),
        "external_id": key and f"tmem:{key}",
        "metadata": metadata,
        "others": {"tmem": own},
    }
    # These are prompts as the user typed them, which nobody has judged to be true or lasting.
    is_prompt = fields["topic"] == "auto-capture" or _AUTO_CAPTURED.search(str(metadata))
    return fields | _AS_A_TURN if is_prompt else fields


def _distilled(file: Path, project: str | None, where: str, dates: Dates) -> Distilled:
    text = text_of(file).strip()
    if file.parent.name != "scene_blocks":
        return Distilled("persona" if project == NO_PROJECT else "doctrine", text, where, project)
    head, ended, body = text.removeprefix(_META_START).partition(_META_END)
    lines = (line.partition(":") for line in head.splitlines() if ended)
    meta = {name.strip().lower(): value.strip() for name, _, value in lines}
    return Distilled(
        "scene",
        body if ended else text,
        where,
        project,
        summary=meta.get("summary", ""),
        heat=int(min(max(number_in(meta.get("heat")) or 1, 1), 5)),
        created=dates.optional(meta.get("created"), where),
        updated=dates.optional(meta.get("updated"), where),
    )
