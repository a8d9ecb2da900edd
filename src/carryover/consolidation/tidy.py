"""Clearing away repeats on request: atoms with one text, and scenes about one thing."""

from collections.abc import Callable
from typing import TypeVar

from carryover.briefing.atoms import pool
from carryover.briefing.scenes import Scene, parts_of, read_scenes
from carryover.consolidation.fold import duplicate_groups, fold_into
from carryover.consolidation.journal import Journal
from carryover.consolidation.steps import step
from carryover.consolidation.tracer import terms_in
from carryover.entries.context import Context, Work
from carryover.entries.save import change
from carryover.model.records import Entry
from carryover.text.outlines import is_summary
from carryover.text.sameness import fingerprint

_T = TypeVar("_T")
_SAME_SUBJECT = 0.6


def dedup_atoms(context: Context, *, everywhere: bool, apply: bool) -> list[list[Entry]]:
    """Each set of exact duplicates, led by the one that is kept."""
    with context.read() as work:
        others = [p.id for p in work.tx.projects.all() if everywhere and p.mode == "on"]
        projects = dict.fromkeys([work.project_id, *others])
    found: dict[str, list[Entry]] = {}
    for index, project in enumerate(projects):
        # The caller's own project may not be stored yet, so it can't be named.
        groups = _tidy(context, project if index else None, _duplicates, _fold if apply else None)
        found |= {group[0].id: group for group in groups}
    return list(found.values())


def dedup_scenes(context: Context, *, apply: bool) -> list[list[Scene]]:
    """Each set of scenes about one thing, led by the one that takes in the others' bullets."""
    return _tidy(context, None, _scenes_alike, _absorb if apply else None)


def _tidy(
    context: Context,
    project: str | None,
    find: Callable[[Work], list[list[_T]]],
    join: Callable[[Journal, _T, list[_T]], None] | None,
) -> list[list[_T]]:
    with context.read(project) as work:
        groups = find(work)
    if join is None or not groups:
        return groups
    with step(context, project) as journal:
        groups = find(journal.work)
        for keeper, *others in groups:
            join(journal, keeper, others)
    return groups


def _duplicates(work: Work) -> list[list[Entry]]:
    return duplicate_groups(work, work.tx.entries.stream(pool(work)))


def _fold(journal: Journal, keeper: Entry, others: list[Entry]) -> None:
    fold_into(journal.work, keeper, others, "duplicate")


def _scenes_alike(work: Work) -> list[list[Scene]]:
    groups: list[list[Scene]] = []
    for scene in sorted(read_scenes(work), key=lambda scene: scene.updated, reverse=True):
        if group := next((g for g in groups if _same_subject(g[0], scene)), None):
            group.append(scene)
        else:
            groups.append([scene])
    return [group for group in groups if len(group) > 1]


def _same_subject(one: Scene, other: Scene) -> bool:
    pairs = ((one.topic.name, other.topic.name), (one.summary, other.summary))
    terms = ((terms_in(ours), terms_in(theirs)) for ours, theirs in pairs)
    return any(len(a & b) / (len(a | b) or 1) > _SAME_SUBJECT for a, b in terms)


def _absorb(journal: Journal, keeper: Scene, others: list[Scene]) -> None:
    """No fact is lost for being in a scene that looks like another."""
    known = {fingerprint(part.content) for part in keeper.parts}
    for scene in others:
        for part in journal.work.tx.entries.find(
            parts_of(scene.topic)._replace(with_withheld=True)
        ):
            text = fingerprint(part.content)
            if is_summary(part) or (text in known and not part.pinned):
                change(journal.work, part._replace(status="superseded"), "dropped")
            else:
                change(journal.work, part._replace(topic=keeper.topic.id), "moved")
                known.add(text)
        journal.save_scene(scene.topic._replace(summary=None), None)
