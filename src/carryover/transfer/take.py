"""What becomes of one item of an import."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from carryover.entries.context import Work
from carryover.entries.duplicates import with_same_key, with_same_text
from carryover.entries.references import find_entry
from carryover.entries.save import Draft, change, new_entry, save
from carryover.model.errors import InvalidInput
from carryover.model.ids import new_id
from carryover.model.limits import NAME_CHARS
from carryover.model.records import EVENTS, Entry, Link, Session, Topic
from carryover.transfer.copies import Copier
from carryover.transfer.distilled import take_credit, take_distilled
from carryover.transfer.documents import NOT_IN_ITS_FILE, Documents, with_context
from carryover.transfer.items import (
    AnyItem,
    Bookmark,
    Copy,
    Credit,
    Distilled,
    Document,
    End,
    Item,
    LinkItem,
    Notice,
    ProjectItem,
    Skipped,
    TopicItem,
)
from carryover.transfer.known import Recognised, Recogniser, is_undoing, keyed_id
from carryover.transfer.places import Places
from carryover.transfer.report import Report
from carryover.transfer.runs import Run

_COUNTED_AS = {"created": "created", "updated": "updated", "duplicate": "duplicates"}
_AS_ITS_SOURCE = "Its source says so."
_TOPIC_DETAILS = ("domain", "summary", "tags", "scene_heat", "metadata")


class Intake:
    def __init__(self, run: Run, report: Report) -> None:
        self._run, self._report = run, report
        self._recogniser = Recogniser()
        self._documents = Documents(run, report)
        self._copier = Copier(run, report, writing=report.run is not None)
        # A wording that an entry has had before is news only if the source ends on it.
        self._put_off: dict[str, Item] = {}
        self._ending = False

    def with_put_off(self, items: Iterable[AnyItem]) -> Iterator[AnyItem | None]:
        """The items, a None to have them stored, and then those that were put off."""
        yield from items
        yield None
        self._ending = True
        self._report.counts["duplicates"] -= len(self._put_off)
        yield from list(self._put_off.values())

    def take(self, places: Places, item: AnyItem) -> None:
        try:
            self._take(places, item)
        except InvalidInput as error:
            where = f"topic {item.topic.name[:80]}" if isinstance(item, TopicItem) else item.where
            self._report.skip(Skipped(where, str(error)))
        while places.created:
            self._run.added_project(places.everywhere.tx, places.created.pop())

    def _take(self, places: Places, item: AnyItem) -> None:
        match item:
            case Skipped():
                self._report.skip(item)
            case Notice():
                self._report.warn(item)
            case Item():
                self._take_entry(places.enter(item.project), item)
            case Document():
                self._documents.finish(places.enter(item.project), item)
            case Bookmark() if self._report.run and self._report.changed:
                self._run.bookmark(places.enter(None), item.place)
            case TopicItem():
                self._take_topic(places.enter(item.project), item.topic)
            case LinkItem():
                self._take_link(places, item)
            case ProjectItem():
                places.add_aliases(item.project, item.aliases)
            case Distilled():
                take_distilled(places.enter(item.project), item, self._run, self._report)
            case Credit():
                take_credit(places.enter(item.project), item, self._run, self._report)
            case Copy():
                self._copier.take(places.everywhere, item.record)

    def _take_entry(self, work: Work, item: Item) -> None:
        item = self._placed(work, item)
        found = self._documents.recognise(work, item) or self._recogniser.recognise(work, item)
        if found.standing == "forgotten":
            raise InvalidInput("It was forgotten here, and stays so.")
        if found.held and not self._ending:
            self._put_off.pop(found.held.id, None)
            if found.standing == "earlier":
                self._put_off[found.held.id] = item
                found = found._replace(standing="same")
        outcome, entry = self._store(work, item, found)
        self._report.counts[outcome] += 1
        if entry and item.document:
            self._documents.note(entry)

    def _placed(self, work: Work, item: Item) -> Item:
        entry = self._report.scrubber.record(item.entry)
        fresh = new_entry(work, entry.content, entry.kind, item.scope)
        origin = f"import:{self._report.format}" if entry.origin == "own" else entry.origin
        entry = entry._replace(project=fresh.project, scope=fresh.scope, origin=origin)
        return item._replace(entry=entry)

    def _store(self, work: Work, item: Item, found: Recognised) -> tuple[str, Entry | None]:
        """Returns what to count the item as, and its entry."""
        held, outcome = found.held, "duplicates"
        if held and found.standing == "bare":
            outcome = "duplicates" if held.content == item.entry.content else "updated"
            held = self._change(work, with_context(held, item.entry), "updated")
        elif found.standing != "same" or (held and self._adds_to(held, item)):
            saved = save(work, self._draft(work, item, found), search=False)
            outcome = _COUNTED_AS[saved.action]
            if saved.action == "updated":
                self._run.revised(work.tx, saved.entry)
            for old in filter(None, map(work.tx.entries.get, saved.superseded)):
                self._run.revised(work.tx, old)
            held = saved.entry
            self._retire_whole(work, item)
        if held and self._follow(work, held, item) and outcome == "duplicates":
            outcome = "updated"
        return outcome, held

    def _retire_whole(self, work: Work, item: Item) -> None:
        ours = work.applying._replace(origins=[item.entry.origin], kinds=["fact"], pinned=False)
        for whole in with_same_text(work, item.cut_from, ours) if item.cut_from else ():
            self._change(work, whole._replace(status="superseded"), "superseded")
            self._report.retire(whole.id)

    def _adds_to(self, held: Entry, repeat: Item) -> bool:
        """Whether to fold a repeat in, with its tags and the like, as `learn` would."""
        if held.status != "active" or held.external_id or held.kind in (*EVENTS, "map"):
            return False
        unedited = held.content.casefold().split() == repeat.entry.content.casefold().split()
        mine = held.import_run == self._run.id
        return repeat.dedup and unedited and (mine or bool(repeat.supersedes))

    def _draft(self, work: Work, item: Item, found: Recognised) -> Draft:
        replaced = [find_entry(work, other, "supersedes").id for other in item.supersedes]
        related = [find_entry(work, other, "related").id for other in item.related]
        held = found.held
        # Only a new text that the source holds to be true puts a retired entry back in force.
        renewed = held is None or (
            item.entry.status == "active" and held.content != item.entry.content
        )
        entry = item.entry._replace(
            id=found.id,
            status=held.status if held and not renewed else "active",
            superseded_by=held.superseded_by if held and not renewed else None,
            supersedes=tuple(dict.fromkeys(replaced)),
            session=self._session(work, item),
            import_run=self._run.id,
            guard=item.entry.guard or (held.guard if held else None),
        )
        return Draft(entry, item.topic, item.dedup, related)

    def _session(self, work: Work, item: Item) -> str | None:
        # Turns are read with their neighbours, which only a session gives them.
        alias = item.session or (f"import:{self._run.id}" if item.entry.kind == "turn" else None)
        if alias is None:
            return None
        session = work.tx.sessions.with_alias(work.project_id, alias) or work.tx.sessions.save(
            Session(
                new_id(),
                item.entry.at,
                work.project_id,
                (alias,),
                channel=item.entry.channel,
                import_run=self._run.id,
            )
        )
        return session.id

    def _follow(self, work: Work, held: Entry, item: Item) -> bool:
        """Give an entry the status and the pin that it has in the source, unless set here."""
        status, wants_pin = item.entry.status, item.entry.pinned and not held.pinned
        if status == held.status and not wants_pin:
            return False
        history = work.tx.versions.history(held.id)
        set_here = {version.action for version in history if not is_undoing(version)}
        if status == held.status:
            if is_pinned := "unpinned" not in set_here:
                self._change(work, held._replace(pinned=True), "pinned")
            return is_pinned
        if status == "active":
            # It is back in its file, or has been opened again there.
            retiring = next((v for v in reversed(history) if v.action == held.status), history[0])
            if is_back := retiring.note in (NOT_IN_ITS_FILE, _AS_ITS_SOURCE):
                self._change(work, held._replace(status=status, superseded_by=None), "reopened")
            return is_back
        if "restored" in set_here or held.status != "active":
            return False
        successor = keyed_id(work, item.successor) if item.successor else None
        note = _AS_ITS_SOURCE if status == "done" or item.document else item.note
        retired = held._replace(status=status, superseded_by=successor)
        self._change(work, retired, status, note, item.retired or held.at)
        return True

    def _change(
        self,
        work: Work,
        entry: Entry,
        action: str,
        note: str | None = None,
        since: datetime | None = None,
    ) -> Entry:
        changed = change(work, entry, action, note, since)
        self._run.revised(work.tx, changed)
        return changed

    def _take_topic(self, work: Work, topic: Topic) -> None:
        if len(topic.name) > NAME_CHARS:
            raise InvalidInput(f"Its name is over the limit of {NAME_CHARS} characters.")
        held = work.tx.topics.named_in(work.project_id, topic.name)
        if held is None:
            self._add_topic(work, topic._replace(id=new_id(), project=work.project_id))
            self._report.counts["topics"] += 1
        elif blank := [f for f in _TOPIC_DETAILS if getattr(topic, f) and not getattr(held, f)]:
            self._fill_in(work, held._replace(**{f: getattr(topic, f) for f in blank}), blank)
            self._report.counts["topics"] += 1

    def _add_topic(self, work: Work, topic: Topic) -> None:
        self._run.added_topic(work.tx, work.tx.topics.save(topic))

    def _fill_in(self, work: Work, topic: Topic, fields: list[str]) -> None:
        self._run.filled_in(work.tx, work.tx.topics.save(topic), fields)

    def _take_link(self, places: Places, item: LinkItem) -> None:
        source, target = (self._end(places, item, end) for end in (item.source, item.target))
        work = places.enter(item.source.project)
        if source != target and not work.tx.links.between(source, target):
            touched = item.touched or work.now
            link = Link(source, target, item.between, item.type, item.strength, touched, item.note)
            self._add_link(work, link)
            self._report.counts["links"] += 1

    def _add_link(self, work: Work, link: Link) -> None:
        self._run.added_link(work.tx, work.tx.links.save(link))

    def _end(self, places: Places, link: LinkItem, end: End) -> str:
        work = places.enter(end.project)
        if link.between == "entries":
            found: Entry | Topic | None = with_same_key(work, end.name, work.project_id)
        else:
            found = work.tx.topics.named_in(work.project_id, end.name)
        if found is None:
            raise InvalidInput(f"It links to {end.name!r}, which was not imported.")
        return found.id


class DryRun(Intake):
    """A dry run: it counts the same, and remembers what it would have written."""

    def __init__(self, run: Run, report: Report) -> None:
        super().__init__(run, report)
        self._contents: dict[str, int] = {}
        self._topics: set[tuple[str | None, str]] = set()
        self._links: set[frozenset[str]] = set()

    def _store(self, work: Work, item: Item, found: Recognised) -> tuple[str, Entry | None]:
        return self._outcome(item, found), found.held

    def _outcome(self, item: Item, found: Recognised) -> str:
        before, content = self._contents.get(found.id), hash(item.entry.content)
        if found.standing == "same":
            return "duplicates"
        self._contents[found.id] = content
        if before is None:
            return "created" if found.standing == "new" else "updated"
        return "updated" if item.entry.external_id and before != content else "duplicates"

    def _add_topic(self, work: Work, topic: Topic) -> None:
        name = (topic.project, topic.name.casefold())
        self._report.counts["topics"] -= name in self._topics
        self._topics.add(name)

    def _fill_in(self, work: Work, topic: Topic, fields: list[str]) -> None:
        pass

    def _add_link(self, work: Work, link: Link) -> None:
        ends = frozenset(link[:2])
        self._report.counts["links"] -= ends in self._links
        self._links.add(ends)

    def _end(self, places: Places, link: LinkItem, end: End) -> str:
        try:
            return super()._end(places, link, end)
        except InvalidInput:
            return end.name
