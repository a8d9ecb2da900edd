"""`revise`: correct entries and topics. Every change is a new version, so each can be undone."""

from typing import Any

from carryover.arguments.revise import DETAILS, ReviseArguments
from carryover.arguments.types import deadline, distinct
from carryover.entries import edit, topic_edits
from carryover.entries.branches import retract_branch
from carryover.entries.context import Context, Work
from carryover.entries.references import find_own, find_topic_here
from carryover.entries.retrieve import described
from carryover.entries.save import Draft, save
from carryover.entries.sources import cite_all, unreadable_sources
from carryover.model.codec import pack
from carryover.model.errors import InvalidArgument, InvalidInput, NotFound
from carryover.model.ids import short_id
from carryover.model.records import Entry, Topic
from carryover.model.replies import Reply, compact, fitting
from carryover.search.passages import first_passage
from carryover.store.records.access import EVERYWHERE
from carryover.text.quoting import preview
from carryover.text.scrubber import Scrubber
from carryover.verbs.rows import Rows

_PREVIEW_CHARS = 160


def revise(context: Context, given: ReviseArguments) -> Reply:
    scrubber = Scrubber()
    if given.content:
        given = given.model_copy(update={"content": scrubber.text(given.content)})
    if given.content and given.entries:
        context.searcher.prepare([first_passage(given.content)])
    only_removes = given.action in ("retract", "unpin") and not given.note
    with context.write(given.project, even_if_off=only_removes) as work:
        reply = {"action": given.action} | _dispatch(work, given)
        scrubber.note(work.tx.redacted)
    context.catch_up()
    return reply | compact(redacted=scrubber.kinds)


def _dispatch(work: Work, given: ReviseArguments) -> Reply:
    if given.is_about_topic:
        return _revise_topic(work, given)
    if given.action == "retract" and given.branch:
        return _retract_branch(work, given.branch, given.note)
    entries = list(
        {e.id: e for e in (find_own(work, ref, "entries") for ref in given.entries)}.values()
    )
    reply = (_supersede if given.action == "supersede" else _edit_each)(work, given, entries)
    branches = (edit.branch_kept_to(work, entry) for entry in entries)
    return reply | compact(branch=next(filter(None, branches), None))


def _edit_each(work: Work, given: ReviseArguments, entries: list[Entry]) -> Reply:
    if given.content and len(entries) > 1:
        raise InvalidArgument("entries: content can reword only one entry. Give one id.")
    if given.action == "verify":
        edit.both_hold(work, entries, given.note or None)
        entries = [work.tx.entries.get(entry.id) or entry for entry in entries]
    changed, unchanged = [], []
    for entry in entries:
        if (new := _edited(work, given, entry)) == entry:
            unchanged.append(short_id(entry.id))
        else:
            changed.append(new)
    return _changes(work, changed, given) | compact(unchanged=unchanged)


def _edited(work: Work, given: ReviseArguments, entry: Entry) -> Entry:
    note = given.note or None
    match given.action:
        case "verify":
            return edit.verify(work, entry, note, _details(work, given).get("sources"))
        case "edit":
            fields = _details(work, given) | compact(content=given.content)
            return edit.edit(work, entry, fields, given.topic, note)
        case "retract":
            return edit.retire(work, entry, "retracted", note)
        case "restore":
            return edit.restore(work, entry, note)
        case "done":
            return edit.finish(work, entry, note)
        case "move":
            return edit.move(work, entry, given.topic or given.to, given.scope, note)
        case _:
            return edit.pin(work, entry, given.action == "pin", note)


def _details(work: Work, given: ReviseArguments) -> dict[str, Any]:
    """The fields of an entry that the arguments set. An empty string clears one."""
    values = {
        name: value or None for name in DETAILS if (value := getattr(given, name)) is not None
    }
    if given.tags is not None:
        values["tags"] = distinct(given.tags)
    if given.paths is not None:
        values["paths"] = distinct(given.paths)
    if given.guard is not None:
        values["guard"] = given.guard.record()
    if given.due is not None:
        values["due"] = deadline(given.due, work.now)
    if given.sources is not None:
        values["sources"] = cite_all(work, given.sources)
    return values


