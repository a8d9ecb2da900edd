"""Whether two texts say the same thing."""

import hashlib
import unicodedata

_END_PUNCTUATION = " .!?,;:…。！？"


def fingerprint(text: str) -> str:
    """A short hash, equal for texts that differ only in case, spacing and end punctuation."""
    folded = " ".join(unicodedata.normalize("NFC", text).casefold().split())
    plain = folded.rstrip(_END_PUNCTUATION) or folded
    return hashlib.blake2b(plain.encode(errors="replace"), digest_size=12).hexdigest()
