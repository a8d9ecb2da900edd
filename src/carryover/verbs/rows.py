"""Entries as the rows of a reply."""

from collections.abc import Sequence

from carryover.entries.context import Work
from carryover.model.codec import pack
from carryover.model.ids import short_id
from carryover.model.records import Entry, Project, Topic
from carryover.model.replies import Reply, clipped, compact, day, instant, size_of

_SHORT_CHARS = 400
_FIELD_CHARS = 4_000


class Rows:
    """Looks up the names that a batch of entries needs once, and then describes each."""

    def __init__(self, work: Work, entries: Sequence[Entry]) -> None:
        self._topics = work.tx.topics.by_id(entry.topic for entry in entries)
        elsewhere = {e.project for e in entries if e.scope == "project"} - {work.project_id}
        projects = (work.tx.projects.get(project) for project in elsewhere if project)
        self._projects = {project.id: project for project in projects if project}

    def filed_under(self, entry: Entry) -> Topic | None:
        return self._topics.get(entry.topic or "")

    def other_project(self, entry: Entry) -> Project | None:
        """Its project, unless it is global or of the project in view."""
        return self._projects.get(entry.project or "") if entry.scope == "project" else None

    def topic(self, entry: Entry) -> str | None:
        topic = self.filed_under(entry)
        return topic.name if topic else None

    def brief(self, entry: Entry, content: str | None = None) -> Reply:
        """What a list shows. `content_chars` is there when the content is only a part."""
        content = content or clipped(entry.content, _SHORT_CHARS)
        project = self.other_project(entry)
        return compact(
            entry_id=short_id(entry.id),
            kind=entry.kind,
            topic=self.topic(entry),
            title=entry.title,
            content=content,
            content_chars=len(entry.content) if content != entry.content else None,
            added=day(entry.at),
            due=day(entry.due),
            status=entry.status if entry.status != "active" else None,
            project=project and project.name,
            origin=entry.origin if entry.origin != "own" else None,
            by=entry.by,
            external_id=entry.external_id,
        )

    def whole(self, entry: Entry, room: int, char_offset: int = 0) -> Reply:
        """Every field, with as much of the content as there is room for."""
        details = _details(entry)
        too_long = [name for name, value in details.items() if size_of(value) > _FIELD_CHARS]
        row = self.brief(entry) | {n: value for n, value in details.items() if n not in too_long}
        row.pop("content_chars", None)
        content = clipped(entry.content[char_offset:], max(room - size_of(row), _SHORT_CHARS))
        end = char_offset + len(content)
        return (row | {"content": content}) | compact(
            content_chars=len(entry.content) if content != entry.content else None,
            next_char_offset=end if end < len(entry.content) else None,
            left_out=too_long and f"{', '.join(too_long)}: too long; see `carryover export`",
        )


def _details(entry: Entry) -> Reply:
    return compact(
        status=entry.status,
        scope=entry.scope,
        at=instant(entry.at),
        role=entry.role,
        rationale=entry.rationale,
        tags=list(entry.tags),
        entities=list(entry.entities),
        domain=entry.domain,
        channel=entry.channel,
        importance=entry.importance,
        confidence=entry.confidence,
        pinned=entry.pinned,
        temporal=entry.temporal,
        shelf_life=entry.shelf_life,
        last_verified=instant(entry.verified),
        confirmations=entry.confirmations or None,
        sources=[source.reference for source in entry.sources],
        quote=entry.quote,
        paths=list(entry.paths),
        guard=entry.guard and pack(entry.guard),
        supersedes=[short_id(other) for other in entry.supersedes],
        superseded_by=entry.superseded_by and short_id(entry.superseded_by),
        conflicts_with=[short_id(other) for other in entry.conflicts_with],
        derived_from=[short_id(other) for other in entry.derived_from],
        session_id=entry.session and short_id(entry.session),
        branch=entry.branch,
        commit=entry.commit,
        metadata=dict(entry.metadata),
    )
