"""The secret that a sentence or a command tells outright, which may be an ordinary word."""

import re

from carryover.text import secret_values as values
from carryover.text.secret_labels import Site, fits
from carryover.text.secret_values import VALUE, Place, value_of

_COPULA = (
    r"(?:(?:'s| (?:is|was|be|to|ist|lautet|est|es|era|é|è|är|er|je|jest|это|là|adalah))"
    r"(?: (?:now|still|just|currently|set to|jetzt|ahora))?:?| ?[:=：]| [-–—→]| ->) "
    r"| ?(?:[是为為はは는은][:：]?|：) ?"
)
_DEFINITE = r"(?:(?:\bis|'s)(?: now| still| just| currently)?:?|(?:set|changed?)\b.* to|\w:) \W?\Z"


def in_sentence(site: Site) -> Place:
    sentence = re.split(r"[.?](?=\s[A-Z]|\s*\Z)|[\n\0。]", site.after, maxsplit=1)[0]
    for link in re.finditer(_COPULA, sentence[:90], re.IGNORECASE):
        match = re.compile(rf"\*{{0,2}}{VALUE}").match(sentence, link.end())
        if match and site.heads(sentence[: link.start()]) and (place := _told(site, match)):
            return place
    match = re.match(f" {{{int(site.name.isascii())},8}}+{VALUE}", sentence)
    return value_of(match)[1:] if match and _is_next(site, match) else None


def _is_told_plainly(site: Site) -> bool:
    """Whether the label can only mean a password, unlike in "our secret is patience"."""
    if site.label == "secret":
        return bool(re.search(r"(?i)\b(?:shared|client|jwt|webhook|signing) \Z", site.before))
    return site.is_password and (site.label == "password" or site.name.lower() != "pass")


def _told(site: Site, match: re.Match[str]) -> Place:
    """As in "the password for staging is"."""
    value, start, end = value_of(match)
    link, rest = match.string[:start], match.string[match.end() :]
    if not _is_told_plainly(site):
        return (start, end) if _is_other(site, value, is_quoted=link.endswith(('"', "'"))) else None
    if values.is_mixed(value) if re.fullmatch(r" is:? \W?", link) else values.is_told(value):
        is_secret = " " not in value or values.is_chosen(value)
    elif value.isdecimal():
        is_secret = len(value) >= 6 or (len(value) >= 4 and not rest.strip())
    elif end < match.end():
        is_name = link.endswith("`") and re.search(r"[_.=]|[a-z][A-Z]", value)
        is_secret = values.is_chosen(value) and not is_name
        is_secret &= site.is_foreign or bool(re.search(_DEFINITE, link))
    else:
        end = start + _plain_words(match.string[start:])
        # What is ordinary to say of a password is known only in English.
        is_told = re.search(
            r"(?:lautet|:) \Z" if site.is_foreign else _DEFINITE, site.before + link
        )
        is_secret = end > start and bool(is_told) and values.is_literal(value)
    return (start, end) if is_secret else None


def _is_other(site: Site, value: str, *, is_quoted: bool) -> bool:
    if site.label == "secret":
        is_word = (is_quoted and values.is_chosen(value)) or values.is_made_up(value)
        return is_word or fits("key", value)
    return values.is_likely(value) if site.label == "pass" else fits(site.label, value)


def _plain_words(told: str) -> int:
    """The length of a word or phrase that ends its clause, and that nobody says of a password."""
    clause = re.split(r"[,;]|\s*+\Z| (?:and|but|if|for|by the way|btw|\()(?!\w)", told)[0]
    words = clause.removeprefix("correct ").split()
    is_whole = len(words) != 2
    is_odd = len(clause) >= 5 and clause.count("-") != 1 and not any(map(values.is_ordinary, words))
    return len(clause) if is_whole and is_odd and len(words) <= 8 else 0


def _is_next(site: Site, match: re.Match[str]) -> bool:
    """The very next word, as after an option."""
    value = value_of(match)[0]
    if not _is_told_plainly(site):
        return fits("key" if site.label in ("secret", "pass") else site.label, value)
    is_option = site.name.startswith("-") or re.search(r"(?:login \S++|\AENV) \Z", site.before)
    is_directive = site.starts_line and site.name.endswith(("pass", "pw"))
    is_login = site.name == "password" and re.search(r"@|\buse|log ?in|connect", site.before)
    is_last = re.match(r"\s*+\Z| and ", match.string[match.end() :])
    is_plain = is_option or is_directive or (is_login and is_last)
    is_odd = values.is_told(value) or (is_plain and not values.is_ordinary(value))
    return bool(is_odd) and values.is_chosen(value)
