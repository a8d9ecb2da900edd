"""The steps around a tool call: the guards before it, and its notes where the client takes them."""

from carryover.hooks.actions import Action
from carryover.hooks.events import Event
from carryover.hooks.hook import Hook
from carryover.injection.record import met_in
from carryover.injection.requests import Call, Kind, Request

# Codex fails a hook that asks, Cursor doesn't act on it, and a headless Gemini waits for ever.
_CAN_ASK = ("claude", "vscode")
# These take no context before a call.
_NOTED_AFTERWARDS = ("gemini", "cursor")


def check_guards(hook: Hook) -> None:
    action = Action(dict(hook.event.payload))
    if not (action.command or action.edited):
        return
    answer = hook.answer(_request(hook, "guard", action))
    if answer.reasons:
        # First, or a failure to record would have the call denied for ever.
        hook.record("guard", answer)
        if (cause := answer.reasons[0].cause) != "passed":
            hook.reply(_decision(hook.event, "deny" if cause == "denied" else "ask", answer.text))


def give_notes(hook: Hook) -> None:
    event, action = hook.event, Action(dict(hook.event.payload))
    if not action or hook.has_replied:
        return
    if (event.moment == "tool") == (event.client in _NOTED_AFTERWARDS):
        hook.inject(_request(hook, "note", action))
    elif event.moment == "call":
        prepare_index(hook, action.cwd)


def prepare_index(hook: Hook, cwd: str = "") -> None:
    """So that the next call which nothing bears on needn't open the store."""
    from carryover.injection.index import level_index

    if not hook.config.database_url:
        with hook.context.read() as work, level_index(work, cwd or hook.event.folder):
            pass


def _request(hook: Hook, kind: Kind, action: Action) -> Request:
    met = met_in(hook.history, kind, hook.event.agent)
    done = (action.cwd, action.folder, action.command, action.read, action.edited)
    call = Call(*done, met, hook.event.client in _CAN_ASK, hook.event.moment == "tool")
    return Request(kind, action.text, call=call)


def _decision(event: Event, decision: str, reason: str) -> dict[str, object]:
    if event.client == "cursor":
        return {"permission": decision, "agent_message": reason, "user_message": reason}
    if event.client == "gemini":
        return {"decision": decision, "reason": reason}
    specific = {"permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": event.name, **specific}}
