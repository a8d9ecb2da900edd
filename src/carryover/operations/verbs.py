"""The verbs, which the library, the MCP server and the command line all offer."""

from collections.abc import Callable
from typing import Any, NamedTuple

from carryover.arguments.base import Arguments
from carryover.arguments.checkpoint import CheckpointArguments
from carryover.arguments.consolidate import ConsolidateArguments
from carryover.arguments.forget import ForgetArguments
from carryover.arguments.inspect import InspectArguments
from carryover.arguments.learn import LearnArguments
from carryover.arguments.link import LinkArguments
from carryover.arguments.recall import RecallArguments
from carryover.arguments.revise import ReviseArguments
from carryover.arguments.wake import WakeArguments
from carryover.operations.checkpoint import checkpoint
from carryover.operations.consolidation.verb import consolidate
from carryover.operations.context import Context
from carryover.operations.forget import forget
from carryover.operations.inspect import inspect
from carryover.operations.learn import learn
from carryover.operations.link import link
from carryover.operations.recall import recall
from carryover.operations.replies import Reply
from carryover.operations.revise import revise
from carryover.operations.wake import wake


class Verb(NamedTuple):
    arguments: type[Arguments]
    run: Callable[[Context, Any], Reply | str]


VERBS = {
    "wake": Verb(WakeArguments, wake),
    "recall": Verb(RecallArguments, recall),
    "learn": Verb(LearnArguments, learn),
    "revise": Verb(ReviseArguments, revise),
    "forget": Verb(ForgetArguments, forget),
    "inspect": Verb(InspectArguments, inspect),
    "link": Verb(LinkArguments, link),
    "checkpoint": Verb(CheckpointArguments, checkpoint),
    "consolidate": Verb(ConsolidateArguments, consolidate),
}
