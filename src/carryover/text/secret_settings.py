"""The value that a setting or a piece of code gives to a label."""

import re

from carryover.text import secret_values as values
from carryover.text.secret_labels import Site, fits, label_of
from carryover.text.secret_values import BARE, QUOTED, VALUE, Place, value_of, words_of

_COMMANDS = (
    "make npm npx pnpm yarn bun node python python3 uv go cargo java mvn gradle docker psql mysql "
    "bash sh sudo rails bundle php flask pytest terraform kubectl git curl restic and then but so"
)

# What may close a label: a quote, perhaps escaped, Markdown's bold, a bracket or a type.
_CLOSE = r"""\\?["'`*]{0,2}\]?(?:(?::| As)? &?(?i:str|string)(?= =))?[ \t]{0,24}+"""
_ASSIGNED = (
    _CLOSE + r"""(?:=>|<-(?= )|:=|:-|\?=|[=!]==?(?= ?["'])|[:：]|=(?!=))"""
    r"(?:\*\*(?= ))?[ \t]{0,24}+"
    r"(?:[|>]-?\r?\n[ \t]{1,24}+)?(?:base64:|[bru@](?=[\"']))?" + VALUE
)
# As two arguments or cells, a name and its value, an element, a setter, a default, or a line below.
_BESIDE = (
    r"""(?:["']\]?(?:, ?| ?(?:\|\||\?\?|or) )(?=["'](?!value\W))"""
    r"""| (?:\|\||\?\?) (?=["'])|\((?=["'])"""
    r"""|["']?,?\s{1,24}+["']?[A-Za-z]{0,12}?(?i:value)["']? ?[:=] ?|"? {1,24}+(?=")"""
    r"""|" \{[^{}]{0,120}?default {1,12}= |</\w{1,9}+>\s{0,24}+<(?:string|value)>"""
    r"|[*`]{0,2}[ \t]{1,40}+\|[ \t]{1,40}+|:\r?\n\s{0,8}+(?:```\w{0,9}+\n)?"
    r"""|(?:(?: \w++=)?"[^"<>]{0,40}+"|")?>(?=[^<\n]{1,200}+</))"""
    rf"(?:{QUOTED}|([^<>\n]{{1,200}}+(?=</)|{BARE}))"
)
_LINE_END = r"[ \t\r]*+(?:\n|\Z|(?<= )#)"
_ADVICE = r"\b(?:your|ask|see|same|here|from|in|is)\b"
_PHRASE = rf"[\w!-]++(?: [\w!-]++){{1,23}}+(?={_LINE_END}|[.,;](?:\s|\Z|[\w ]++=))"


def in_setting(site: Site) -> Place:
    assignment = re.match(_ASSIGNED, site.after)
    return (assignment and _assigned(site, assignment)) or _beside(site)


def is_assigned(site: Site) -> bool:
    return bool(re.match(_ASSIGNED, site.after))


def _assigned(site: Site, match: re.Match[str]) -> Place:
    """After `=` or a colon."""
    (label, before, name, after, _), (value, start, end) = site, value_of(match)
    # A shell's folder, and a test's result.
    if name in ("PWD", "PASS") and not re.match(r"=[^/]", after):
        return None
    is_quoted = end < match.end()
    if before.endswith(("?", "&", "#", "${")) and not is_quoted:
        value = re.split("[&}]", value)[0]
        label = "key" if label == "bare key" else label
        is_secret = fits(label, value) or (label == "key" and values.is_made_up(value))
        return (start, start + len(value)) if is_secret else None
    if label in ("key", "bare key", "pin"):
        if label == "pin" and re.match(r" [a-z]", after[end:]) and name.islower():
            return None
        is_made_up = label == "key" and values.is_made_up(value)
        return (start, end) if fits(label, value) or is_made_up else None
    if label == "secret" and _names_a_secret(name, value):
        return None
    if not is_quoted:
        length = _unquoted(site, value, start)
        return (start, start + length) if length else None
    is_caption = re.fullmatch(r"[^\d ]*+ \D*+", value) and (
        (label == "pass" and after[0] == ":") or label_of(value.rstrip("?:")) == label
    )
    return (start, end) if fits(label, value) and not is_caption else None


