"""What tmem's commands write, and what they say afterwards."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from carryover.arguments.consolidate import SceneArguments
from carryover.arguments.learn import LearnArguments
from carryover.compat.tmem.read import CHARTERS, scene_named
from carryover.compat.tmem.shapes import KIND_OF_TYPE
from carryover.memory import Memory
from carryover.model.changes import Save
from carryover.model.dialects import importance_of
from carryover.model.errors import InvalidArgument, InvalidInput
from carryover.model.limits import ENTRY_CHARS
from carryover.model.records import Entry, Topic
from carryover.model.replies import Reply
from carryover.text.quoting import preview

_PLAN_LINES = 50
_SAVED = {"content", "kind", "scope", "importance", "metadata"}
_LISTED_ONLY = ("filename", "filepath", "created", "updated")


def objects_in(text: str) -> list[dict[str, Any]]:
    """A JSON array of objects, or one object."""
    try:
        given = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"Standard input is not valid JSON: {error}.") from None
    items = given if isinstance(given, list) else [given]
    if not items or not all(isinstance(item, dict) for item in items):
        raise InvalidInput("Standard input must be a JSON array of one or more objects.")
    return items


def write_scenes(memory: Memory, given: list[dict[str, Any]]) -> str:
    known, scenes = memory.consolidation.manual.so_far().scenes, []
    for index, fields in enumerate(given):
        with _about(f"scenes[{index}]"):
            # An agent may hand back a row of the context, with its file name and dates.
            scene = SceneArguments.read({k: v for k, v in fields.items() if k not in _LISTED_ONLY})
        same = scene_named(known, scene.name)
        name = same.topic.name if same else scene.name
        defaults = {"name": name, "heat": scene.heat or 1, "body": scene.body or scene.summary}
        scenes.append(scene.model_copy(update=defaults))
    reply = memory.consolidation.manual.write_scenes(scenes)
    lines = [f"Wrote scene: {row['name']} ({row['action']})" for row in reply["scenes"]]
    refused = sum(row.get("refused", 0) for row in reply["scenes"])
    return "\n".join([*lines, *_notes(reply, refused)])


def write_persona(memory: Memory, scope: str, markdown: str, force: bool) -> str:
    charter = CHARTERS[scope]
    with _about(charter):
        if len(markdown) > ENTRY_CHARS:
            raise InvalidInput(f"is over the limit of {ENTRY_CHARS:,} characters. Shorten it.")
        reply = memory.consolidation.manual.write_rules(charter, markdown, force=force)
    return "\n".join([f"{charter.title()} updated.", *_notes(reply, reply["rules"].get("refused"))])


def write_atoms(memory: Memory, given: list[dict[str, Any]], session: str | None) -> str:
    atoms = []
    for index, fields in enumerate(given):
        with _about(f"atoms[{index}]"):
            atom = LearnArguments.read({**_as_learned(fields), "session": session})
        entry = Entry("", **atom.model_dump(include=_SAVED))
        topic = Topic("", atom.topic, memory.now()) if atom.topic else None
        atoms.append(Save(entry, topic, session=atom.session))
    memory.records.write(atoms)
    return f"Wrote {len(atoms)} L1 atoms"


def dedup_atoms(memory: Memory, everywhere: bool, apply: bool) -> str:
    groups = memory.consolidation.manual.dedup_atoms(everywhere=everywhere, apply=apply)
    if not groups:
        return "No duplicate atoms."
    lines = [f"  {len(group)} copies: {preview(group[0].content, 100)}" for group in groups]
    count = f"{sum(len(group) - 1 for group in groups)} duplicate atoms in {len(groups)} groups"
    outcome = f"Removed {count}." if apply else f"Dry run: --apply would remove {count}."
    return "\n".join([outcome, *lines[:_PLAN_LINES]])


def dedup_scenes(memory: Memory, apply: bool) -> str:
    lines = [
        f"{'Merged' if apply else 'Would merge'} {other} into {keeper}."
        for keeper, *others in memory.consolidation.manual.dedup_scenes(apply=apply)
        for other in others
    ]
    return "\n".join(lines) or "No duplicate scenes."


def mark_done(memory: Memory) -> str:
    done = memory.consolidation.manual.finish()
    if done is None:
        return "Nothing was credited: `tmem consolidate-context` has no window open here."
    return (
        f"Consolidation complete, and the lock released: {done[0]} atoms read, {done[1]} waiting."
    )


def _as_learned(atom: dict[str, Any]) -> dict[str, Any]:
    name, priority = atom.get("type", "episodic"), atom.get("priority", 50)
    if not isinstance(name, str) or name not in KIND_OF_TYPE:
        raise InvalidArgument(f"type must be one of {', '.join(KIND_OF_TYPE)}.")
    if not isinstance(priority, int | float) or not -1 <= priority <= 100:
        raise InvalidArgument("priority must be a number from 0 to 100, or -1.")
    metadata = atom.get("metadata") or {}
    if not isinstance(metadata, dict):
        raise InvalidArgument("metadata must be a JSON object.")
    return {
        "content": atom.get("content"),
        "kind": KIND_OF_TYPE[name],
        "scope": "global" if name in ("persona", "instruction") else "project",
        "importance": importance_of(priority),
        "topic": atom.get("scene_name"),
        "metadata": metadata | {"tmem": {"type": name, "priority": priority}},
    }


def _notes(reply: Reply, refused: int | None) -> Iterator[str]:
    if refused:
        yield f"Left out {refused} that the user has retracted or forgotten."
    if "redacted" in reply:
        yield f"Redacted: {', '.join(reply['redacted'])}."
    if "needs_approval" in reply:
        yield reply["hint"]
        for held in reply["needs_approval"]:
            yield f"  {held['rule']} {' '.join(held.get('entries', ()))}".rstrip()


@contextmanager
def _about(argument: str) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        raise InvalidInput(f"{argument}: {error}") from None
