"""What crbro's replies say in place of what is too long for them."""

from collections.abc import Iterable

from carryover.model.limits import REPLY_CHARS
from carryover.model.replies import Reply, size_of, trim
from carryover.text.quoting import preview
from carryover.text.scrubber import Scrubber

_NOTICE_CHARS = 600
_ECHOED = 20
_ECHOED_CHARS = 80


def fitted(reply: Reply, how_to_get_more: str) -> Reply:
    original = size_of(reply)
    if original <= REPLY_CHARS:
        return reply
    notice = {
        "reason": "The reply was over its limit.",
        "entries_dropped": trim(reply, REPLY_CHARS - _NOTICE_CHARS),
        "budget_chars": REPLY_CHARS,
        "original_chars": original,
        "returned_chars": size_of(reply),
        "how_to_get_more": how_to_get_more,
    }
    return reply | {"truncated": notice}


def echoed(texts: Iterable[str]) -> list[str]:
    """What a caller sent, short and safe enough to send back."""
    return [preview(Scrubber().text(text), _ECHOED_CHARS) for text in list(texts)[:_ECHOED]]
