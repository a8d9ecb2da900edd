"""Carryover's records in tmem's JSON."""

import json
from collections import Counter
from datetime import datetime

from carryover.briefing.atoms import pool, timestamps
from carryover.briefing.scenes import SCENE_ROLES, Scene
from carryover.compat.rows import own_fields
from carryover.consolidation.changelog import latest_changes
from carryover.entries.context import Work
from carryover.model.dialects import TMEM_PRIORITY_STEP, importance_of, tmem_slug
from carryover.model.ids import short_id
from carryover.model.records import Entry, Kind, Version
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


def type_of(kind: Kind) -> str:
    return _TYPE_OF_KIND.get(kind, "semantic")


def type_given(atom: Entry) -> str:
    """An episodic atom of tmem's is a fact here, and shows as what it came as."""
    is_episodic = atom.kind == "fact" and own_fields(atom, "tmem").get("type") == "episodic"
    return "episodic" if is_episodic else type_of(atom.kind)


def priority_of(atom: Entry) -> int:
    """The one that it came with, until its importance is changed."""
    given = own_fields(atom, "tmem").get("priority")
    if isinstance(given, int | float) and importance_of(given) == atom.importance:
        return int(given)
    return atom.importance * TMEM_PRIORITY_STEP


def iso(time: datetime | None) -> str:
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z") if time else ""


def atom_rows(work: Work, atoms: list[Entry]) -> dict[str, list[Reply]]:
    topics = {key: t.name for key, t in work.tx.topics.by_id(a.topic for a in atoms).items()}
    rows: dict[str, list[Reply]] = {"project": [], "global": []}
    for atom in atoms:
        times = [time.replace("+00:00", "Z") for time in timestamps([atom])] or [""]
        latest = work.tx.versions.history(atom.id)[-1]
        session = short_id(atom.session) if atom.session else ""
        row = {
            "record_id": short_id(atom.id),
            "content": atom.content,
            "type": type_given(atom),
            "priority": priority_of(atom),
            "scene_name": topics.get(atom.topic or "", ""),
            "session_key": session,
            "session_id": session,
            "timestamp_str": iso(atom.at),
            "timestamp_start": times[0],
            "timestamp_end": times[-1],
            "created_time": iso(atom.at),
            "updated_time": iso(latest.since),
            "metadata_json": json.dumps({"kind": atom.kind, "origin": atom.origin}),
        }
        rows[atom.scope].append(row)
    return rows


def scene_row(scene: Scene) -> Reply:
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


def counts(work: Work) -> Reply:
    status: Reply = {"global": None, "project": None}
    for scope in ("global", "project") if work.project_id else ("global",):
        by_type = Counter(dict.fromkeys(KIND_OF_TYPE, 0))
        where = pool(work)._replace(scope="global" if scope == "global" else "project")
        for kind, count in work.tx.entries.count_by("kind", where).items():
            by_type[type_of(kind)] += count
        status[scope] = {"total": by_type.total(), "byType": dict(by_type)}
    return status


def changelog(work: Work, last: int) -> list[Reply]:
    versions = latest_changes(work, last * _CHANGES_PER_LINE)
    topics = work.tx.topics.by_id(version.entry.topic for version in versions)
    lines: dict[object, Reply] = {}
    for version in versions:
        entry, topic = version.entry, topics.get(version.entry.topic or "")
        if entry.role is None:
            key, line = entry.id, _atom_change(version)
        elif entry.role in SCENE_ROLES and topic:
            action = "created" if topic.created == version.recorded else "updated"
            key, line = topic.id, {"action": action, "type": "scene", "name": topic.name}
        elif entry.role in ("persona", "doctrine"):
            key, line = entry.role, {"action": "updated", "type": "persona", "name": entry.role}
        else:
            continue
        line |= {"timestamp": iso(version.recorded), "scope": entry.scope}
        lines.setdefault((key, version.recorded), line)
    return list(lines.values())[:last]


def _atom_change(version: Version) -> Reply:
    """It names the atom and doesn't quote it: the window alone says what a run has read."""
    atom = version.entry
    kind = {"memoryType": type_given(atom), "id": short_id(atom.id)}
    return {"action": version.action, "type": "l1", **kind}
