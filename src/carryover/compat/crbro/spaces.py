"""`crbro_space` and `crbro_share`."""

from typing import Literal

from pydantic import Field

from carryover.arguments.base import Arguments, Effects
from carryover.arguments.types import Choice, Name, Reference
from carryover.compat.crbro.neurons import Brain
from carryover.memory import Memory
from carryover.model.errors import InvalidArgument, InvalidInput
from carryover.model.replies import Reply, compact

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


def space(memory: Memory, given: SpaceArguments) -> Reply:
    spaces = memory.spaces
    if given.action == "status":
        rows = [{"name": row["space"], **row} for row in spaces.all()]
        first = rows[0] if rows else {}
        return {"you_are": first.get("author"), "device": first.get("device"), "spaces": rows}
    if given.action == "sync":
        return {"spaces": [_outcome(each) for each in spaces.sync(given.name, _SYNC_SECONDS)]}
    if not given.name:
        raise InvalidArgument(f"name is required to {given.action} a space.")
    if given.action == "leave":
        return {"ok": True, **spaces.leave(given.name)}
    if not given.remote:
        raise InvalidArgument(f"remote is required to {given.action} a space: a git URL.")
    enter = spaces.create if given.action == "create" else spaces.join
    return {"ok": True, **enter(given.name, given.remote, author=given.author, branch=given.branch)}


def share(memory: Memory, given: ShareArguments) -> Reply:
    brain, spaces = Brain(memory), memory.spaces
    neuron, name = brain.find(given.neuron, "neuron"), given.space or _only_team(memory)
    # One topic, this project's if it has one: sharing here must not share another project's.
    near = (t for t in neuron.topics if t.project in (brain.caller.project_id, None))
    topic, about = next(near, neuron.topics[0]).id, {"neuron_id": neuron.id}
    if given.unshare:
        shared = {n.casefold(): ids for n, ids in brain.records.shared_topics().items()}
        in_space = [one for one in neuron.topic_ids if one in shared.get(name.casefold(), ())]
        done = [spaces.unshare(name, one) for one in in_space or [topic]]
        return {"ok": True, **about, **done[0]}
    if given.confirm:
        return {"ok": True, **about, **spaces.share(name, topic, given.confirm)}
    plan = dict(spaces.preview(name, topic))
    renamed = {
        "ops_to_emit": plan.pop("would_share"),
        "blocked": [{"where": r["entry_id"], "kind": r["holds"]} for r in plan.pop("blocked", ())],
        "skipped_preferences": brain.records.count(neuron.entries._replace(kinds=["preference"])),
    } | compact(confirm_token=plan.pop("confirm", None))
    return about | plan | renamed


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


def _only_team(memory: Memory) -> str:
    names = [row["space"] for row in memory.spaces.all() if not row.get("personal")]
    if len(names) != 1:
        advice = f"Use one of: {', '.join(names)}." if names else "Join one with crbro_space first."
        raise InvalidInput(f"space is required. {advice}")
    return str(names[0])
