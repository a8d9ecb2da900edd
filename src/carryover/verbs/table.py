"""What runs each of the verbs that `arguments.verbs` declares."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from carryover.entries.context import Context
from carryover.model.replies import Reply

_ELSEWHERE = {"wake": "carryover.briefing.wake", "consolidate": "carryover.consolidation.verb"}


@cache
def function_of(verb: str) -> Callable[[Context, Any], Reply | str]:
    """The function of that name in `verbs/VERB.py`. A command imports no verb but its own."""
    module = import_module(_ELSEWHERE.get(verb, f"{__package__}.{verb}"))
    run: Callable[[Context, Any], Reply | str] = getattr(module, verb)
    return run
