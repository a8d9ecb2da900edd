"""Text as editors and shells save it."""

import codecs


def decoded(raw: bytes, errors: str = "replace") -> str:
    """UTF-8, or UTF-16 if its mark says so: Windows writes both, and puts a mark on either."""
    is_wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return raw.decode("utf-16" if is_wide else "utf-8-sig", errors)
