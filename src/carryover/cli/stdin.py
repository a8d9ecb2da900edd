"""Text that is piped into a command."""

import sys

from carryover.model.errors import InvalidArgument
from carryover.model.limits import REQUEST_BYTES
from carryover.text.decoding import as_text


def standard_input() -> str:
    raw = sys.stdin.buffer.read(REQUEST_BYTES + 1) if sys.stdin else b""
    if len(raw) > REQUEST_BYTES:
        raise InvalidArgument(f"Standard input is over the limit of {REQUEST_BYTES // 2**20} MB.")
    if (text := as_text(raw)) is None:
        raise InvalidArgument("Standard input is not text.")
    return text.strip()