def _unquoted(site: Site, value: str, start: int) -> int:
    """The length of the secret. Without quotes, code and prose look like settings."""
    label, before, name, after, _ = site
    rest, is_tight = after[start:], after[:start] == "="
    is_variable = is_tight and name.isupper()
    is_given = values.is_literal(value) or values.is_random(value)
    if not is_given or (_is_code(value) and not is_variable):
        return 0
    if values.is_typed(value) and not (label == "pass" and value.isdecimal()):
        # On a line of its own, punctuation is part of it.
        whole = values.length(rf"[^\s=]{{1,300}}+(?<![.,;\"'`])(?={_LINE_END})", rest)
        return max(len(value), whole if site.starts_line else 0)
    is_setting = is_tight or "phrase" in name.lower() or (site.starts_line and not name.istitle())
    if label == "pass" and not (is_setting and name.isalpha()):
        return 0
    phrase = rest[: values.length(_PHRASE, rest)]
    is_whole_line = is_variable and site.starts_line and not re.search(_ADVICE, phrase)
    if phrase and is_setting and (is_whole_line or values.is_chosen(phrase)):
        second = phrase.split()[1]
        if second not in _COMMANDS.split() and (site.starts_line or not values.is_ordinary(second)):
            return len(phrase)
    if is_tight:
        is_argument = "(" in before and not is_variable and re.match(r"[a-z_]++[,)]", rest)
        return 0 if is_argument or len(value) < 2 else len(value)
    ending = _LINE_END if site.starts_line else rf"{_LINE_END}|[.,](?:\s|\Z)"
    is_alone = re.match(ending, rest[len(value) :]) and (label != "secret" or is_setting)
    return len(value) if is_alone and len(value) >= 4 and not values.is_ordinary(value) else 0


def _beside(site: Site) -> Place:
    match = re.match(_BESIDE, site.after)
    if not match:
        return None
    value, start, end = value_of(match)
    link, name = site.after[:start], site.name
    is_other_call = link[0] == "(" and not re.search(r"(?i)(?:\A|\.)(?:set|with|password\Z)", name)
    if is_other_call or value.endswith(":") or site.after.startswith(":", match.end()):
        return None
    is_constant = re.search(r"[A-Z]_|\w\.", name) and re.fullmatch(r"\W*,\W*| +\W", link)
    is_its_value = is_constant or re.search(r'(?i)value|default|\A\(|\A" "|>\Z|\|\||\?\?', link)
    is_odd = values.is_opaque(value) or (values.is_told(value) and not re.search("[ =(/]", value))
    return (start, end) if fits(site.label, value) and (is_its_value or is_odd) else None


def _is_code(value: str) -> bool:
    """A variable that holds the secret, or its type."""
    is_name = re.fullmatch(r"[A-Za-z_][\w.]*+(?<!\d)", value)
    is_member_or_type = re.search(r"\A[a-z]++\.[A-Za-z_]{2}|(?:Str|String|Field|Type)\Z", value)
    return bool(is_name and (is_member_or_type or (label_of(value) and words_of(value)[1:])))


def _names_a_secret(name: str, value: str) -> bool:
    """`secret: shop-tls` is kept elsewhere, and `SESSION_KEY = "session.v2"` is where to look."""
    if name.isupper():
        is_lookup = len(value) < 5 or set(words_of(value)) & set(words_of(name)) - {"key"}
        return "SECRET" not in name and bool(is_lookup) and not values.is_made_up(value)
    is_path = bool(re.fullmatch(r"[a-z\d]++(?:[-/][a-z\d]++)++", value))
    return is_path and not values.is_opaque(value) and not re.search("secret|change", value)
