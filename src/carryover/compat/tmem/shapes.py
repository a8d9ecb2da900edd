"""Carryover's records in tmem's JSON."""

import json
from datetime import datetime

from carryover.compat.rows import own_fields
from carryover.memory import Memory
from carryover.model.consolidated import SceneText
from carryover.model.dialects import TMEM_PRIORITY_STEP, importance_of, tmem_slug
from carryover.model.filters import EntryFilter
from carryover.model.ids import short_id
from carryover.model.records import KNOWLEDGE, Entry, Kind
from carryover.model.replies import Reply

KIND_OF_TYPE: dict[str, Kind] = {
    "episodic": "fact",
    "semantic": "fact",
    "persona": "preference",
    "instruction": "constraint",
}

_TYPE_OF_KIND: dict[Kind, str] = {
    "episode": "episodic",
    "error": "episodic",
    "preference": "persona",
    "constraint": "instruction",
}
# A rewrite of one scene or persona changes up to this many entries, and makes one line.
_CHANGES_PER_LINE = 20


def pool(memory: Memory) -> EntryFilter:
    """The atoms that apply here."""
    return memory.records.caller().applying._replace(kinds=[*KNOWLEDGE, "episode"], roles=[None])


def type_of(atom: Entry) -> str:
    """An episodic atom of tmem's is a fact here, and shows as what it came as."""
    is_episodic = atom.kind == "fact" and own_fields(atom, "tmem").get("type") == "episodic"
    return "episodic" if is_episodic else _TYPE_OF_KIND.get(atom.kind, "semantic")


def priority_of(atom: Entry) -> int:
    """The one that it came with, until its importance is changed."""
    given = own_fields(atom, "tmem").get("priority")
    if isinstance(given, int | float) and importance_of(given) == atom.importance:
        return int(given)
    return atom.importance * TMEM_PRIORITY_STEP


def iso(time: datetime | None) -> str:
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z") if time else ""


def atom_rows(memory: Memory, atoms: list[Entry]) -> dict[str, list[Reply]]:
    topics = {topic.id: topic.name for topic in memory.records.topics()}
    history = memory.records.history(atoms)
    rows: dict[str, list[Reply]] = {"project": [], "global": []}
    for atom in atoms:
        # An atom that others were folded into keeps the times at which those were said.
        folded = atom.metadata.get("timestamps")
        said = [*(folded if isinstance(folded, list) else ()), atom.at and atom.at.isoformat()]
        times = sorted(str(time).replace("+00:00", "Z") for time in said if time) or [""]
        session = short_id(atom.session) if atom.session else ""
        row = {
            "record_id": short_id(atom.id),
            "content": atom.content,
            "type": type_of(atom),
            "priority": priority_of(atom),
            "scene_name": topics.get(atom.topic or "", ""),
            "session_key": session,
            "session_id": session,
            "timestamp_str": iso(atom.at),
            "timestamp_start": times[0],
            "timestamp_end": times[-1],
            "created_time": iso(atom.at),
            "updated_time": iso(history[atom.id][-1].since),
            "metadata_json": json.dumps({"kind": atom.kind, "origin": atom.origin}),
        }
        rows[atom.scope].append(row)
    return rows


def scene_row(scene: SceneText) -> Reply:
    """Every value is a string, as in tmem. No file stands behind a scene, so it has no path."""
    return {
        "name": scene.topic.name,
        "filename": f"{tmem_slug(scene.topic.name)}.md",
        "filepath": "",
        "created": iso(scene.topic.created),
        "updated": iso(scene.updated),
        "summary": scene.summary,
        "heat": str(scene.heat),
    }


def counts(memory: Memory) -> Reply:
    by_scope = {scope: dict.fromkeys(KIND_OF_TYPE, 0) for scope in ("global", "project")}
    where = pool(memory)
    for atom in memory.records.entries(where):
        by_scope[atom.scope][type_of(atom)] += 1
    status = {key: {"total": sum(each.values()), "byType": each} for key, each in by_scope.items()}
    return status if where.project else {**status, "project": None}


def changelog(memory: Memory, last: int) -> list[tuple[Reply, Entry]]:
    """A line only names an atom: the window alone says what a run has read."""
    where = pool(memory)._replace(statuses=None, roles=None, with_withheld=True)
    entries = memory.records.entries(where, "changed", last * _CHANGES_PER_LINE)
    topics = {topic.id: topic for topic in memory.records.topics()}
    lines: dict[object, tuple[Reply, Entry]] = {}
    for *_, version in memory.records.history(entries).values():
        entry, topic = version.entry, topics.get(version.entry.topic or "")
        if entry.role is None:
            key, line = entry.id, {"action": version.action, "type": "l1"}
            line |= {"memoryType": type_of(entry), "id": short_id(entry.id)}
        elif entry.role in ("scene", "bullet") and topic:
            action = "created" if topic.created == version.recorded else "updated"
            key, line = topic.id, {"action": action, "type": "scene", "name": topic.name}
        elif entry.role in ("persona", "doctrine"):
            key, line = entry.role, {"action": "updated", "type": "persona", "name": entry.role}
        else:
            continue
        line |= {"timestamp": iso(version.recorded), "scope": entry.scope}
        lines.setdefault((key, version.recorded), (line, entry))
    return list(lines.values())[:last]
