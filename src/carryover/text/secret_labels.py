"""Secrets that only a label gives away: in a setting, in code, or in a sentence.

Only a short stretch around each label is read, so that a scan is linear.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from carryover.text import secret_values as values
from carryover.text.secret_values import BARE, QUOTED, VALUE, words_of

# A person chooses a password or a secret, so it may be any text. A key is generated. `pass`, `pin`
# and a bare `key` have other meanings too, and need more to go on.
Label = Literal["password", "pass", "pin", "secret", "key", "bare key"]
Span = tuple[int, int, str]

_FOREIGN_PASSWORDS = (
    "passwort", "kennwort", "mot de passe", "contraseña", "contrasena", "clave", "senha",
    "wachtwoord", "lösenord", "passord", "adgangskode", "salasana", "hasło", "heslo", "jelszó",
    "şifre", "parola", "kata sandi", "mật khẩu", "пароль", "κωδικός", "密码", "密碼", "口令",
    "パスワード", "비밀번호", "암호", "पासवर्ड", "كلمة المرور", "סיסמה",
)  # fmt: skip
_FOREIGN_KEYS = (
    "schlüssel", "clé", "chave", "chiave", "sleutel", "jeton", "ключ", "токен", "密钥", "秘钥",
    "金鑰", "令牌", "キー", "トークン", "토큰",
)  # fmt: skip
_FOREIGN: dict[str, Label] = dict.fromkeys(_FOREIGN_PASSWORDS, "password")
_FOREIGN |= dict.fromkeys(_FOREIGN_KEYS, "key")
_LAST_WORDS: tuple[tuple[Label, str], ...] = (
    ("password", r"\w{0,40}(?:pass(?:word|wd|phrase|code)|(?:store|key|db|require|ssh)pass)"),
    ("password", "psk|mdp"),
    ("pass", "pass|pwd?|pswd"),
    ("pin", "pin|pincode"),
    ("secret", r"\w{0,40}secret(?:key)?|mnemonic"),
    ("key", r"\w{0,40}token|(?:api|access|private|auth|app)key"),
    ("key", "auth|credentials?|pat|salt|pepper|seed"),
    ("bare key", "key|appid"),
)
HINTS = (
    *("pass", "pw", "psk", "pswd", "mdp", "pin", "secret", "mnemonic", "token", "key", "auth"),
    *("credential", "pat", "salt", "pepper", "seed", "appid", *_FOREIGN),
)
# These follow a label without changing what it names.
_SUFFIXES = "prod production dev staging test live local old new value base b hex data plain raw"
# These make a name about a secret, as in PASSWORD_FILE or showPassword.
_ABOUT = (
    "id ids name names file path dir url uri arn ref hash digest sha fingerprint checksum version "
    "type count at prefix header endpoint address commit"
)
_VERBS = "change reset forgot show hide enter has use is allow enable skip"
_KEYS_THAT_OPEN = (
    "api access private signing encryption license licence account master auth app application "
    "client subscription admin service shared session consumer deploy write unseal hmac jwt"
)
_KEYS_THAT_NAME = (
    "cache primary foreign sort partition public pub publishable idempotency object row gpg pgp "
    "host recv dedup dedupe unique lookup storage s routing issue project site index hash "
    "page next continuation cursor sync cancellation random commit kms"
)
_COMMANDS = (
    "make npm npx pnpm yarn bun node python python3 uv go cargo java mvn gradle docker psql mysql "
    "bash sh sudo rails bundle php flask pytest terraform kubectl git curl restic and then but so"
)

# What may close a label: a quote, perhaps escaped, Markdown's bold, a bracket or a type.
_CLOSE = r"""\\?["'`*]{0,2}\]?(?::? &?(?i:str|string)(?= =))?[ \t]{0,24}+"""
_ASSIGNED = (
    _CLOSE + r"(?:=>|:=|:-|\?=|[:：]|=(?!=))(?:\*\*(?= ))?[ \t]{0,24}+"
    r"(?:[|>]-?\r?\n[ \t]{1,24}+)?(?:base64:|[bru@](?=[\"']))?" + VALUE
)
# As two arguments or cells, a name and its value, an element, a setter, a default, or a line below.
_BESIDE = (
    r"""(?:["']\]?(?:, ?| ?(?:\|\||\?\?|or) )(?=["'](?!value\W))"""
    r"""| (?:\|\||\?\?) (?=["'])|\((?=["'])"""
    r"""|["']?,?\s{1,24}+["']?(?i:value)["']? ?[:=] ?|" \{[^{}]{0,120}?default {1,12}= """
    r"|[*`]{0,2}[ \t]{1,40}+\|[ \t]{1,40}+|:\r?\n\s{0,8}+(?:```\w{0,9}+\n)?|>(?=[^<\n]{1,200}+</))"
    rf"(?:{QUOTED}|([^<>\n]{{1,200}}+(?=</)|{BARE}))"
)
_COPULA = (
    r"(?:(?:(?:'s| (?:is|was|be|to|ist|lautet|est|es|era|é|è|är|er|on|je|jest|это|là|adalah))"
    r"(?: (?:now|still|just|currently|set to|jetzt|ahora))?:?| ?[:=：]| [-–—→]| ->) "
    r"| ?(?:[是为為はは는은][:：]?|：) ?)"
)
# After any other word the label is only part of a name, as in "the password bug is".
_GAP = (
    r"(?: (?:for|of|on|to|at|in|into|with|from|i|we|you|they|that|which|is|was|has|should|will"
    r"|changed|set|here)\b| \(|\Z)"
)
_LINE_END = r"[ \t\r]*+(?:\n|\Z| #)"
_PHRASE = rf"[\w!-]++(?: [\w!-]++){{1,23}}+(?={_LINE_END}|[.,;](?:\s|\Z|[\w ]++=))"
_REACH = 700

_Place = tuple[int, int] | None


class _Site(NamedTuple):
    """A label as it is written, with the start of its line and the text that follows."""

    label: Label
    before: str
    name: str
    after: str

    @property
    def starts_line(self) -> bool:
        return bool(re.fullmatch(r"\s*+(?:[-*] |export )?", self.before))

    @property
    def is_password(self) -> bool:
        return self.label in ("password", "pass")

    @property
    def is_foreign(self) -> bool:
        return self.name.lower().startswith(tuple(_FOREIGN))

    @property
    def sentence(self) -> str:
        return re.split(r"[.?](?=\s[A-Z]|\s*\Z)|[\n\0。]", self.after, maxsplit=1)[0]


def labelled(text: str, lowered: str, hints: list[str]) -> Iterator[Span]:
    """`hints` are those of `HINTS` that the text has."""
    done = 0
    for end, start, label in sorted(_labels(text, lowered, hints)):
        if end <= done:
            continue
        before = text[max(start - 80, 0) : start].rpartition("\n")[2]
        site = _Site(label, before, text[start:end], text[end : end + _REACH])
        assignment = re.match(_ASSIGNED, site.after)
        in_setting = (assignment and _assigned(site, assignment)) or _beside(site)
        place = in_setting or (not assignment and (_said(site) or _next(site)))
        place = place or _nearby(site) or _below(site)
        if place:
            done = end + place[1]
            # A value may be longer than the stretch that was read.
            while place[1] - place[0] >= 300 and (more := _length(BARE, text[done : done + 301])):
                done += more
            kind = kind_of(label)
            is_prose = kind == "password" and not (in_setting or site.name.startswith("-"))
            yield end + place[0], done, "password (prose)" if is_prose else kind


def kind_of(label: Label) -> str:
    return "password" if label in ("password", "pass", "pin") else "generic API key/secret"


@lru_cache(maxsize=1024)
def label_of(name: str) -> Label | None:
    """What a name, such as DB_PASSWORD or "API key", says that its value is."""
    if foreign := _FOREIGN.get(name.lower().strip()):
        return foreign
    words = [word for word in words_of(name) if not word.isdecimal()]
    while len(words) > 1 and words[-1] in _SUFFIXES.split():
        words.pop()
    if label := _ending_label(words, name):
        is_switch = label == "password" and len(words) == 2 and words[0] in _VERBS.split()
        return "key" if is_switch else label
    if " " in name or not words or words[-1] in _ABOUT.split():
        return None
    # In the plural, or within a longer name, a label vouches only for a value that looks the part.
    words[-1] = words[-1].removesuffix("s")
    found = {_ending_label(words[:end], name) for end in range(1, len(words) + 1)}
    is_named = found & {"password", "secret"} or ("key" in found and {"token", "key"} & {*words})
    return "key" if is_named else None


def _ending_label(words: list[str], name: str) -> Label | None:
    *_, first, last = "", "", *words
    label = next((label for label, ends in _LAST_WORDS if re.fullmatch(ends, last)), None)
    if label in ("key", "bare key") and first in _KEYS_THAT_NAME.split():
        return None
    if label == "bare key" and first == "secret":
        return "secret"
    is_setting = bool(first) and " " not in name and name.isupper()
    if label == "bare key" and (is_setting or first in _KEYS_THAT_OPEN.split()):
        return "key"
    is_login = re.fullmatch("db|user|admin|root|smtp|mail|sql|redis|auth|become|ssh|ftp", first)
    return "password" if label == "pass" and (is_setting or is_login) else label


def fits(label: Label, value: str) -> bool:
    """Whether a value that is plainly this label's is a secret."""
    if label == "pin":
        return value.isdecimal() and 4 <= len(value) <= 12
    if label == "bare key":
        is_name = re.match(r"[A-Za-z]{2,}+[-_:/][a-z]{2,}+[-_:/]|[a-z]++[:/]|\w{8}-\w{4}-", value)
        return len(value) >= 16 and values.is_opaque(value) and not is_name
    if label == "key":
        is_pair = re.fullmatch(r"[a-z]{2,30}+:[a-z\d]*+[A-Z]\S*+", value) and values.is_told(value)
        return values.is_opaque(value) or values.is_strong(value) or bool(is_pair)
    return values.is_chosen(value)


def _labels(text: str, lowered: str, hints: list[str]) -> Iterator[tuple[int, int, Label]]:
    for hint in hints:
        at = lowered.find(hint)
        while at >= 0:
            start, end = at, at + len(hint)
            label = _FOREIGN.get(hint)
            if label:
                end += _length(r"[a-zа-я]{0,3}+(?![a-zа-я])", lowered[end : end + 5])
            else:
                end += _length(r"(?a)(?:[-.]?\w){0,40}+", text[end : end + 80])
                start -= _length(r"(?a)[\w.-]{0,60}+", text[max(at - 60, 0) : at][::-1])
                label = label_of(text[start:end])
                if text[start:end].lower() in ("key", "token", "pass"):
                    # As in "cache key" or "API key".
                    earlier = re.search(r"[A-Za-z]{2,20} \Z", text[max(start - 21, 0) : start])
                    label = label_of(earlier[0] + text[start:end]) if earlier else label
            if label:
                yield end, start, label
            at = lowered.find(hint, end)


def _value(match: re.Match[str]) -> tuple[str, int, int]:
    group = match.lastindex or 0
    return match[group], *match.span(group)


def _assigned(site: _Site, match: re.Match[str]) -> _Place:
    """After `=` or a colon."""
    (label, before, name, after), (value, start, end) = site, _value(match)
    # A shell's folder, and a test's result.
    if name in ("PWD", "PASS") and not re.match(r"=[^/]", after):
        return None
    is_quoted = end < match.end()
    if before.endswith(("?", "&", "#", "${")) and not is_quoted:
        value = re.split("[&}]", value)[0]
        label = "key" if label == "bare key" else label
        is_secret = fits(label, value) or (label == "key" and _is_made_up(value))
        return (start, start + len(value)) if is_secret else None
    if label in ("key", "bare key", "pin"):
        if label == "pin" and re.match(r" [a-z]", after[end:]) and name.islower():
            return None
        is_made_up = label == "key" and _is_made_up(value)
        return (start, end) if fits(label, value) or is_made_up else None
    if label == "secret" and not name.isupper() and _is_resource(value):
        return None
    if not is_quoted:
        length = _unquoted(site, value, start)
        return (start, start + length) if length else None
    is_caption = " " in value and (
        (label == "pass" and after[0] == ":") or label_of(value.rstrip("?:")) == label
    )
    return (start, end) if fits(label, value) and not is_caption else None


def _unquoted(site: _Site, value: str, start: int) -> int:
    """The length of the secret. Without quotes, code and prose look like settings."""
    label, before, name, after = site
    rest, is_tight = after[start:], after[:start] == "="
    is_variable = is_tight and name.isupper()
    if not values.is_literal(value) or (_is_code(value) and not is_variable):
        return 0
    if values.is_typed(value) and not (label == "pass" and value.isdecimal()):
        # On a line of its own, punctuation is part of it.
        whole = _length(rf"[^\s=]{{1,300}}+(?<![.,;\"'`])(?={_LINE_END})", rest)
        return max(len(value), whole if site.starts_line else 0)
    is_setting = is_tight or "phrase" in name.lower() or (site.starts_line and not name.istitle())
    if label == "pass" and not (is_setting and name.isalpha()):
        return 0
    phrase = rest[: _length(_PHRASE, rest)]
    if phrase and is_setting and values.is_chosen(phrase):
        second = phrase.split()[1]
        if second not in _COMMANDS.split() and (site.starts_line or not values.is_ordinary(second)):
            return len(phrase)
    if is_tight:
        is_argument = "(" in before and not is_variable and re.match(r"[a-z_]++[,)]", rest)
        return 0 if is_argument or value in ("0", "1") else len(value)
    ending = _LINE_END if site.starts_line else rf"{_LINE_END}|[.,](?:\s|\Z)"
    is_alone = re.match(ending, rest[len(value) :]) and (label != "secret" or is_setting)
    return len(value) if is_alone and len(value) >= 4 and not values.is_ordinary(value) else 0


def _beside(site: _Site) -> _Place:
    match = re.match(_BESIDE, site.after)
    if not match:
        return None
    value, start, end = _value(match)
    link, name = site.after[:start], site.name
    is_other_call = link[0] == "(" and not re.search(r"(?i)(?:\A|\.)(?:set|with|password\Z)", name)
    if is_other_call or value.endswith(":") or site.after.startswith(":", match.end()):
        return None
    is_constant = name.isupper() and "_" in name and "," in link
    is_its_value = is_constant or re.search(r"(?i)value|default|\A[>(]|\|\||\?\?", link)
    is_odd = values.is_opaque(value) or (values.is_told(value) and not re.search("[ =(/]", value))
    return (start, end) if fits(site.label, value) and (is_its_value or is_odd) else None


def _said(site: _Site) -> _Place:
    """As in "the password for staging is"."""
    sentence = site.sentence
    for link in re.finditer(_COPULA, sentence[:90], re.IGNORECASE):
        gap = sentence[: link.start()].lstrip("*`")
        match = re.compile(rf"\*{{0,2}}{VALUE}").match(sentence, link.end())
        if match and (site.is_foreign or re.match(_GAP, gap)) and (place := _tells(site, match)):
            return place
    return None


def _tells(site: _Site, match: re.Match[str]) -> _Place:
    value, start, end = _value(match)
    if site.name.lower() == "pass" and site.label == "pass":
        return (start, end) if values.is_strong(value) else None
    if site.is_password:
        return (start, end) if _tells_password(site, match) else None
    is_made_up = site.label == "secret" and _is_made_up(value)
    is_secret = is_made_up or fits("key" if site.label == "secret" else site.label, value)
    return (start, end) if is_secret else None


def _tells_password(site: _Site, match: re.Match[str]) -> bool:
    value, start, end = _value(match)
    link, rest = match.string[:start], match.string[match.end() :]
    if values.is_mixed(value) if re.fullmatch(r" is:? \W?", link) else values.is_told(value):
        return " " not in value or values.is_chosen(value)
    if value.isdecimal():
        return len(value) >= 6 or (len(value) >= 4 and not rest.strip())
    is_definite = bool(re.search(r"(?:\bis|'s|\bis now|(?:set|changed) to):? \W?\Z", link))
    if end < match.end():
        is_name = link.endswith("`") and re.search(r"[_.=]|[a-z][A-Z]", value)
        return (is_definite or site.is_foreign) and values.is_chosen(value) and not is_name
    is_last = bool(re.match(r"\s*+\Z|[,;]| (?:and|but|if|for now)\b", rest))
    is_word = len(value) >= 5 and not values.is_ordinary(value) and value.count("-") != 1
    return is_definite and is_last and is_word and not site.is_foreign and values.is_literal(value)


def _next(site: _Site) -> _Place:
    """The very next word, as after an option."""
    space = " {1,8}+" if site.name.isascii() else " ?"
    match = re.match(space + VALUE, site.sentence)
    if not match:
        return None
    value, start, end = _value(match)
    if not site.is_password or site.name.lower() == "pass":
        label = "key" if site.label in ("secret", "pass") else site.label
        return (start, end) if fits(label, value) else None
    is_option = site.name.startswith("-") or re.search(r"(?:login \S++|\AENV) \Z", site.before)
    is_directive = site.starts_line and site.name.endswith("pass")
    is_login = re.search(r"@|user|log ?in|connect", site.before) and not site.sentence[end:].strip()
    is_plain = (
        is_option or is_directive or (is_login and site.name == "password")
    ) and not values.is_ordinary(value)
    return (start, end) if values.is_chosen(value) and (is_plain or values.is_told(value)) else None


def _nearby(site: _Site) -> _Place:
    """Anywhere in the next few words, where the value must speak for itself."""
    if site.label == "pin" or site.name.lower() in ("pass", "auth", "pat", "seed"):
        return None
    is_secret = values.is_strong if site.is_password else values.is_random
    for word in re.finditer(BARE, site.sentence):
        if word.start() > 100:
            break
        is_id = re.match(r"[a-z]{2,8}_|\w++[:=/]", word[0])
        is_noise = site.label != "bare key" and re.fullmatch(
            r"(?!0x)(?=.*[g-z])[a-z\d]{20,}+", word[0]
        )
        if not is_id and (is_secret(word[0]) or (is_noise and values.is_opaque(word[0]))):
            return word.span()
    return None


def _below(site: _Site) -> _Place:
    """In the list or block that a label opens, or alone on the next line."""
    block = re.match(r"""\W{0,3}?\n(?:[ \t-][^\n]*+\n?)++|["']? ?[:=] ?\[[^\]]++""", site.after)
    if block and site.label in ("password", "secret", "key"):
        for word in re.finditer(r"[\w+/=.-]{16,}+", block[0]):
            name = block[0][max(word.start() - 12, 0) : word.start()]
            is_about = re.search(r"(?i)(?:id|name|sha\d*+|hash)\W{1,4}\Z", name)
            if not is_about and values.is_random(word[0]):
                return word.span()
    line = re.match(rf"\W{{0,3}}\n\s{{0,4}}+({BARE}){_LINE_END}", site.after)
    return line.span(1) if line and site.is_password and values.is_strong(line[1]) else None


def _is_code(value: str) -> bool:
    """A variable that holds the secret, or its type."""
    is_name = re.fullmatch(r"[A-Za-z_][\w.]*+(?<!\d)", value)
    is_member_or_type = re.search(r"\A[a-z]++\.[A-Za-z_]{2}|(?:Str|String|Field|Type)\Z", value)
    return bool(is_name and (is_member_or_type or (label_of(value) and words_of(value)[1:])))


def _is_resource(value: str) -> bool:
    """`secret: shop-tls` names a secret that is kept elsewhere."""
    is_path = bool(re.fullmatch(r"[a-z\d]++(?:[-/][a-z\d]++)++", value))
    return is_path and not values.is_opaque(value) and not re.search("secret|change", value)


def _is_made_up(value: str) -> bool:
    """A word with digits or symbols in it, where a generated key would be expected."""
    is_one_word = len(value) >= 8 and not re.search(r"[\s/:._-]", value)
    return is_one_word and values.is_told(value) and not re.search("[a-z][A-Z][a-z]{3}", value)


def _length(pattern: str, text: str) -> int:
    match = re.match(pattern, text)
    return match.end() if match else 0
