"""What tmem's commands read: atoms, scenes, the persona and the state of the store."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from carryover.briefing.atoms import updated_since
from carryover.briefing.progress import count_waiting, waiting, watermark_time
from carryover.briefing.rules import rules_of
from carryover.briefing.scenes import Scene, read_scenes
from carryover.compat.tmem.shapes import atom_rows, changelog, counts, iso, scene_row
from carryover.consolidation.leases import live_lease
from carryover.consolidation.steps import cut_window
from carryover.entries.context import Context, Work
from carryover.model.dialects import tmem_slug
from carryover.model.errors import InvalidInput, NotFound
from carryover.model.ids import short_id
from carryover.model.records import Entry
from carryover.model.replies import Reply
from carryover.text.outlines import Part, part_of, render
from carryover.text.quoting import preview
from carryover.text.tiers import TIERS, Charter, tier_of

CHARTERS: dict[str, Charter] = {"global": "persona", "project": "doctrine"}


def consolidate_context(context: Context, limit: int, last: int, since: datetime | None) -> Reply:
    def describe(work: Work, atoms: list[Entry], remaining: int) -> tuple[Reply, Sequence[Entry]]:
        rules = {scope: rules_of(work, charter) for scope, charter in CHARTERS.items()}
        scenes = read_scenes(work)
        reply = {
            "project_hash": short_id(work.project_id) if work.project_id else None,
            "watermark": iso(watermark_time(work)) or None,
            "remaining": remaining,
            "status": counts(work),
            # With the body, an agent can rewrite a scene without dropping what it held.
            "scenes": [scene_row(scene) | {"body": scene.body} for scene in scenes],
            "atoms": atom_rows(work, atoms),
            "persona": {scope: render(map(part_of, each)) for scope, each in rules.items()},
            "changelog": changelog(work, last),
        }
        parts = [part for scene in scenes for part in scene.parts]
        return reply, [*rules["global"], *rules["project"], *parts]

    # The project is stored first, so that the id in the reply is the one that it keeps.
    with context.write():
        pass
    return cut_window(context, limit, since, describe)


def atoms(work: Work, scope: str, since: datetime | None, since_last: bool) -> Reply:
    if since_last:
        found = [atom for _, atom in waiting(work, count_waiting(work))]
    else:
        found = updated_since(work, since)
    rows = atom_rows(work, [atom for atom in found if scope in ("all", atom.scope)])
    return rows if scope == "all" else {scope: rows[scope]}


def scene_named(scenes: list[Scene], name: str) -> Scene | None:
    """By its name, or by the file name under which it is listed."""
    key = " ".join(name.casefold().split())
    by_name = (scene for scene in scenes if scene.topic.name.casefold() == key)
    by_file = (scene for scene in scenes if tmem_slug(scene.topic.name) == key.removesuffix(".md"))
    return next(by_name, None) or next(by_file, None)


def scene_text(work: Work, name: str) -> str:
    scene = scene_named(read_scenes(work), name)
    if scene is None:
        raise NotFound(f"Scene not found: {preview(name, 80)}. `tmem scenes` lists them.")
    row = scene_row(scene)
    fields = [f"{field}: {row[field]}" for field in ("created", "updated", "summary", "heat")]
    return "\n".join(["-----META-START-----", *fields, "-----META-END-----", "", scene.body])


def scene_list(work: Work) -> str:
    line = "  {filename}  heat={heat}  updated={updated}  {name}: {summary}"
    lines = [line.format(**scene_row(scene)) for scene in read_scenes(work)]
    title = "Project" if work.project_id else "Global"
    return "\n".join([f"{title}: {len(lines)} scenes", *lines]) if lines else "No scenes yet."


def persona_text(work: Work, scope: str, section: str | None, list_sections: bool) -> str:
    parts = [part_of(rule) for rule in rules_of(work, CHARTERS[scope])]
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


def changelog_text(work: Work, last: int) -> str:
    lines = []
    for row in changelog(work, last):
        atoms = work.tx.entries.with_prefix(row["id"]) if "id" in row else []
        what = row.get("name") or f"[{row['memoryType']}] {preview(atoms[0].content, 100)}"
        lines.append("{timestamp}  {action:7}  {type:7}  {scope:7}  ".format(**row) + what)
    return "\n".join(lines) or "No changelog entries."


def status_text(work: Work) -> str:
    lines = []
    for scope, count in counts(work).items():
        types = ", ".join(f"{name} {n}" for name, n in count["byType"].items()) if count else ""
        records = f"{count['total']} records ({types})" if count else "none in this folder"
        rules = len(rules_of(work, CHARTERS[scope]))
        lines.append(f"{scope.title()}: {records}; {rules} {CHARTERS[scope]} rules")
    lease = live_lease(work)
    lines.append(f"Scenes: {len(read_scenes(work))}")
    lines.append(f"Waiting: {count_waiting(work)} atoms")
    lines.append(f"Watermark: {iso(watermark_time(work)) or 'none'}")
    lines.append(f"Lock: {f'held until {iso(lease.expires)}' if lease else 'free'}")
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
