"""Ids: random UUIDs kept as 32 hex digits, and shown by their first twelve."""

import os

SHORT_LENGTH = 12


def new_id(digest: bytes | None = None) -> str:
    """A version 4 UUID, random or made of a hash. `uuid` is too slow an import for hooks."""
    raw = bytearray(digest or os.urandom(16))
    # A leading letter keeps clients from reading a short id as a number.
    raw[0] = 0xA0 + raw[0] % 0x60
    raw[6] = raw[6] & 0x0F | 0x40
    raw[8] = raw[8] & 0x3F | 0x80
    return raw.hex()


def short_id(full_id: str) -> str:
    return full_id[:SHORT_LENGTH]


def id_prefix(reference: str) -> str | None:
    """The hex digits of an id as someone typed it, or None if it can't be an id."""
    digits = reference.strip(" []").lower().replace("-", "")
    is_hex = not digits.strip("0123456789abcdef")
    return digits if is_hex and 8 <= len(digits) <= 32 else None
