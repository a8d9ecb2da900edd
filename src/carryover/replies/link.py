"""The reply of `link`."""

from typing import Literal, Required

from carryover.replies.rows import LinkRow, Redacted


class LinkReply(LinkRow, total=False):
    action: Required[Literal["created", "updated", "removed", "absent"]]
    redacted: Redacted
