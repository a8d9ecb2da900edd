"""The reply of `revise`."""

from typing import Annotated, Required, TypedDict

from carryover.replies.rows import EntryRow, GuardRow, Redacted, Unchecked


class ChangedRow(EntryRow, total=False):
    content: Required[str]
    pinned: bool
    scope: Annotated[str, "When the call gave one."]
    guard: Annotated[GuardRow, "When the call gave one."]
    conflicts_with: list[str]
    sources_unchecked: Unchecked


class ReviseReply(TypedDict, total=False):
    action: Required[str]
    entry_id: Annotated[str, "For supersede: the successor."]
    changed: Annotated[list[ChangedRow], "The entries as they now are."]
    total: Annotated[int, "How many changed, when they don't all fit."]
    unchanged: Annotated[list[str], "Ids of the entries that were so already."]
    branch: Annotated[str, "The side branch that the change keeps to until that is merged."]
    topic_id: Annotated[str, "For a change to a topic, with its name and domain."]
    topic: str
    domain: str
    moved: Annotated[int, "For merge: how many entries moved."]
    redacted: Redacted
