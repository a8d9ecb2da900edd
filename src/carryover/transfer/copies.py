"""Putting the records of an export into a store, which may have some of them already.

Records keep their ids. What the store holds is never overwritten: an entry only gains the versions
that continue its history here.
"""

from typing import Any, TypeVar

from carryover.consolidation.credit import count_as_distilled, seen_from
from carryover.entries.context import Work
from carryover.entries.duplicates import with_same_text
from carryover.entries.order import newest_first
from carryover.entries.save import change, copy
from carryover.model.errors import InvalidInput
from carryover.model.filters import EVERY_ENTRY, EntryFilter
from carryover.model.ids import short_id
from carryover.model.projects import PATH, has_remote
from carryover.model.records import (
    EVENTS,
    Entry,
    Link,
    Project,
    Session,
    Tombstone,
    Topic,
    Version,
)
from carryover.store.transaction import Transaction
from carryover.transfer.items import Consolidated, FolderMode, History, Record
from carryover.transfer.report import Report
from carryover.transfer.runs import Run

_Id = TypeVar("_Id", str, str | None)
_SHARED_BY_CHANCE = (PATH, "commit:")
_OTHER_ENTRIES = ("supersedes", "conflicts_with", "derived_from", "look_alikes", "holds_with")


class Copier:
    def __init__(self, run: Run, report: Report, *, writing: bool) -> None:
        self._run, self._report, self._writing = run, report, writing
        # The projects, topics and entries that this store knows under other ids.
        self._ids: dict[str, str] = {}
        self._off: set[str] = set()
        self._to_isolate: dict[str, Project] = {}
        self._left_out: set[str] = set()
        # A topic or session waits for its entries: if all were forgotten here, it stays out too.
        self._waiting: dict[str | None, Topic | Session] = {}
        self._emptied: set[str | None] = set()
        # The log's number when this export began: a file may hold several.
        self._after = run.after

    def take(self, work: Work, record: Record | None) -> None:
        tx = work.tx
        match record:
            case History():
                self._history(work, [self._version(version) for version in record.versions])
            case Project():
                self._project(tx, record)
            case FolderMode():
                self._folder(tx, record)
            case Topic():
                self._topic(tx, record._replace(project=self._here(record.project)))
            case Session():
                self._session(tx, record._replace(project=self._here(record.project)))
            case None:
                self._add_the_waiting(tx)
                self._after = tx.log.cursor().number
            case Consolidated():
                self._consolidated(work, record)
            case Link():
                self._add_the_waiting(tx)
                self._link(tx, record)
            case Tombstone():
                self._tombstone(tx, record)

    def _here(self, exported: _Id) -> _Id:
        return self._ids.get(exported, exported) if exported else exported

    def _counted(self, what: str) -> bool:
        """Count something new, and say whether to write it."""
        self._report.counts[what] += 1
        return self._writing

    def _project(self, tx: Transaction, project: Project) -> None:
        held = tx.projects.get(project.id) or _same_project(tx, project)
        if held is None:
            if self._counted("projects"):
                self._run.added_project(tx, tx.projects.save(project))
            return
        self._ids[project.id] = held.id
        if held.mode == "off" and not self._run.has_added(tx, "project", held.id):
            self._off.add(held.id)
        elif held.mode == "on" and project.mode != "on":
            self._to_isolate[held.id] = held

    def _folder(self, tx: Transaction, setting: FolderMode) -> None:
        if setting.folder not in tx.projects.folder_modes() and self._counted("folders"):
            tx.projects.set_folder_mode(*setting)
            self._run.added(tx, "folder", setting.folder)

    def _topic(self, tx: Transaction, topic: Topic) -> None:
        if held := tx.topics.get(topic.id) or tx.topics.named_in(topic.project, topic.name):
            self._ids[topic.id] = held.id
        elif topic.project in self._off:
            self._left_out.add(topic.id)
        else:
            self._waiting[topic.id] = topic

    def _session(self, tx: Transaction, session: Session) -> None:
        if session.project in self._off or tx.sessions.get(session.id):
            return
        # Saving would take an alias from the session that answers to it here.
        free = (a for a in session.aliases if not tx.sessions.with_alias(session.project, a))
        topics = tuple(map(self._here, session.topics))
        self._waiting[session.id] = session._replace(aliases=tuple(free), topics=topics)

    def _add(self, tx: Transaction, waiting_id: str | None) -> None:
        record = self._waiting.pop(waiting_id, None)
        if isinstance(record, Topic) and self._counted("topics"):
            self._run.added_topic(tx, tx.topics.save(record))
        elif isinstance(record, Session) and self._counted("sessions"):
            self._run.added(tx, "session", tx.sessions.save(record).id)

    def _add_the_waiting(self, tx: Transaction) -> None:
        for waiting_id, record in list(self._waiting.items()):
            if waiting_id in self._emptied:
                self._left_out.add(self._waiting.pop(waiting_id).id)
            else:
                self._add(tx, record.id)

    def _version(self, version: Version) -> Version:
        entry = version.entry
        named: dict[str, Any] = {
            name: tuple(map(self._here, getattr(entry, name))) for name in _OTHER_ENTRIES
        }
        entry = entry._replace(
            project=self._here(entry.project),
            topic=self._here(entry.topic),
            superseded_by=self._here(entry.superseded_by),
            **named,
        )
        return self._report.scrubber.record(version._replace(entry=entry))

    def _history(self, work: Work, versions: list[Version]) -> None:
        tx, entry = work.tx, versions[-1].entry
        held = tx.versions.history(entry.id)
        known = {version.id for version in held}
        news = [version for version in versions if version.id not in known]
        if not held and (same := self._duplicate(work, versions)):
            self._ids[entry.id], news = same.id, []
        if not news:
            self._report.counts["duplicates"] += 1
            return
        if refusal := self._refusal(tx, entry, news, held):
            if not held:
                self._left_out.add(entry.id)
                self._emptied |= _holders(versions)
            raise InvalidInput(refusal)
        for holder in _holders(news):
            self._add(tx, holder)
        if not self._counted("updated" if held else "created"):
            return
        if project := self._to_isolate.pop(entry.project or "", None):
            # What was private where it came from must not show in other projects here.
            tx.projects.save(project._replace(mode="isolated"))
        for version in news:
            copy(work, version)
        if held:
            self._run.revised(tx, held[-1].entry)
        else:
            self._run.copied(entry)
        if entry.kind == "map" and entry.status == "active" and entry.topic:
            self._keep_one_map(work, entry.topic)

    def _duplicate(self, work: Work, versions: list[Version]) -> Entry | None:
        """The same statement, saved here separately. One with a history of its own is kept."""
        entry = versions[0].entry
        if len(versions) > 1 or entry.supersedes or entry.kind in (*EVENTS, "map"):
            return None
        before = EVERY_ENTRY._replace(changed_through=self._run.after)
        alike = with_same_text(work, entry.content, before)
        return next((other for other in alike if _place_of(other) == _place_of(entry)), None)

    def _keep_one_map(self, work: Work, topic: str) -> None:
        maps = EntryFilter(kinds=["map"], topics=[topic], with_withheld=True)
        if not work.tx.entries.first(maps._replace(changed_through=self._run.after)):
            return
        newest, *older = newest_first(work.tx, work.tx.entries.find(maps))
        for old in older:
            change(work, old._replace(status="superseded", superseded_by=newest.id), "superseded")
            self._run.revised(work.tx, old)

    def _refusal(
        self, tx: Transaction, entry: Entry, news: list[Version], held: list[Version]
    ) -> str | None:
        if entry.project in self._off:
            return "Memory is off for its project. Turn it on with `carryover project on`."
        if held and news[0].parent != held[-1].id:
            return f"{short_id(entry.id)} was changed both here and there. It stays as it is here."
        wordings = {v.entry.content for v in news} - {v.entry.content for v in held}
        if any(tx.erasure.is_forgotten(entry.id, wording) for wording in wordings):
            return "It was forgotten here, and stays so."
        sources = {source for version in news for source in version.entry.derived_from}
        if any(source in self._left_out or tx.erasure.is_forgotten(source) for source in sources):
            return "It was made from an entry that was forgotten here, or left out."
        return None

    def _link(self, tx: Transaction, link: Link) -> None:
        link = link._replace(source=self._here(link.source), target=self._here(link.target))
        if self._left_out.intersection(link[:2]) or tx.links.between(link.source, link.target):
            return
        if link.source != link.target and self._counted("links"):
            self._run.added_link(tx, tx.links.save(link))

    def _consolidated(self, work: Work, record: Consolidated) -> None:
        """Only what this import brought counts as read: the rest has its own standing here."""
        project_id = self._here(record.project)
        project = work.tx.projects.get(project_id) if project_id else None
        brought = self._run.entries_brought(work.tx)
        if (
            not self._writing
            or not (brought or self._report.changed)
            or (project_id and not project)
        ):
            return
        changed = work.tx.entries.numbers(EVERY_ENTRY._replace(changed_after=self._after))
        read = brought.intersection(changed).difference(record.waiting)
        self._run.credit(seen_from(work, project), read, record.at)
        count_as_distilled(seen_from(work, project), map(self._here, record.distilled), self._after)

    def _tombstone(self, tx: Transaction, tombstone: Tombstone) -> None:
        if tx.entries.get(tombstone.entry):
            # An import can be undone, and so it never erases.
            shown = short_id(tombstone.entry)
            raise InvalidInput(
                f"{shown} was forgotten there, and is still here. To erase it here too: "
                f"carryover forget --entries {shown}"
            )
        if not tx.erasure.has_tombstone(tombstone) and self._counted("tombstones"):
            tx.erasure.add_tombstone(tombstone)
            self._run.added(tx, "tombstone", f"{tombstone.entry}:{tombstone.digest}")


def _place_of(entry: Entry) -> tuple[object, ...]:
    owner = entry.project if entry.scope == "project" else None
    return owner, entry.kind, entry.role, entry.external_id, entry.paths, entry.guard


def _holders(versions: list[Version]) -> set[str | None]:
    return {holder for v in versions for holder in (v.entry.topic, v.entry.session)}


def _same_project(tx: Transaction, project: Project) -> Project | None:
    """Two projects with different remotes may well share a folder's path, or a first commit."""
    for alias in sorted(project.aliases, key=lambda alias: alias.startswith(_SHARED_BY_CHANCE)):
        held = tx.projects.with_alias(alias)
        are_two = held and has_remote(held) and has_remote(project)
        if held and not (alias.startswith(_SHARED_BY_CHANCE) and are_two):
            return held
    return None
