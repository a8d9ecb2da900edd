"""The reply of `learn`."""

from typing import Annotated, Literal, Required, TypedDict

from carryover.replies.rows import GuardRow, Hint, Redacted, ShortRow, Unchecked


class SimilarRow(TypedDict, total=False):
    entry_id: Required[str]
    content: str
    conflict: Required[Annotated[bool, "Whether the two seem to disagree."]]


class LearnReply(TypedDict, total=False):
    entry_id: Required[str]
    action: Required[Literal["created", "duplicate", "updated"]]
    topic: str
    guard: GuardRow
    redacted: Redacted
    similar: Annotated[list[SimilarRow], "Stored entries that read like this one."]
    may_replace: Annotated[ShortRow, "An older entry: supersede it, or verify both if both hold."]
    superseded: Annotated[list[str], "Ids of the entries that it replaced."]
    confirmations: Annotated[int, "How many sessions have said it again."]
    sources_unchecked: Unchecked
    hint: Hint
