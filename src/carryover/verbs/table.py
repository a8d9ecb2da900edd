"""What runs each of the verbs that `arguments.verbs` declares."""

from collections.abc import Callable
from typing import Any

from carryover.briefing.wake import wake
from carryover.consolidation.verb import consolidate
from carryover.entries.context import Context
from carryover.model.replies import Reply
from carryover.verbs.checkpoint import checkpoint
from carryover.verbs.forget import forget
from carryover.verbs.inspect import inspect
from carryover.verbs.learn import learn
from carryover.verbs.link import link
from carryover.verbs.recall import recall
from carryover.verbs.revise import revise

RUN: dict[str, Callable[[Context, Any], Reply | str]] = {
    "wake": wake,
    "recall": recall,
    "learn": learn,
    "revise": revise,
    "forget": forget,
    "inspect": inspect,
    "link": link,
    "checkpoint": checkpoint,
    "consolidate": consolidate,
}
