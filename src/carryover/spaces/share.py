"""Choosing which topics a team sees."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from carryover.entries.confirm import require_token, token_for
from carryover.entries.context import Context, Work
from carryover.entries.membership import Space, find_space, require_local, save_space
from carryover.entries.references import find_topic
from carryover.model.errors import InvalidInput
from carryover.model.filters import EVERY_ENTRY
from carryover.model.ids import short_id
from carryover.model.records import Entry, Topic
from carryover.model.replies import ROWS_CHARS, Reply, compact, fitting
from carryover.spaces.clone import locked
from carryover.spaces.ledger import Key, Ledger
from carryover.spaces.merge import stays_home
from carryover.spaces.send import Blocked, Sender, blocked_row, checked_line
from carryover.spaces.sync import deadline_of, sync_spaces
from carryover.text.quoting import preview
from carryover.text.scrubber import Scrubber

HISTORY_WARNING = (
    "Git history can't be erased: whoever can read the remote keeps what was sent, even after "
    "unshare or forget. Entries that you save to this topic later will go too."
)
_PREVIEW_CHARS = 200
_BLOCKED_LISTED = 20


class _Plan(NamedTuple):
    space: Space
    topic: Topic
    leaving: list[Entry]
    staying: Counter[str]
    blocked: list[Reply]
    token: str


def preview_share(context: Context, name: str, topic: str) -> Reply:
    """What would leave, and the `confirm` that lets it. There is none if a credential is found."""
    require_local(context)
    with context.read() as work:
        plan = _plan(work, name, topic)
    rows = (
        {"entry_id": short_id(entry.id), "kind": entry.kind, "content": _glimpse(entry)}
        for entry in plan.leaving
    )
    listed = fitting(rows, ROWS_CHARS - 4_000)
    return _about(plan) | compact(
        dry_run=True,
        would_share=len(plan.leaving),
        entries=listed,
        not_listed=len(plan.leaving) - len(listed) or None,
        staying_home=dict(plan.staying),
        blocked=plan.blocked[:_BLOCKED_LISTED],
        warning=HISTORY_WARNING,
        confirm=None if plan.blocked else plan.token,
    )


def share_topic(context: Context, name: str, topic: str, confirm: str) -> Reply:
    """Share what the preview showed, and sync."""
    with _changing(context, name) as work:
        plan = _plan(work, name, topic)
        if plan.blocked:
            found = "; ".join(f"{row['entry_id']} holds {row['holds']}" for row in plan.blocked[:5])
            raise InvalidInput(
                f"Nothing was shared, because of a credential or an unfit entry: {found}. "
                "Edit, move or forget each, rotate any credential, and share again."
            )
        require_token(confirm, plan.token)
        space, topic_id = plan.space, plan.topic.id
        shared = tuple(dict.fromkeys((*space.shared, topic_id)))
        unshared = tuple(other for other in space.unshared if other != topic_id)
        save_space(work.tx, space._replace(shared=shared, unshared=unshared))
        ledger = Ledger(work.tx, space)
        ledger.bind(ledger.topic_in_space(topic_id) or topic_id, topic_id)
        ledger.wait(Key("entry", entry.id) for entry in plan.leaving)
        if topic_id in space.unshared or ledger.restored_through() is not None:
            # What the team wrote meanwhile was passed over.
            ledger.advance(seen=dict.fromkeys(ledger.progress().seen, ""))
    [outcome] = sync_spaces(context, name)
    done = compact(shared=len(plan.leaving), staying_home=dict(plan.staying))
    return _about(plan) | done | outcome | {"warning": HISTORY_WARNING}


def unshare_topic(context: Context, name: str, reference: str) -> Reply:
    """Stop a topic's entries from going either way."""
    with _changing(context, name, even_if_off=True) as work:
        space, topic = _team_space(work, name), find_topic(work, reference, "topic")
        if not Ledger(work.tx, space).topic_in_space(topic.id):
            raise InvalidInput(f"topic: {topic.name!r} is not in the space {space.name}.")
        shared = tuple(other for other in space.shared if other != topic.id)
        unshared = tuple(dict.fromkeys((*space.unshared, topic.id)))
        save_space(work.tx, space._replace(shared=shared, unshared=unshared))
    warning = "What was sent stays with your teammates, and in git history, which can't be erased."
    return {"space": space.name, "topic": topic.name, "unshared": True, "warning": warning}


@contextmanager
def _changing(context: Context, name: str, *, even_if_off: bool = False) -> Iterator[Work]:
    require_local(context)
    with context.read_everywhere() as work:
        folder = _team_space(work, name).folder(context)
    with (
        locked(folder, deadline_of(context).seconds()),
        context.write(even_if_off=even_if_off) as work,
    ):
        yield work


def _plan(work: Work, name: str, reference: str) -> _Plan:
    space, topic = _team_space(work, name), find_topic(work, reference, "topic")
    if work.place.mode == "off":
        raise InvalidInput("Memory is off for this project, so nothing of it can be shared.")
    sender = Sender(work.tx, space)
    plan = _Plan(space, topic, [], Counter(), [], "")
    for entry in work.tx.entries.stream(EVERY_ENTRY._replace(topics=[topic.id])):
        if reason := stays_home(space, entry):
            plan.staying[reason] += 1
        elif fields := sender.describe(entry, topic):
            plan.leaving.append(entry)
            try:
                checked_line(fields)
            except Blocked as error:
                plan.blocked.append(blocked_row(Key("entry", entry.id), str(error)))
        elif entry.status in ("superseded", "retracted"):
            plan.staying["retired"] += 1
    return plan._replace(token=token_for(work, "share", space.id, topic.id, plan.leaving))


def _team_space(work: Work, name: str) -> Space:
    space = find_space(work.tx, name)
    if space.personal:
        raise InvalidInput(
            f"{space.name} is a personal space, which holds every topic. "
            "To keep a project out of it, use `carryover project isolated`."
        )
    return space


def _about(plan: _Plan) -> Reply:
    return {"space": plan.space.name, "topic": plan.topic.name}


def _glimpse(entry: Entry) -> str:
    return preview(Scrubber().text(entry.content), _PREVIEW_CHARS)
