"""Taking out of a conversation's text what must never be stored."""

import re

from carryover.text.scrubbing import Scrubber

TURN_CHARS = 20_000
# Stands for a private part of a sentence, which would otherwise seem to say something else.
GAP = "[…]"

# What the user marked private, what Carryover injected, and what clients add in the user's name.
_HIDDEN = re.compile(
    r"<(/?)\s?(private|carryover[\w-]{0,40}|system[-_]reminder|command-[a-z]{1,12}"
    r"|local-command-[a-z]{1,12}|bash-(?:input|stdout|stderr)|ide_[a-z_]{1,20}|task-notification"
    r"|user-prompt-submit-hook|hook_(?:context|prompt)|environment_context|user_instructions"
    r"|user_shell_command|turn_aborted|subagent_notification|teammate-message)"
    r"(?:\s[^<>]{0,200})?>",
    re.IGNORECASE,
)


def cleaned(text: str) -> str:
    """Redacted while it is whole: a cut could leave half a credential unrecognised."""
    return _clipped(Scrubber().text(_without_hidden(text)).strip(), TURN_CHARS)


def _clipped(text: str, length: int) -> str:
    """The start and the end, where a request and a conclusion usually are."""
    if len(text) <= length:
        return text
    half = length // 2
    return f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[-half:]}"


def _without_hidden(text: str) -> str:
    """A span that is never closed runs to the end, unless its tag is only named, in backticks."""
    kept, start, depth, name = [], 0, 0, ""
    last_closed = {tag[2].lower(): tag.start() for tag in _HIDDEN.finditer(text) if tag[1]}
    for tag in _HIDDEN.finditer(text):
        closes, this = bool(tag[1]), tag[2].lower()
        if depth == 0:
            is_code = text[tag.start() - 1 : tag.start()] + text[tag.end() : tag.end() + 1] == "``"
            if is_code and last_closed.get(this, 0) <= tag.start():
                continue
            kept.append(text[start : tag.start()])
            if this == "private" and not closes and kept[-1].rstrip(" ")[-1:] not in "\n.!?":
                kept.append(GAP)
            depth, name = int(not closes), this
        elif this == name:
            depth += -1 if closes else 1
        start = tag.end()
    return "".join([*kept, "" if depth else text[start:]])
