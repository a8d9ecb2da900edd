"""`crbro_context`: open items are goals, and the active topics are kept with a session."""

from typing import Literal

from pydantic import Field

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.types import Choice, Name, Note, Reference, Several, When, deadline
from carryover.compat.crbro.budget import fitted
from carryover.compat.crbro.days import log_id
from carryover.compat.crbro.entries import origin_of
from carryover.compat.crbro.neurons import SYSTEM, with_fields
from carryover.compat.looking import own_fields
from carryover.entries.amending import annotate_session
from carryover.entries.context import Context, Work
from carryover.entries.save import Draft, new_entry, save
from carryover.entries.statuses import retire
from carryover.entries.topics import GENERAL
from carryover.model.errors import InvalidArgument
from carryover.model.filters import EntryFilter
from carryover.model.ids import id_prefix, short_id
from carryover.model.records import Entry
from carryover.model.replies import Reply, compact, day, instant
from carryover.text.quoting import preview

_OPEN_SHOWN = 100
_CLOSED_SHOWN = 15
_SESSIONS_READ = 200
_TEXT_CHARS = 600
_SHORTEST_EXCERPT = 8


class ContextArguments(Arguments):
    """Read or change the working context: the active topics, and the open items that each
    crbro_boot shows. With no arguments it only reads. Add an item when something is left for
    later, and resolve it once it is done. Closed items stay in the history.
    """

    effects = Effects(destructive=True)

    project: Reference | None = Field(None, description="Id or alias. Default: crbro_boot's.")
    scope: Choice[Literal["project", "all"]] = Field(
        "project", description="all reads and closes every project's items, and adds a global one."
    )
    set_topics: Several[Name] | None = Field(None, description="Replaces the active topics.")
    add_pending: Note | None = Field(None, description="A new open item.")
    due: When | None = Field(None, description="The day that the new item is due.")
    done_when: Name | None = Field(None, description="How to tell that the new item is done.")
    resolve_pending: Note | None = Field(
        None, description="A finished item: its id, or 8 or more characters of its text."
    )
    discard_pending: Note | None = Field(None, description="Likewise, an item to drop undone.")
    clear: bool = Field(False, description="First drop the topics and this project's open items.")


def context_(context: Context, given: ContextArguments) -> Reply:
    if (given.due or given.done_when) and not given.add_pending:
        raise InvalidArgument("due and done_when describe a new item. Give add_pending with them.")
    closes = given.clear or given.resolve_pending or given.discard_pending
    writes = bool(closes or given.add_pending or given.set_topics is not None)
    with (context.write if writes else context.read)(given.project) as work:
        goals = (EntryFilter() if given.scope == "all" else work.applying)._replace(kinds=["goal"])
        changes = _change(work, given, goals) if writes else {"resolved": [], "discarded": []}
        reply = active_context(work) | {
            "pending_tasks": open_items(work, goals, _OPEN_SHOWN),
            "open_total": work.tx.entries.count(goals),
            "recently_closed": closed_items(work, goals, _CLOSED_SHOWN),
            "written": writes,
        }
    context.catch_up()
    return fitted(reply | changes, "Resolve or discard some items, or search with crbro_recall.")


def active_context(work: Work) -> Reply:
    sessions = work.tx.sessions.latest(work.project_id, _SESSIONS_READ)
    kept = (own_fields(session, SYSTEM) for session in sessions)
    latest = max(kept, key=lambda fields: str(fields.get("last_updated", "")), default={})
    episode = work.tx.entries.first(EntryFilter(kinds=["episode"]))
    return {
        "last_session": episode and log_id(episode),
        "active_topics": latest.get("active_topics", []),
        "last_updated": latest.get("last_updated"),
    }


def open_items(work: Work, goals: EntryFilter, limit: int) -> list[Reply]:
    return [_item(goal) for goal in work.tx.entries.find(goals, "due", limit)]


def closed_items(work: Work, goals: EntryFilter, limit: int) -> list[Reply]:
    closed = work.tx.entries.find(goals._replace(statuses=["done", "retracted"]), "changed", limit)
    return [
        _item(goal) | {"closed": instant(work.tx.versions.history(goal.id)[-1].recorded)}
        for goal in closed
    ]


def _item(goal: Entry) -> Reply:
    return compact(
        id=short_id(goal.id),
        text=preview(goal.content, _TEXT_CHARS),
        added=instant(goal.at),
        project=goal.scope == "project" and goal.project and short_id(goal.project),
        status={"done": "resolved", "retracted": "discarded"}.get(goal.status),
        due=day(goal.due),
        done_when=own_fields(goal, SYSTEM).get("done_when"),
        **origin_of(goal),
    )


def _change(work: Work, given: ContextArguments, goals: EntryFilter) -> Reply:
    session = work.session()
    own = goals if given.scope == "all" else goals._replace(with_global=False)
    cleared = _close(work, work.tx.entries.find(own), "retracted") if given.clear else []
    if given.clear or given.set_topics is not None:
        topics = {"active_topics": given.set_topics, "last_updated": work.now.isoformat()}
        annotate_session(work, session, with_fields(session, **topics).metadata)
    resolved = _close(work, _named(work, goals, given.resolve_pending), "done")
    discarded = _close(work, _named(work, goals, given.discard_pending), "retracted")
    reply: Reply = {"resolved": resolved, "discarded": cleared + discarded}
    if (given.resolve_pending and not resolved) or (given.discard_pending and not discarded):
        reply["message"] = "No open item matches. Give its id, or 8 or more characters of it."
    if given.add_pending:
        goal = new_entry(
            work, given.add_pending, "goal", "global" if given.scope == "all" else None
        )
        goal = goal._replace(due=deadline(given.due, work.now), session=session.id)
        saved = save(work, Draft(with_fields(goal, done_when=given.done_when), GENERAL))
        reply |= compact(added=_item(saved.entry), redacted=saved.redacted)
    return reply


def _named(work: Work, goals: EntryFilter, reference: str | None) -> list[Entry]:
    if not reference:
        return []
    prefix, excerpt = id_prefix(reference), reference.casefold()

    def is_meant(goal: Entry) -> bool:
        text = goal.content.casefold()
        has_text = excerpt in text if len(excerpt) >= _SHORTEST_EXCERPT else excerpt == text
        return has_text or bool(prefix and goal.id.startswith(prefix))

    return list(filter(is_meant, work.tx.entries.stream(goals)))


def _close(work: Work, goals: list[Entry], status: Literal["done", "retracted"]) -> list[Reply]:
    return [_item(goal) for goal in retire(work, goals, status)]
