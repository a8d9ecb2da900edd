"""Carryover's own export, whose lines `transfer.lossless` both writes and reads."""

from carryover.transfer import lossless
from carryover.transfer.source import Format

FORMAT = Format(
    read=lambda source: lossless.read(source.path),
    fits=lambda source: source.first.get("format") == lossless.NAME,
)
