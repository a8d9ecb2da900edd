"""What tmem's commands read: atoms, scenes, the persona and the state of the store."""

from collections import Counter
from datetime import datetime

from carryover.compat.tmem.shapes import atom_rows, changelog, counts, iso, scene_row
from carryover.memory import Memory
from carryover.model.consolidated import SceneText, Window
from carryover.model.dialects import tmem_slug
from carryover.model.errors import InvalidInput, NotFound
from carryover.model.ids import short_id
from carryover.model.replies import Reply
from carryover.text.outlines import Part, part_of, render
from carryover.text.quoting import preview
from carryover.text.tiers import TIERS, Charter, tier_of

CHARTERS: dict[str, Charter] = {"global": "persona", "project": "doctrine"}


def consolidate_context(memory: Memory, limit: int, last: int, since: datetime | None) -> Reply:
    window = memory.consolidation.manual.begin(limit, since)
    if not isinstance(window, Window):
        return window
    so_far, project = window.so_far, memory.records.caller().project_id
    return {
        "project_hash": project and short_id(project),
        "watermark": iso(so_far.watermark) or None,
        "remaining": window.remaining,
        "status": counts(memory),
        # With the body, an agent can rewrite a scene without dropping what it held.
        "scenes": [scene_row(scene) | {"body": scene.body} for scene in so_far.scenes],
        "atoms": atom_rows(memory, window.atoms),
        "persona": {s: render(map(part_of, getattr(so_far, name))) for s, name in CHARTERS.items()},
        "changelog": [line for line, _ in changelog(memory, last)],
    }


def atoms(memory: Memory, scope: str, since: datetime | None, since_last: bool) -> Reply:
    found = memory.consolidation.manual.atoms(since, unread=since_last)
    rows = atom_rows(memory, [atom for atom in found if scope in ("all", atom.scope)])
    return rows if scope == "all" else {scope: rows[scope]}


def scene_named(scenes: list[SceneText], name: str) -> SceneText | None:
    """By its name, or by the file name under which it is listed."""
    key = " ".join(name.casefold().split())
    by_name = (scene for scene in scenes if scene.topic.name.casefold() == key)
    by_file = (scene for scene in scenes if tmem_slug(scene.topic.name) == key.removesuffix(".md"))
    return next(by_name, None) or next(by_file, None)


def scene_text(memory: Memory, name: str) -> str:
    scene = scene_named(memory.consolidation.manual.so_far().scenes, name)
    if scene is None:
        raise NotFound(f"Scene not found: {preview(name, 80)}. `tmem scenes` lists them.")
    row = scene_row(scene)
    fields = [f"{field}: {row[field]}" for field in ("created", "updated", "summary", "heat")]
    return "\n".join(["-----META-START-----", *fields, "-----META-END-----", "", scene.body])


def scene_list(memory: Memory) -> str:
    line = "  {filename}  heat={heat}  updated={updated}  {name}: {summary}"
    lines = [
        line.format(**scene_row(scene)) for scene in memory.consolidation.manual.so_far().scenes
    ]
    title = "Project" if memory.records.caller().project else "Global"
    return "\n".join([f"{title}: {len(lines)} scenes", *lines]) if lines else "No scenes yet."


def persona_text(memory: Memory, scope: str, section: str | None, list_sections: bool) -> str:
    parts = [
        part_of(rule) for rule in getattr(memory.consolidation.manual.so_far(), CHARTERS[scope])
    ]
    if section is None and not list_sections:
        return render(parts) or "(no persona yet)"
    sections: dict[str, list[Part]] = {}
    for part in parts:
        below_title = tuple(line for line in part.headings if not line.startswith("# "))
        if below_title:
            name = below_title[0].strip("#*: \t")
            sections.setdefault(name, []).append(part._replace(headings=below_title))
    if not sections:
        raise NotFound("There are no sections to show yet. `tmem write-persona` writes them.")
    if section is None:
        return "\n".join(_section_line(name, each) for name, each in sections.items())
    return render(sections[_section_named(list(sections), section)])


def changelog_text(memory: Memory, last: int) -> str:
    lines = []
    for row, entry in changelog(memory, last):
        what = row.get("name") or f"[{row['memoryType']}] {preview(entry.content, 100)}"
        lines.append("{timestamp}  {action:7}  {type:7}  {scope:7}  ".format(**row) + what)
    return "\n".join(lines) or "No changelog entries."


def status_text(memory: Memory) -> str:
    lines, so_far = [], memory.consolidation.manual.so_far()
    for scope, count in counts(memory).items():
        types = ", ".join(f"{name} {n}" for name, n in count["byType"].items()) if count else ""
        records = f"{count['total']} records ({types})" if count else "none in this folder"
        rules = len(getattr(so_far, CHARTERS[scope]))
        lines.append(f"{scope.title()}: {records}; {rules} {CHARTERS[scope]} rules")
    held = so_far.held_until
    lines.append(f"Scenes: {len(so_far.scenes)}")
    lines.append(f"Waiting: {so_far.waiting} atoms")
    lines.append(f"Watermark: {iso(so_far.watermark) or 'none'}")
    lines.append(f"Lock: {f'held until {iso(held)}' if held else 'free'}")
    return "\n".join(lines)


def _section_line(name: str, parts: list[Part]) -> str:
    tiers = Counter(map(tier_of, parts))
    duties = " ".join(f"{tier}={tiers[tier]}" for tier in TIERS)
    return f"{name}  ({tmem_slug(name)})  {len(parts)} bullets  {duties}"


def _section_named(names: list[str], wanted: str) -> str:
    key = tmem_slug(wanted)
    exact = [name for name in names if tmem_slug(name) == key]
    matches = exact[:1] or [name for name in names if key in tmem_slug(name)]
    if len(matches) != 1:
        problem = "fits several sections" if matches else "is no section"
        raise InvalidInput(
            f"{preview(wanted, 80)!r} {problem}. Use: {', '.join(matches or names)}."
        )
    return matches[0]
