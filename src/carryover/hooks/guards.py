"""The steps around a tool call: the guards before it, and its notes where the client takes them."""

from carryover.hooks.actions import Action
from carryover.hooks.hook import Hook
from carryover.injection.record import met_in
from carryover.injection.requests import Call, Kind, Request


def check_guards(hook: Hook) -> None:
    event, action = hook.event, hook.event.action
    if not (action.command or action.edited):
        return
    answer = hook.answer(_request(hook, "guard", action))
    if answer.reasons:
        # First, or a failure to record would have the call denied for ever.
        hook.record("guard", answer)
        if (cause := answer.reasons[0].cause) != "passed":
            decision = "deny" if cause == "denied" else "ask"
            if event.sender.denies_by_failing:
                hook.refuse(answer.text)
            else:
                hook.reply(event.sender.decision(event.name, decision, answer.text))


def give_notes(hook: Hook) -> None:
    event, action = hook.event, hook.event.action
    if not action or hook.has_replied:
        return
    takes_them_first = any(on.injects for on in event.sender.events if on.moment == "call")
    if (event.moment == "call") == takes_them_first:
        hook.inject(_request(hook, "note", action))
    elif event.moment == "call":
        prepare_index(hook, action.cwd)


def prepare_index(hook: Hook, cwd: str = "") -> None:
    """So that the next call which nothing bears on needn't open the store."""
    from carryover.injection.index import level_index

    if not (hook.config.database_url or hook.server):
        with level_index(hook.context, cwd or hook.event.folder):
            pass


def _request(hook: Hook, kind: Kind, action: Action) -> Request:
    met = met_in(hook.history, kind, hook.event.agent)
    done = (action.cwd, action.folder, action.command, action.read, action.edited)
    call = Call(*done, met, hook.event.sender.can_ask, hook.event.moment == "tool")
    return Request(kind, action.text, call=call)
