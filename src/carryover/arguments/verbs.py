"""The verbs, which the library, the MCP server and the command line all offer."""

from collections.abc import Mapping
from typing import NamedTuple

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
from carryover.replies.checkpoint import CheckpointReply
from carryover.replies.consolidate import ConsolidateReply
from carryover.replies.forget import ForgetReply
from carryover.replies.inspect import InspectReply, StatusReply
from carryover.replies.learn import LearnReply
from carryover.replies.link import LinkReply
from carryover.replies.recall import RecallReply
from carryover.replies.revise import ReviseReply


class Verb(NamedTuple):
    arguments: type[Arguments]
    reply: type
    # For people: it opens the method's docstring and the command's help.
    summary: str
    # The arguments that may follow the positional one without their names.
    further: tuple[str, ...] = ()
    # The values of the positional argument that have a reply of their own.
    other_replies: Mapping[str, type] = {}


VERBS = {
    "wake": Verb(
        WakeArguments,
        str,
        "The briefing for a new session. A `project` given here holds for later calls too.",
    ),
    "recall": Verb(
        RecallArguments, RecallReply, "Search by meaning and by keyword. Changes nothing."
    ),
    "learn": Verb(
        LearnArguments,
        LearnReply,
        "Save one memory. It is on disk, and searchable everywhere, when this returns.",
    ),
    "revise": Verb(
        ReviseArguments,
        ReviseReply,
        "Verify, edit, retire, restore, pin or move entries, or edit a topic. History is kept.",
        further=("entries",),
    ),
    "forget": Verb(
        ForgetArguments,
        ForgetReply,
        "Erase for good. All but entries by id take a dry run and then its `confirm`.",
        further=("entries",),
    ),
    "inspect": Verb(
        InspectArguments,
        InspectReply,
        "Read entries, topics, sessions or the store's status, a page at a time.",
        further=("entries",),
        other_replies={"status": StatusReply},
    ),
    "link": Verb(
        LinkArguments,
        LinkReply,
        "Tie two topics or two entries together, or untie them.",
        further=("source", "target"),
    ),
    "checkpoint": Verb(
        CheckpointArguments,
        CheckpointReply,
        "Save the session's summary and up to 50 memories, all or nothing. Safe to repeat.",
    ),
    "consolidate": Verb(
        ConsolidateArguments,
        ConsolidateReply,
        "Distil what was said and saved: begin, then commit or abort. Or undo the last run.",
    ),
}
