"""`crbro_space` and `crbro_share`."""

from typing import Literal

from pydantic import Field

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.types import Choice, Name, Reference
from carryover.compat.crbro.neurons import Brain, Neuron
from carryover.entries.context import Context, Work
from carryover.entries.membership import find_space, require_local, spaces_of
from carryover.model.errors import InvalidArgument, InvalidInput
from carryover.model.replies import Reply, compact
from carryover.spaces.join import Invitation, create_space, join_space, leave_space, list_spaces
from carryover.spaces.ledger import Ledger
from carryover.spaces.share import preview_share, share_topic, unshare_topic
from carryover.spaces.sync import sync_spaces

# Within the minute after which clients give up on a call.
_SYNC_SECONDS = 45
# crbro has one word for a push that didn't go through.
_STATES = {"busy": "conflict", "refused": "auth", "error": "conflict"}


class SpaceArguments(Arguments):
    """Manage team spaces: git repositories through which teammates share chosen neurons, with the
    user's own git credentials. Create or join only a remote that the user has named. Nothing of
    theirs leaves until crbro_share. sync returns a state for each space; offline is normal.
    """

    effects = Effects(open_world=True)

    action: Choice[Literal["create", "join", "status", "sync", "leave"]]
    name: Name | None = Field(None, description="The space. For sync, default all.")
    remote: Reference | None = Field(None, description="A git URL, for create and join.")
    author: Name | None = Field(None, description="The name that teammates see.")
    branch: Name | None = Field(None, description="Default: the remote's own default.")


class ShareArguments(Arguments):
    """Share a neuron with a team space, now and from now on. The first call only shows what would
    leave, and gives a confirm_token unless it finds a credential. Git history can't be erased, so
    get the user's agreement before repeating the call with confirm. Preferences never leave.
    """

    effects = Effects(open_world=True)

    neuron: Name = Field(description="Id or name.")
    space: Name | None = Field(None, description="Needed if there are several.")
    confirm: Name | None = Field(None, description="The first call's confirm_token.")
    unshare: bool = Field(False, description="Stop syncing it. What was sent stays sent.")


def space(context: Context, given: SpaceArguments) -> Reply:
    if given.action == "status":
        rows = [{"name": row["space"]} | row for row in list_spaces(context)]
        first = rows[0] if rows else {}
        return {"you_are": first.get("author"), "device": first.get("device"), "spaces": rows}
    if given.action == "sync":
        outcomes = sync_spaces(context, given.name, _SYNC_SECONDS)
        context.catch_up()
        return {"spaces": [_outcome(outcome) for outcome in outcomes]}
    if not given.name:
        raise InvalidArgument(f"name is required to {given.action} a space.")
    if given.action == "leave":
        return {"ok": True} | leave_space(context, given.name)
    if not given.remote:
        raise InvalidArgument(f"remote is required to {given.action} a space: a git URL.")
    enter = create_space if given.action == "create" else join_space
    invitation = Invitation(given.name, given.remote, author=given.author, branch=given.branch)
    return {"ok": True} | enter(context, invitation)


def share(context: Context, given: ShareArguments) -> Reply:
    require_local(context)
    with context.read() as work:
        neuron = Brain(work).find(given.neuron, "neuron")
        name = given.space or _only_team(work)
        ledger = Ledger(work.tx, find_space(work.tx, name))
        in_space = [topic for topic in neuron.topic_ids if ledger.topic_in_space(topic)]
        topic, preferences = _topic_to_share(work, neuron), _preferences(work, neuron)
    about = {"neuron_id": neuron.id}
    if given.unshare:
        done = [unshare_topic(context, name, one) for one in in_space or [topic]]
        return {"ok": True} | about | done[0]
    if given.confirm:
        return {"ok": True} | about | share_topic(context, name, topic, given.confirm)
    plan = preview_share(context, name, topic)
    blocked = [{"where": row["entry_id"], "kind": row["holds"]} for row in plan.pop("blocked", ())]
    counts = {"ops_to_emit": plan.pop("would_share"), "skipped_preferences": preferences}
    token = compact(confirm_token=plan.pop("confirm", None))
    return about | plan | counts | {"blocked": blocked} | token


def _outcome(outcome: Reply) -> Reply:
    return {
        "space": outcome["space"],
        "state": _STATES.get(outcome["state"], outcome["state"]),
        "neurons_updated": outcome.get("topics", 0),
        "new_facts": outcome.get("new", 0),
        "retracted": outcome.get("retired", 0) + outcome.get("forgotten", 0),
        "teammates_seen": outcome.get("authors", []),
        "divergence": outcome.get("conflicts", []),
        "pushed": outcome["pushed"],
    } | compact(**{name: outcome.get(name) for name in ("detail", "blocked", "damaged")})


def _only_team(work: Work) -> str:
    names = [one.name for one in spaces_of(work.tx) if not one.personal]
    if len(names) != 1:
        advice = f"Use one of: {', '.join(names)}." if names else "Join one with crbro_space first."
        raise InvalidInput(f"space is required. {advice}")
    return names[0]


def _topic_to_share(work: Work, neuron: Neuron) -> str:
    """One topic, this project's if it has one: sharing here must not share another project's."""
    near = (topic for topic in neuron.topics if topic.project in (work.project_id, None))
    return next(near, neuron.topics[0]).id


def _preferences(work: Work, neuron: Neuron) -> int:
    return work.tx.entries.count(neuron.entries._replace(kinds=["preference"]))