def _supersede(work: Work, given: ReviseArguments, entries: list[Entry]) -> Reply:
    for entry in entries:
        edit.require_active(entry)
    if _says_nothing_new(work, given, entries):
        return {"changed": [], "unchanged": [short_id(entries[0].id)]}
    note, successor = given.note or None, _successor(work, given, entries)
    if successor is None:
        return _changes(work, [edit.retire(work, entry, "superseded", note) for entry in entries])
    retired = edit.replace(work, entries, successor, note)
    return {"entry_id": short_id(successor.id)} | _changes(work, retired)


def _says_nothing_new(work: Work, given: ReviseArguments, entries: list[Entry]) -> bool:
    first, *others = entries
    if others or given.topic or given.content != first.content:
        return False
    return first._replace(**_details(work, given)) == first


def _successor(work: Work, given: ReviseArguments, entries: list[Entry]) -> Entry | None:
    if not given.content:
        return find_own(work, given.to, "to") if given.to else None
    first = entries[0]
    entry = edit.successor_of(work, first, given.content)._replace(
        **_details(work, given),
        supersedes=tuple(entry.id for entry in entries),
        session=work.session().id,
    )
    return save(work, Draft(entry, given.topic or first.topic, note=given.note or None)).entry


def _retract_branch(work: Work, branch: str, note: str | None) -> Reply:
    retracted = retract_branch(work, branch, note or None) if work.project_id else []
    if not retracted:
        raise NotFound(
            f"branch: no active entry of this project was learned on {preview(branch, 80)!r}. "
            "Use the branch that recall shows."
        )
    return _changes(work, retracted)


def _revise_topic(work: Work, given: ReviseArguments) -> Reply:
    topic = _own_topic(work, given.topic or "", "topic")
    if given.action == "edit":
        return _topic_reply(_describe(work, given, topic))
    other = given.to or given.content or ""
    if given.action == "rename":
        return _topic_reply(topic_edits.rename(work, topic, other))
    target = _own_topic(work, other, "to")
    if target.id == topic.id or target.project != topic.project:
        raise InvalidInput("to must be another topic of the same project. Otherwise use move.")
    # A global topic may also hold entries that are hidden from here.
    everywhere = work._replace(tx=work.tx.seen_from(EVERYWHERE))
    moved = topic_edits.merge(everywhere, topic, target, given.note or None)
    return _topic_reply(target) | {"moved": len(moved)}


def _describe(work: Work, given: ReviseArguments, topic: Topic) -> Topic:
    if given.content is not None:
        topic = topic._replace(summary=given.content or None)
    return work.tx.topics.save(topic._replace(**_details(work, given)))


def _own_topic(work: Work, reference: str, argument: str) -> Topic:
    topic = find_topic_here(work, reference, argument)
    if work.place.mode == "isolated" and topic.project != work.project_id:
        raise InvalidInput(f"{argument}: this project is isolated, and can revise only its own.")
    return topic


def _changes(work: Work, entries: list[Entry], given: ReviseArguments | None = None) -> Reply:
    """A scope or guard that was `given` is shown as it now is."""
    describe = Rows(work, entries)
    rows = fitting(
        describe.brief(entry, preview(entry.content, _PREVIEW_CHARS))
        | compact(
            status=entry.status,
            pinned=entry.pinned,
            scope=given and given.scope and entry.scope,
            guard=given and given.guard and entry.guard and pack(entry.guard),
            conflicts_with=[short_id(other) for other in entry.conflicts_with],
            sources_unchecked=unreadable_sources(entry),
        )
        for entry in (row.entry for row in described(work, entries))
    )
    return {"changed": rows} | compact(total=len(entries) if len(entries) > len(rows) else None)


def _topic_reply(topic: Topic) -> Reply:
    return compact(topic_id=short_id(topic.id), topic=topic.name, domain=topic.domain)
