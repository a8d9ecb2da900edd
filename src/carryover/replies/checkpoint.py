"""The reply of `checkpoint`."""

from typing import Annotated, Any, Required, TypedDict

from carryover.model.records import Kind, Scope
from carryover.replies.learn import LearnReply
from carryover.replies.rows import Hint, Redacted


class PromotionTarget(TypedDict):
    scope: Scope
    topic: str
    exists: bool


class PromotionCandidate(TypedDict, total=False):
    kind: Required[Kind]
    content: Required[str]
    entry_ids: Required[list[str]]
    projects: list[str]
    confirmations: int
    suggested_target: Required[PromotionTarget]


class CheckpointReply(TypedDict, total=False):
    session_id: Required[str]
    episode_id: Required[Annotated[str, "The entry that holds the summary."]]
    saved: Required[int]
    duplicates: Required[int]
    results: Annotated[list[LearnReply], "One for each memory, in their order."]
    redacted: Redacted
    topics_unknown: Annotated[list[str], "Those of `topics_touched` that don't exist."]
    promotion_candidates: Annotated[
        list[PromotionCandidate], "Lessons that several projects have, and that could be global."
    ]
    consolidation_due: str
    hint: Hint
    spaces: Annotated[list[dict[str, Any]], "How each space synced, as `space sync` says it."]
    left_out: Annotated[str, "Fields that were too long for a reply. All was saved."]
