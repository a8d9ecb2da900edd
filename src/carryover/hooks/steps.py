"""What a hook does at each moment. To do more, write a step and put it in `_STEPS`.

A step imports what it needs when it runs, so that no event waits for another's imports.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from carryover.hooks.hook import Hook, failure
from carryover.injection.record import drop_old_histories, has_task, standing
from carryover.injection.requests import Answer, Request, question_in
from carryover.model.errors import ProjectOff, StoreError
from carryover.text.private import without_private
from carryover.text.typed import as_typed

if TYPE_CHECKING:
    from carryover.clients.client import Moment


def take_steps(hook: Hook) -> None:
    """One that fails is recorded, and stops no other."""
    for step in _STEPS.get(hook.event.moment, ()):
        try:
            # With a remote server, that is how a step learns that it has nothing to do.
            with suppress(ProjectOff):
                step(hook)
        except Exception as error:
            hook.note("failed", failure(error))


def _capture(hook: Hook) -> None:
    event = hook.event
    # A transcript is read when the turn is over, where that keeps nobody waiting.
    if event.conversation and not (event.has_transcripts and event.moment in ("prompt", "tool")):
        from carryover.hooks.capture import capture

        capture(hook)


def _sync_spaces(hook: Hook) -> None:
    if not hook.server:
        from carryover.spaces.background import sync_soon

        sync_soon(hook.context)


def _consolidate(hook: Hook) -> None:
    from carryover.consolidation.background import start_if_due

    start_if_due(hook.context, ended=hook.event.moment == "end")


def _back_up(hook: Hook) -> None:
    if not hook.server:
        from carryover.store.daily import back_up_in_passing

        back_up_in_passing(hook.context.store, hook.config, hook.context.clock())


def _catch_up(hook: Hook) -> None:
    """A remote server may have come back since the session started."""
    if hook.server:
        from carryover.hooks.capture import capture

        capture(hook, of_others=True)


def _renew_copies(hook: Hook) -> None:
    if hook.server:
        from carryover.injection.copies import renew_copies

        renew_copies(hook.context, hook.server, with_briefing=hook.event.moment == "stop")


def _begin_context(hook: Hook) -> None:
    from carryover.hooks.calls import drop_old_notes

    source = hook.event.text("source")
    if source == "compact" or (hook.history and source != "resume"):
        hook.record("reset", Answer())
    drop_old_histories(hook.config.home)
    drop_old_notes(hook.config.home)


def _brief(hook: Hook) -> None:
    from carryover.injection.news import news

    message = ""
    if hook.event.can_tell_the_user and hook.event.text("source") != "compact":
        # The briefing will meet the same failure, and tell the agent of it.
        with suppress(StoreError, OSError):
            message = news(hook.context)
    hook.inject(Request("start"), message=message)


def _lose_context(hook: Hook) -> None:
    if hook.event.sender.loses_briefing:
        hook.record("reset", Answer())


def _lost_briefing(hook: Hook) -> list[Request]:
    """The request for another, if compacting has taken it."""
    if hook.event.agent or not hook.event.sender.loses_briefing:
        return []
    marks = [one.kind for one in hook.history if one.kind in ("reset", "start") and not one.agent]
    return [Request("start")] if marks[-1:] == ["reset"] else []


def _brief_again(hook: Hook) -> None:
    """A client may compact in the middle of a turn."""
    if not hook.has_replied and (requests := _lost_briefing(hook)):
        hook.inject(*requests)


def _brief_subagent(hook: Hook) -> None:
    hook.inject(Request("subagent"))


def _answer_prompt(hook: Hook) -> None:
    event, history = hook.event, hook.history
    typed = as_typed(event.text("prompt"))
    public = without_private(typed)
    question = public.strip()
    if hook.server and question_in(question) != question:
        from carryover.text.redaction import redact

        # While it is whole: a cut could leave half a credential unrecognised.
        question = redact(question)[0]
    request = Request(
        "prompt",
        question_in(question),
        standing=standing(history),
        is_first=not has_task(history),
        may_remind=public == typed and not event.agent and hook.is_attended,
    )
    hook.inject(*_lost_briefing(hook), request)


def _note_call(hook: Hook) -> None:
    from carryover.hooks.calls import note_call

    note_call(hook.config.home, hook.event)


def _check_guards(hook: Hook) -> None:
    from carryover.hooks.guards import check_guards

    check_guards(hook)


def _give_notes(hook: Hook) -> None:
    from carryover.hooks.guards import give_notes

    give_notes(hook)


def _prepare_index(hook: Hook) -> None:
    from carryover.hooks.guards import prepare_index

    prepare_index(hook)


def _give_fix(hook: Hook) -> None:
    from carryover.hooks.commands import command_of

    if (command := command_of(hook.event)) and command.failed:
        hook.inject(Request("failure", command.output, command=command.line))


_STEPS: dict["Moment", Sequence[Callable[[Hook], None]]] = {
    "start": (
        _capture,
        _sync_spaces,
        _begin_context,
        _brief,
        _renew_copies,
        _prepare_index,
        _back_up,
    ),
    "subagent": (_brief_subagent,),
    "prompt": (_capture, _answer_prompt),
    "call": (_note_call, _check_guards, _give_notes),
    "tool": (_capture, _give_fix, _give_notes, _brief_again),
    "stop": (_capture, _catch_up, _sync_spaces, _consolidate, _renew_copies, _back_up),
    "compact": (_capture, _lose_context),
    "end": (_capture, _consolidate),
}
