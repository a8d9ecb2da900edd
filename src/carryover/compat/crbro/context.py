"""`crbro_context`: open items are goals, and the active topics are kept with a session."""

from typing import Literal

from pydantic import Field

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.types import Choice, Name, Note, Reference, Several, When, deadline
from carryover.compat.crbro import lines
from carryover.compat.crbro.budget import fitted
from carryover.compat.crbro.days import log_id
from carryover.compat.crbro.neurons import GENERAL, Brain, fields_of, with_fields
from carryover.memory import Memory
from carryover.model.changes import Change, Revise, ReviseSession, Save, Written
from carryover.model.errors import InvalidArgument
from carryover.model.filters import EntryFilter
from carryover.model.ids import id_prefix, short_id
from carryover.model.records import Entry, Status, Topic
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


def context_(memory: Memory, given: ContextArguments) -> Reply:
    if (given.due or given.done_when) and not given.add_pending:
        raise InvalidArgument("due and done_when describe a new item. Give add_pending with them.")
    brain = Brain(memory.for_caller(project=given.project) if given.project else memory)
    goals = EntryFilter() if given.scope == "all" else brain.caller.applying
    goals = goals._replace(kinds=["goal"])
    changed = _change(brain, given, goals)
    reply = active_context(brain) | {
        "pending_tasks": open_items(brain, goals, _OPEN_SHOWN),
        "open_total": brain.records.count(goals),
        "recently_closed": closed_items(brain, goals, _CLOSED_SHOWN),
    }
    return fitted(reply | changed, "Resolve or discard some items, or search with crbro_recall.")


def active_context(brain: Brain) -> Reply:
    kept = map(fields_of, brain.records.sessions(brain.caller.project_id, _SESSIONS_READ))
    latest = max(kept, key=lambda fields: str(fields.get("last_updated", "")), default={})
    episodes = brain.records.entries(EntryFilter(kinds=["episode"]), limit=1)
    return {
        "last_session": next(map(log_id, episodes), None),
        "active_topics": latest.get("active_topics", []),
        "last_updated": latest.get("last_updated"),
    }


def open_items(brain: Brain, goals: EntryFilter, limit: int) -> list[Reply]:
    return [
        _item(row.entry) | lines.labels(row) for row in brain.records.listed(goals, "due", limit)
    ]


def closed_items(brain: Brain, goals: EntryFilter, limit: int) -> list[Reply]:
    closed = brain.records.entries(goals._replace(statuses=["done", "retracted"]), "changed", limit)
    history = brain.records.history(closed)
    return [_item(goal) | {"closed": instant(history[goal.id][-1].recorded)} for goal in closed]


def _item(goal: Entry) -> Reply:
    return lines.origin_of(goal) | compact(
        id=short_id(goal.id),
        text=preview(goal.content, _TEXT_CHARS),
        added=instant(goal.at),
        project=goal.scope == "project" and goal.project and short_id(goal.project),
        status={"done": "resolved", "retracted": "discarded"}.get(goal.status),
        due=day(goal.due),
        done_when=fields_of(goal).get("done_when"),
    )


def _change(brain: Brain, given: ContextArguments, goals: EntryFilter) -> Reply:
    cleared = brain.records.entries(goals._replace(with_global=False)) if given.clear else []
    resolved = _named(brain, goals, given.resolve_pending)
    discarded = _named(brain, goals, given.discard_pending)
    statuses: dict[str, Status] = {goal.id: "done" for goal in resolved}
    statuses |= {goal.id: "retracted" for goal in (*cleared, *discarded)}
    changes: list[Change] = [Revise(goal, {"status": status}) for goal, status in statuses.items()]
    if given.clear or given.set_topics is not None:
        kept = with_fields(None, active_topics=given.set_topics, last_updated=brain.now.isoformat())
        changes.append(ReviseSession(kept))
    if given.add_pending:
        goal = Entry("", given.add_pending, "goal", due=deadline(given.due, brain.now))._replace(
            scope="global" if given.scope == "all" else "project",
            metadata=with_fields(None, done_when=given.done_when),
        )
        changes.append(Save(goal, Topic("", GENERAL, brain.now), lambda _: True))
    written = brain.records.write(changes) if changes else Written([], [], [], [])
    missed = (given.resolve_pending and not resolved) or (given.discard_pending and not discarded)
    return {
        "written": bool(changes),
        "resolved": [_item(goal) for goal in written.revised if goal.status == "done"],
        "discarded": [_item(goal) for goal in written.revised if goal.status != "done"],
    } | compact(
        added=written.stored and _item(written.stored[0].entry),
        redacted=written.redacted,
        message=missed and "No open item matches. Give its id, or 8 or more characters of it.",
    )


def _named(brain: Brain, goals: EntryFilter, reference: str | None) -> list[Entry]:
    if not reference:
        return []
    prefix, excerpt = id_prefix(reference), reference.casefold()

    def is_meant(goal: Entry) -> bool:
        text = goal.content.casefold()
        has_text = excerpt in text if len(excerpt) >= _SHORTEST_EXCERPT else excerpt == text
        return has_text or bool(prefix and goal.id.startswith(prefix))

    return list(filter(is_meant, brain.records.entries(goals)))
