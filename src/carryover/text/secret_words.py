"""Words that look like secrets. The more one does, the less it needs from the words around it."""

import re
from bisect import bisect
from collections.abc import Iterator

from carryover.text import secret_values as values
from carryover.text.secret_labels import Label, Site, kind_of
from carryover.text.secret_values import Span

# A word with a digit in it, or a long one, that is no part of a path, a call or an address.
# A user's name and a slash may come first.
_ODD_WORD = (
    r"(?a)(?<![\w!@#$%^&*+/.?\\~-])(?=[^\s\d]{0,20}+\d|[\w+/-]{20})"
    r"\**+(?:[a-z]{2,12}+/(?=[A-Z][^\s/.]{1,40}+(?!\S)))?"
    r"((?:[\w!@#$%^&+/~-]|[.*?](?=[\w-])){7,}+=*+)(?![(\[]|:\d|:/)"
)
# What follows one of these is where, when, who or how, and not what.
_CIRCUMSTANCE = (
    r"(?i)\b(?:in|on|at|by|of|for|from|since|via|than|under|after|before|uses|using|see|the|an?"
    r"""|session|(?:user(?:name)?|host|server|ssid|database)["']?[:=]?)[ `"']*+\Z"""
)
_NEW_SUBJECT = r"\n(?![ \t-])[^\n]*[A-Za-z]|\n.{40}|\0"
_OWN_NAME = r"""(?:[\n,{] *+["']?[\w.-]++["']? ?[:=] ?|\w=)["']?\Z"""
_ACCOUNT = r"(?i)log ?in|sign in|account|user|admin|root(?! cause)|ssh |wifi|cred|connect|zugang"
_AFTER_USER = r"""(?:[\w`](?<!login) / `?|\.com:|with \S++ and |(?:admin|root)[:/]|['"], ?['"])\Z"""
# A package's version, a user at a host, a sum, a spreadsheet's cell, a variable or a mention.
_REFERENCE = r"\w++@\d\d?|[a-z]++@[A-Za-z][\w-]++|\d++[*^].*|\w++![A-Z]{1,2}\d++|[@#$&].*"
# An identifier, a path, or a member of a module.
_PREFIXED = r"[a-z]{2,8}[_.]|[a-z]++/"
_COMMIT_OR_ID = r"[\da-f]{40}|0x\w{40}|.*[-_./].*"
_NEAR = 120


def odd_words(text: str, labels: list[Site]) -> Iterator[Span]:
    if not (labels or any(map(text.__contains__, "0123456789"))):
        return
    ends = [site.end for site in labels]
    for word in re.finditer(_ODD_WORD, text):
        start, end = word.span(1)
        if end - start < 16 and not values.is_likely(word[1]):
            continue
        before, at = text[max(start - _NEAR, 0) : start], bisect(ends, start)
        near = [
            site
            for site in labels[max(at - 3, 0) : at + 1]
            if start - _NEAR <= site.end <= start or end < site.end <= end + _NEAR / 2
        ]
        label = next((site.label for site in near if _belongs(site, word, before)), None)
        if label := label or _unlabelled(word[1], before):
            yield start, end, kind_of(label, is_said=True)


def _belongs(site: Site, word: re.Match[str], before: str) -> bool:
    """Whether a word is the value of a label that is near it."""
    value, (start, end) = word[1], word.span(1)
    is_after = site.end <= start
    link = word.string[site.end : start] if is_after else word.string[end : site.end]
    lead = link if is_after else before
    if site.label == "pin" or re.match(_PREFIXED, value) or values.is_named(lead):
        return False
    if values.is_random(value):
        return is_after and site.name.lower() not in ("pass", "pat", "seed", "auth")
    is_far = re.search(_NEW_SUBJECT if is_after else r"[\n\0]|\. ", link)
    if is_far or (re.search(_CIRCUMSTANCE, lead[-20:]) and not site.is_foreign):
        return False
    is_its = site.heads(link) if is_after else bool(re.match(r"\W{0,2} (?:\(|as |is |for )", link))
    if len(value) < 20:
        is_issued = site.label == "bare key" or re.search("(?i:token|auth|login)|^PASS$", site.name)
        is_telling = is_its or (site.label != "key" and re.search(r"\d{3}|\d[a-z]|[!@$]", value))
        return bool(is_telling and not is_issued) and values.is_likely(value)
    is_meant = site.label != "bare key" or (
        re.search(r"\b(?:the|my|our|new) \Z", site.before) and (value.isalnum() or len(link) < 15)
    )
    # A commit or a UUID turns up beside anything, so it needs a label that is plainly its own.
    is_tied = (is_its and site.heads(site.after)) or not re.fullmatch(_COMMIT_OR_ID, value)
    return bool(is_tied and is_meant) and not re.search(_OWN_NAME, link) and values.is_opaque(value)


def _unlabelled(value: str, before: str) -> Label | None:
    """Such as "Tr0ub4dor&3" anywhere, "admin / Summer2031", or noise in an environment variable."""
    if len(value) >= 24:
        is_set = "=" in before[-2:] and re.search(r"""\b[A-Z][A-Z_]{3,60}+=["']?\Z""", before)
        is_noise = is_set and not re.fullmatch(_COMMIT_OR_ID, value) and values.is_opaque(value)
        return "key" if is_noise and not values.is_named(before) else None
    if not values.is_likely(value):
        return None
    is_account = re.search(_ACCOUNT, before) and not values.is_named(before)
    is_name = re.search("[-_]|[a-z][A-Z][a-z]{3}", value)
    if is_account and not is_name and re.search(_AFTER_USER, before):
        return "password"
    is_ticket = not is_account and re.search(r"#[a-z]*+\d++\Z", value)
    is_reference = is_ticket or re.fullmatch(_REFERENCE, value)
    return "password" if values.is_strong(value) and not is_reference else None
