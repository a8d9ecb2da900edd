"""For every tool, calls that reach one workspace's memory by each way that the tool offers."""

import json
import re
from types import SimpleNamespace
from unittest.mock import patch

from carryover.server.tool_sets import SETS

# The set for unattended runs has the native set's tool, under the same name.
SERVED = ",".join(name for name in SETS if name != "consolidation")
# In all that the owner saved, and in nothing that a stranger sends.
SECRET = "xylophone"

_KNOWN = {"store": "semantic", "category": "fact", "title": "Known", "content": "It is known."}
_NEW = "The launch is in April."
_LAUNCH = {"neuron": "project_launch"}
# What differs between two calls that are otherwise the same: new ids, tokens and times.
_CHANCE = re.compile(
    r"[0-9a-f]{8}(?:-?[0-9a-f]){2,24}|\d{4}-\d\d-\d\d(?:T[\d:.+Z]+)?|(?<=durationMs)[\\\": ]+\d+"
)


def replies(client, tool, calls):
    return [_CHANCE.sub("*", json.dumps(client.result(tool, **call))) for call in calls]


def seed(owner, memory):
    """Fills a workspace, and returns the references by which its contents go."""

    def learn(content, **options):
        return owner.call("learn", content=content, **options)["entry_id"]

    fact = learn(
        f"The launch is in March, says {SECRET}.",
        topic="launch",
        entities=["rocket"],
        external_id="plan",
    )
    other = learn(f"The budget is set by {SECRET}.", topic="budget")
    goal = learn(f"Book the launch party for {SECRET}.", kind="goal")
    learn(f"Launch on a Monday, {SECRET} says.", kind="preference")
    learn(f"The launch map of {SECRET}.", kind="map", topic="launch")
    learn(f"Hello, {SECRET}.", kind="turn", session="chat")
    learn(f"The launch port of {SECRET} is 8080.", topic="launch", at="2001-01-01")
    owner.call("crystal_remember", **_KNOWN)
    # For an audit to find, as if it had been stored before its kind was recognised.
    with patch("carryover.text.scrubber.redact", lambda text: (text, [])):
        memory.learn(f"The token of {SECRET} is ghp_{'a1B2' * 9}.")
    done = owner.call("checkpoint", summary=f"Planned the launch with {SECRET}.", run_id="run")
    return SimpleNamespace(
        fact=fact,
        other=other,
        goal=goal,
        session=done["session_id"],
        day=owner.call("crbro_boot")["last_session"],
        topic=owner.call("inspect", view="topic", topic="launch")["topic_id"],
        project=owner.call("inspect", view="status")["project"]["project_id"],
        vault=owner.call("session_start")["vaults"][0]["vaultId"],
        lease=owner.call("consolidate", action="begin")["lease"],
    )


