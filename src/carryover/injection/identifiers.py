"""Identifiers match exactly, though search finds them by their parts and a model blurs them."""

import re

from carryover.search.text import query_words

# As `PR 12`, `issue #12` and `#12` are the same thing, each is read as `ref_12`.
_NUMBERED = r"(?i)(?:\b(?:issue|pr|pull request|mr|ticket|bug)s?[ /]#?|\bpull/|(?<!\w)#)(\d+)\b"
_NAME = r"[A-Za-z0-9]+(?:[_-][A-Za-z0-9]+)*"
# PAY-7, db-03, TS2307, pool_size, getUser. Not sha256, gpt-4 or follow-up.
_IDENTIFIER = r"[A-Z]{2}-\d|[A-Za-z]-\d\d|[A-Za-z]\d{4}|[A-Z]\d{3}|_|[a-z][A-Z]"
# "Subjects end with the ticket, like (PAY-1042)" holds for every ticket.
_EXAMPLE = r"(?i)\b(?:e\.g\.|for (?:example|instance)|such as|as in|like)[^;\n]{0,80}"


def is_about_another(text: str, asked: str) -> bool:
    """Whether a text has none of the identifiers asked about, but one that looks like them.

    PAY-1042 looks like PAY-7777 and OPS-1042, and STRIPE_HOOK_SECRET like GITHUB_HOOK_SECRET.
    """
    wanted = _identifiers(asked)
    held = _identifiers(text) if wanted else {}
    if wanted.keys() & held.keys():
        return False
    subjects = _identifiers(re.sub(_EXAMPLE, "", text)) if held else {}
    return any(_are_alike(one, other) for one in wanted.values() for other in subjects.values())


def _identifiers(text: str) -> dict[str, set[str]]:
    """The parts of each, by its whole."""
    names = re.findall(_NAME, re.sub(_NUMBERED, r" ref_\1", text))
    found = (name for name in names if re.search(_IDENTIFIER, name))
    return {word.whole: set(word.parts) for name in found for word in query_words(name)}


def _are_alike(one: set[str], other: set[str]) -> bool:
    """A name that only adds to another, as DB_POOL_SIZE to pool_size, may well be the same."""
    is_part = one < other or other < one
    return not is_part and 2 * len(one & other) >= max(len(one), len(other))
