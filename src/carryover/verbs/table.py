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
