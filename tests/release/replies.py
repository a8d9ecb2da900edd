"""The fields of the tools' replies. Nothing declares them, so they are found by calling each."""

import json
import shutil
from contextlib import suppress

from carryover.server.tool_sets import SETS, load_tool_sets
from carryover.tools import Answer
from tests.remote.workspace_cases import CASES, seed
from tests.support.spaces import Device, new_remote

# Their keys are the caller's own, or counts of whatever is there.
_OPEN = ("metadata", "kinds")
_CREDENTIAL = "postgres://app:" + "s3cretpw" + "@db/shop"
_LESSON = "Webhooks are retried with a growing delay."
_DETAILS = {
    "title": "Cents", "rationale": "Floats round.", "tags": ["money"], "entities": ["ledger"],
    "domain": "finance", "channel": "chat", "by": "Ana", "due": "2099-01-01", "external_id": "n1",
    "metadata": {"a": 1}, "temporal": "historical", "shelf_life": "permanent",
    "sources": ["missing.py"],
}  # fmt: skip


def reply_fields(scratch):
    caller = _Caller()
    with caller.using(Device(scratch / "seeded", "Ana", models="off")) as memory:
        references = seed(caller, memory)
    # A tool's cases count on what was seeded, which another's would change.
    for tool, case in CASES.items():
        shutil.copytree(scratch / "seeded/home", scratch / tool / "home")
        with caller.using(Device(scratch / tool, "Ana", models="off")):
            caller.call("learn", content="This one is mine.", topic="mine")
            for arguments in case(references):
                caller.call(tool, **arguments)
    device = Device(scratch / "rest", "Ana", models="off")
    with caller.using(device):
        _save_and_read(caller.call)
        _consolidate_and_forget(caller.call)
        _as_exovault_and_crystal(caller.call)
        _as_crbro(caller.call, new_remote(scratch / "remote.git"))
    return caller.fields


class _Caller:
    def __init__(self):
        self.fields, self._tools = set(), {}
        for name in SETS:
            for tool in load_tool_sets(name)[0].tools:
                self._tools.setdefault(tool.name, (name, tool))

    def using(self, device):
        self._memory = device.memory
        return device.memory

    def call(self, name, /, **arguments):
        tool_set, tool = self._tools[name]
        reply = _structure_of(tool.run(self._memory, arguments))
        # Each view or action has a reply of its own.
        use = arguments.get("view") or arguments.get("action")
        subject = " ".join(filter(None, ("reply", tool_set, name, use)))
        self.fields |= {f"{subject} has {path.lstrip('.')}" for path in _paths(reply)}
        return reply


def _structure_of(answer):
    if not isinstance(answer, Answer):
        return answer
    with suppress(ValueError):
        return answer.structured or json.loads(answer.texts[-1])


