"""Text that is piped into a command."""

import codecs
import sys

from carryover.domain.errors import InvalidArgument
from carryover.domain.limits import REQUEST_BYTES


def standard_input() -> str:
    raw = sys.stdin.buffer.read(REQUEST_BYTES + 1) if sys.stdin else b""
    if len(raw) > REQUEST_BYTES:
        raise InvalidArgument(f"Standard input is over the limit of {REQUEST_BYTES // 2**20} MB.")
    # Windows PowerShell writes files as UTF-16.
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return raw.decode("utf-16" if wide else "utf-8-sig", errors="replace").strip()
