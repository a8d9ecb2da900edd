"""What a hook does at each moment. To do more, write a step and put it in `_STEPS`.

A step imports what it needs when it runs, so that no event waits for another's imports.
"""

from collections.abc import Callable, Sequence

from carryover.hooks.events import Moment
from carryover.hooks.hook import Hook, failure
from carryover.injection.record import drop_old_histories, standing
from carryover.injection.requests import Answer, Request

# The start and the end of a long prompt are where its request is. The middle is pasted.
_END_CHARS = 500
_LEFT_OUT = (
    ("<private>", "</private>"),
    ("<carryover-", "</carryover-"),
    ("<system-reminder>", "</system-reminder>"),
    ("<task-notification>", "</task-notification>"),
    ("<hook_context>", "</hook_context>"),
)


def take_steps(hook: Hook) -> None:
    """One that fails is recorded, and stops no other."""
    for step in _STEPS.get(hook.event.moment, ()):
        try:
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
    from carryover.spaces.background import sync_soon

    sync_soon(hook.context)


def _consolidate(hook: Hook) -> None:
    from carryover.consolidation.background import start_if_due

    start_if_due(hook.context)


def _begin_context(hook: Hook) -> None:
    from carryover.hooks.calls import drop_old_notes

    source = hook.event.text("source")
    if source == "compact" or (hook.history and source != "resume"):
        hook.record("reset", Answer())
    drop_old_histories(hook.config.home)
    drop_old_notes(hook.config.home)


def _brief(hook: Hook) -> None:
    hook.inject(Request("start" if hook.event.moment == "start" else "subagent"))


def _answer_prompt(hook: Hook) -> None:
    question = _question_in(hook.event.text("prompt"))
    hook.inject(Request("prompt", question, standing=standing(hook.history)))


def _question_in(prompt: str) -> str:
    for opening, closing in _LEFT_OUT:
        first, *rest = prompt.split(opening)
        after = (part[part.find(closing) :].partition(">")[2] for part in rest if closing in part)
        prompt = " ".join([first, *after])
    prompt = prompt.strip()
    if len(prompt) > 2 * _END_CHARS:
        return f"{prompt[:_END_CHARS]}\n{prompt[-_END_CHARS:]}"
    return prompt


def _note_call(hook: Hook) -> None:
    from carryover.hooks.calls import note_call

    note_call(hook.config.home, hook.event)


def _give_fix(hook: Hook) -> None:
    from carryover.hooks.commands import command_of

    if (command := command_of(hook.event)) and command.failed:
        hook.inject(Request("failure", command.output))


_STEPS: dict[Moment, Sequence[Callable[[Hook], None]]] = {
    "start": (_capture, _sync_spaces, _begin_context, _brief),
    "subagent": (_brief,),
    "prompt": (_capture, _answer_prompt),
    "call": (_note_call,),
    "tool": (_capture, _give_fix),
    "stop": (_capture, _sync_spaces, _consolidate),
    "compact": (_capture,),
    "end": (_capture, _consolidate),
}
