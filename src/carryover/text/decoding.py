"""Bytes as text, in whatever encoding an editor, a shell or a spreadsheet saved them.

The library is slow to import. Hooks read only Unicode, which `json.detect_encoding` tells apart.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

# Unicode, and the main Windows code pages. With more, a short Western text is taken for its like.
_ENCODINGS = [
    "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251", "cp932", "euc_jp",
    "gb18030", "cp950", "cp949",
]  # fmt: skip
# Notes are full of arrows and check marks, which the library's own limit takes for noise.
_MOST_NOISE = 3.0


def reading_of(raw: bytes) -> "CharsetMatch | None":
    """The likeliest, which is UTF-8 wherever that is possible. None for what is no text."""
    from charset_normalizer import from_bytes

    found = from_bytes(raw, threshold=_MOST_NOISE, cp_isolation=_ENCODINGS)
    return min(found, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)


def as_utf8(raw: bytes) -> bytes:
    """Any Unicode file as plain UTF-8. Other bytes stay as they are, for a reader of bytes."""
    reading = reading_of(raw)
    return str(reading).encode() if reading is not None and "utf" in reading.encoding else raw


def as_text(raw: bytes) -> str | None:
    reading = reading_of(raw)
    return None if reading is None else str(reading)
