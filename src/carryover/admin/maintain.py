"""`maintain`: what needs a person's attention across the store, and the tidying that doesn't."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from carryover.entries.branches import merged_entries, settle
from carryover.entries.conflicts import conflicting_pairs
from carryover.entries.context import Context, Work
from carryover.entries.erase import Erasure
from carryover.entries.links import dead_links, prune_links
from carryover.entries.places import NOWHERE, locate
from carryover.entries.purge import purge
from carryover.entries.retrieve import described
from carryover.model.filters import EVERY_ENTRY, EntryFilter
from carryover.model.ids import short_id
from carryover.model.records import KNOWLEDGE, Entry, Link, Scope, Session, Topic, Version
from carryover.model.replies import Reply, compact
from carryover.store.records.columns import NO_LIMIT
from carryover.text.cautions import staleness_fields
from carryover.text.quoting import preview
from carryover.text.scrubber import Scrubber

_PREVIEW_CHARS = 160
_GIT_SECONDS = 30


class _Survey(NamedTuple):
    stale: list[Reply]
    conflicts: list[Reply]
    # By project.
    merged: dict[str, list[Entry]]


def maintain(context: Context, *, dry_run: bool = False, limit: int = 50) -> Reply:
    """It retires and erases no memory of its own accord: it lists those for the user to judge."""
    with context.read_everywhere() as work:
        survey, credentials = _survey(work), list(credentials_held(work))
        dead = len(dead_links(work))
        forgotten = Erasure([tombstone.entry for tombstone in work.tx.erasure.tombstones()])
    unpurged = []
    if not dry_run:
        _tidy(context, survey.merged)
        # Finishes a `forget` that was kept from a file.
        if forgotten.entries:
            unpurged = purge(context, forgotten)
    return compact(
        dry_run=dry_run,
        stale_total=len(survey.stale),
        stale=survey.stale[:limit],
        conflicts_total=len(survey.conflicts),
        conflicts=survey.conflicts[:limit],
        credentials_total=len(credentials),
        credentials=credentials[:limit],
        dead_links=dead,
        merged_entries=sum(map(len, survey.merged.values())),
        not_cleared=unpurged,
        hint=credentials and "Rotate each credential, and then forget what holds it.",
    )


def _survey(work: Work) -> _Survey:
    survey = _Survey([], [], {})
    for project in (None, *work.tx.projects.all()):
        there = _inside(work, project and project.id)
        _note(survey, there, _own_entries(there), project and project.name)
        if project and there.place.mode != "off":
            survey.merged[project.id] = merged_entries(there, NO_LIMIT, _GIT_SECONDS)
    # A pair of a global entry and a project's is met from both sides.
    return survey._replace(conflicts=list({r["pair"]: r for r in survey.conflicts}.values()))


def _inside(work: Work, project: str | None) -> Work:
    place = locate(work.tx, work.context.folder, project) if project else NOWHERE
    return work._replace(place=place)


def _own_entries(work: Work) -> Iterator[Entry]:
    scope: Scope | None = None if work.project_id else "global"
    where = EntryFilter(kinds=KNOWLEDGE, project=work.project_id, scope=scope)
    return (entry for entry in work.tx.entries.stream(where) if entry.project == work.project_id)


def _note(survey: _Survey, work: Work, entries: Iterable[Entry], project: str | None) -> None:
    disputed = []
    for row in described(work, entries, git_seconds=_GIT_SECONDS):
        entry = row.entry
        if row.replaced_by or entry.status != "active":
            continue
        if fields := staleness_fields(row, work.now):
            survey.stale.append(_row(entry) | compact(project=project) | fields)
        if entry.conflicts_with:
            disputed.append(entry)
    for pair in conflicting_pairs(work, disputed):
        rows = [_row(entry) for entry in sorted(pair, key=lambda entry: entry.id)]
        name = " and ".join(row["entry_id"] for row in rows)
        survey.conflicts.append(compact(pair=name, project=project, entries=rows))


def _row(entry: Entry) -> Reply:
    """Redacted afresh, since the audit may be about to find something in it."""
    content = Scrubber().text(entry.content)
    return {"entry_id": short_id(entry.id), "content": preview(content, _PREVIEW_CHARS)}


def credentials_held(work: Work) -> Iterator[Reply]:
    """What today's rules would have redacted, in any version of anything. Never the text itself."""
    for entry in work.tx.entries.stream(EVERY_ENTRY):
        if kinds := _kinds(*work.tx.versions.history(entry.id)):
            yield {"entry_id": short_id(entry.id), "kinds": kinds}
    for topic in work.tx.topics.all():
        if kinds := _kinds(topic):
            yield {"topic_id": short_id(topic.id), "kinds": kinds}
    for session in work.tx.sessions.latest():
        if kinds := _kinds(session):
            yield {"session_id": short_id(session.id), "kinds": kinds}
    for link in work.tx.links.all():
        if kinds := _kinds(link):
            yield {"link": [short_id(link.source), short_id(link.target)], "kinds": kinds}


def _kinds(*records: Version | Topic | Session | Link) -> list[str]:
    scrubber = Scrubber()
    for record in records:
        scrubber.record(record)  # type: ignore[type-var]
    return scrubber.kinds


def _tidy(context: Context, merged: dict[str, list[Entry]]) -> None:
    with context.write_everywhere() as work:
        prune_links(work)
        for project, entries in merged.items():
            settle(_inside(work, project), entries)