CASES = {
    "wake": lambda its: [{}, {"project": its.project}],
    "recall": lambda its: [
        {"query": "launch", "scope": "all"},
        {"query": "launch", "topics": [its.topic], "project": its.project},
        {"query": "launch hello", "kind": ["turn", "episode"], "as_of": "tomorrow"},
    ],
    "learn": lambda its: [
        {"content": _NEW, "external_id": "plan"},
        {"content": "The launch is in May.", "topic": its.topic, "project": its.project},
        {"content": "No launch.", "supersedes": [its.fact], "related": [its.other]},
    ],
    "revise": lambda its: [
        {"action": "edit", "entries": [its.fact], "content": _NEW},
        {"action": "supersede", "entries": [its.fact], "to": its.other},
        {"action": "merge", "topic": its.topic, "to": "budget"},
    ],
    "forget": lambda its: [
        {"topic": its.topic},
        {"session": its.session},
        {"project": its.project},
        {"entries": [its.fact]},
    ],
    "inspect": lambda its: [
        *({"view": view} for view in ("status", "topics", "sessions", "recent", "graph")),
        *({"view": view, "entries": [its.fact]} for view in ("entries", "history", "graph")),
        {"view": "topic", "topic": its.topic},
    ],
    "link": lambda its: [
        {"entries": [its.fact, its.other]},
        {"topics": [its.topic, "budget"], "remove": True},
    ],
    "checkpoint": lambda its: [
        {"summary": "Again.", "run_id": "run"},
        {"summary": "More.", "topics_touched": [its.topic], "session": "chat"},
        {"summary": "Less.", "memories": [{"content": _NEW, "supersedes": [its.fact]}]},
    ],
    "consolidate": lambda its: [
        {
            "action": "commit",
            "lease": its.lease,
            "verdicts": [{"action": "update", "entries": [its.fact], "content": _NEW}],
        },
        {"action": "undo"},
        {"action": "begin"},
    ],
    "crbro_boot": lambda its: [{}, {"project_id": its.project, "project_neurons": [its.topic]}],
    "crbro_recall": lambda its: [
        {"query": "launch", "scope": "all"},
        {"query": "launch", "neurons": ["project_launch"], "project": its.project},
    ],
    "crbro_learn": lambda its: [
        {"type": "fact", "neuron_id": "project_launch", "content": _NEW},
        {"type": "fact", "topic": "launch", "content": "No launch.", "supersedes": [its.fact]},
    ],
    "crbro_inspect": lambda its: [
        *({"view": view} for view in ("status", "neurons", "sessions", "global_map")),
        {"view": "neuron", "neuron": its.topic},
        {"view": "neuron", "neuron": "project_general", "entries": [its.fact]},
        {"view": "sessions", "session": its.day},
    ],
    "crbro_revise": lambda its: [
        _LAUNCH | {"facts": [its.fact], "status": "retracted", "summary": "Mine."},
        {"neuron": "mine", "facts": [its.other], "move_to": "ours"},
    ],
    "crbro_forget": lambda its: [
        {"neuron": "mine", "facts": [its.fact]},
        _LAUNCH | {"restore": True},
        _LAUNCH | {"entire": True},
        _LAUNCH | {"merge_into": "mine"},
        {"session": its.day},
    ],
    "crbro_connect": lambda its: [{"from": its.topic, "to": "mine"}],
    "crbro_context": lambda its: [
        {"scope": "all"},
        {"resolve_pending": its.goal},
        {"clear": True, "project": its.project},
    ],
    "crbro_map": lambda its: [_LAUNCH, _LAUNCH | {"content": ""}, _LAUNCH | {"content": "Mine."}],
    "crbro_consolidate": lambda its: [{"summary": "Done.", "topics_touched": ["project_launch"]}],
    "crbro_maintenance": lambda its: [
        {"archive": True, "unarchive": "all", "stale_list": {}},
        {
            "stale_review": {
                "action": "retracted",
                "entries": {"neuron_id": "mine", "entry_id": its.fact},
            }
        },
    ],
    "crbro_audit": lambda its: [{}],
    "session_start": lambda its: [{"query": "launch"}, {"vaultId": its.vault}],
    "search_memories": lambda its: [
        {"query": "launch", "includeArchived": True},
        {"entity": "rocket", "vaultId": its.vault},
    ],
    "write_memory": lambda its: [
        {"content": _NEW, "externalWriteId": "plan", "vaultId": its.vault},
        {"content": "No launch.", "supersededById": its.fact, "relatedMemoryIds": [its.other]},
    ],
    "context_checkpoint": lambda its: [
        {"sessionSummary": "Again.", "memories": [], "agentRunId": "run", "vaultId": its.vault},
        {"sessionSummary": "Less.", "memories": [{"content": _NEW, "supersededById": its.fact}]},
    ],
    "crystal_wake": lambda its: [{}],
    "crystal_recall": lambda its: [{"query": "launch", "includeArchived": True}],
    "crystal_remember": lambda its: [_KNOWN],
    "crystal_recent": lambda its: [{}, {"sessionKey": "chat"}, {"sessionKey": its.session}],
    "crystal_what_do_i_know": lambda its: [{"topic": "launch"}],
}