def _paths(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from _paths(item, f"{path}[]")
    elif isinstance(value, dict):
        for name, field in value.items():
            yield f"{path}.{name}"
            yield from _paths(None if name in _OPEN else field, f"{path}.{name}")


def _save_and_read(call):
    """Brings out the fields that a reply has only when there is something to say."""

    def learn(content, topic="api", **options):
        return call("learn", content=content, topic=topic, **options)["entry_id"]

    old = learn("The API is on port 80.")
    new = learn(f"The API is behind {_CREDENTIAL}.", supersedes=[old])
    detailed = learn("The API counts money in cents.", related=[new], **_DETAILS)
    long = learn("The API has many routes. " * 2_000, kind="map")
    aged = learn("The API is at version 2.1.", at="2001-01-01")
    learn("Retry the API on HTTP 429.")
    disputed = learn("Never retry the API on HTTP 429.")
    for project in ("other", None, None):
        learn(_LESSON, "webhooks", project=project)
    memories = [
        {"content": "Always retry the API on HTTP 429.", "topic": "api"},
        {"content": f"The API moved to {_CREDENTIAL}.", "supersedes": [new]},
        {"content": _LESSON, "sources": ["missing.py"]},
    ]
    call("checkpoint", summary="Worked on the API.", memories=memories, topics_touched=["none"])
    call("link", source="api", target="webhooks", note=_CREDENTIAL)
    call("revise", action="edit", topic="api", content="The public API.", tags=["http"])
    for action in ("pin", "pin", "unpin", "verify", "retract", "restore"):
        call("revise", action=action, entries=[disputed], note=_CREDENTIAL)
    call("revise", action="move", entries=[detailed], topic="billing")
    call("revise", action="rename", topic="billing", to="money")
    call("revise", action="done", entries=[learn("Document the API.", kind="debt")])

    for options in ({}, {"intent": "current"}, {"intent": "history"}, {"group": "topic"}):
        call("recall", query="API", limit=50, **options)
    call("recall", query="API", limit=1)
    call("recall", query="giraffes")
    call("recall", query="webhooks", scope="all")
    for entry in (old, new, detailed, long, aged, disputed):
        for view in ("entries", "history", "graph"):
            call("inspect", view=view, entries=[entry])
    for view in ("entries", "topic", "topics", "sessions", "recent", "graph"):
        for limit in (1, 50):
            call("inspect", view=view, topic="api", limit=limit)
    call("link", source="api", target="webhooks", remove=True)


def _consolidate_and_forget(call):
    call("consolidate", action="abort", lease=call("consolidate", action="begin")["lease"])
    lease = call("consolidate", action="begin")["lease"]
    call(
        "consolidate",
        action="commit",
        lease=lease,
        scenes=[{"name": "Hooks", "summary": "Retries", "body": f"## Key Facts\n- {_LESSON}"}],
        persona="## Working Style\n- Likes short replies.",
        doctrine="## Rules\n- Never deploy on a Friday.",
    )
    call("learn", content="The logo is green.", topic="logo")
    call("consolidate", action="abort", lease=call("consolidate", action="begin")["lease"])
    call("consolidate", action="undo")
    call("forget", topic="webhooks", confirm=call("forget", topic="webhooks")["confirm"])


def _as_exovault_and_crystal(call):
    for content in ("The API is slow.", "The API is slow.", "The API is not slow."):
        more = {"agentId": "ana", "writeReason": "Timed.", "relatedMemoryIds": ["f" * 32]}
        call("write_memory", content=content, dedup=True, **more)
    call("session_start", agentId="ana")
    for tool in ("search_memories", "crystal_recall"):
        call(tool, query="API", includeArchived=True)


def _as_crbro(call, remote):
    fact = {"type": "fact", "topic": "logo", "content": "The logo is round."}
    call("crbro_learn", **fact, reference={"kind": "person", "value": "Ana"})
    call("crbro_learn", **fact, keywords=["shape"], supersedes=["Never said."])
    call("crbro_inspect", view="neuron", neuron="logo", entries=[fact["content"], "Never said."])
    call("crbro_recall", query="API", since="2000-01-01")
    call("crbro_revise", neuron="api", facts=["The API is on port 80.", "No."], status="verified")
    call("crbro_map", neuron="api")
    call("crbro_context", add_pending="Draw the logo.", due="2099-01-01", done_when="It is drawn.")
    call("crbro_space", action="create", name="web", remote=str(remote), author="Ana")
    call("crbro_share", neuron="logo", confirm=call("crbro_share", neuron="logo")["confirm_token"])
    for action in ("sync", "status"):
        call("crbro_space", action=action)
    call("crbro_forget", neuron="logo", facts=["The logo is green.", "Never said."])
    call("crbro_consolidate", summary="Shared the logo.")
    call("crbro_boot", project_neurons=["none"])
    call("checkpoint", summary="Synced.", memories=[f"Room {n} is free." for n in range(10)])
    call("crbro_share", neuron="logo", unshare=True)
    call("crbro_space", action="leave", name="web")
    token = call("crbro_forget", neuron="logo", entire=True)["confirm_token"]
    call("crbro_forget", neuron="logo", entire=True, confirm_token=token)
    call("crbro_forget", neuron="logo", restore=True)
