"""Finding a quote in a message, give or take what a model changes when it copies."""

import re
import unicodedata

# A word or two can be found in almost any message, and so proves nothing.
_SHORTEST = 8
_STRAIGHT = str.maketrans('‘’“”"–—', "'''''--")
_EMPHASIS = "*`"


def find_quote(quote: str, message: str) -> str | None:
    """The message's own words, if it has the quote's, whole and in one piece."""
    wanted = _plain(quote)[0].strip(" '.,;:!…")
    text, places = _plain(message)
    if not wanted or (_is_short(wanted) and wanted != text.strip(" '.,;:!…")):
        return None
    found = re.search(rf"(?<![a-z0-9]){re.escape(wanted)}(?![a-z0-9])", text)
    if found is None:
        return None
    if quote.strip() in message:
        return quote.strip()
    return message[places[found.start()] : places[found.end() - 1] + 1]


def _is_short(text: str) -> bool:
    return len(text.encode()) < _SHORTEST


def _plain(text: str) -> tuple[str, list[int]]:
    """The text without case, emphasis or runs of space, and where each character came from."""
    characters: list[str] = []
    places: list[int] = []
    for place, original in enumerate(text.translate(_STRAIGHT)):
        for character in unicodedata.normalize("NFKD", original).casefold():
            is_repeat = character.isspace() and characters[-1:] == [" "]
            if character not in _EMPHASIS and not is_repeat:
                characters.append(" " if character.isspace() else character)
                places.append(place)
    return "".join(characters), places
