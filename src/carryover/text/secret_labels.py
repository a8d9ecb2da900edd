"""Words for credentials: finding them in a text, and what each says of its value."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from carryover.text import secret_values as values
from carryover.text.secret_values import words_of

# A person chooses a password or a secret, so it may be any text. A key is generated. `pass`, `pin`
# and a bare `key` have other meanings too, and need more to go on.
Label = Literal["password", "pass", "pin", "secret", "key", "bare key"]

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
_CODES = ("door code", "alarm code", "gate code", "access code", "unlock code", "security code")
_PHRASES: dict[str, Label] = {**_FOREIGN, **dict.fromkeys(_CODES, "pin"), "wifi key": "password"}
_LAST_WORDS: tuple[tuple[Label, str], ...] = (
    ("password", r"\w{0,40}(?:pass(?:word|wd|phrase|code)|(?:store|key|db|require|ssh)pass)"),
    ("password", "psk|mdp|(?:bind|root|db|admin|user)(?:pass|pwd?)"),
    ("pass", "pass|pwd?|pswd"),
    ("pin", "pin|pincode"),
    ("secret", r"\w{0,40}secret(?:key)?|mnemonic"),
    ("key", r"\w{0,40}token|(?:api|access|private|auth|app)key"),
    ("key", "auth|cred(?:ential)?s?|pat|salt|pepper|seed|jwt|hmac|fernet|bearer|signing"),
    ("bare key", "key|appid|pk|login"),
)
HINTS = (
    *("pass", "pw", "psk", "pswd", "mdp", "pin", "secret", "mnemonic", "token", "key", "auth"),
    *("cred", "pat ", "pat:", "pat=", "salt", "pepper", "seed", "appid", "_pk", ".login=", "jwt"),
    *("hmac", "fernet", "bearer", "_signing", *_PHRASES),
)
# These follow a label without changing what it names.
_SUFFIXES = (
    "prod production dev staging test live local old new value base b hex data plain raw admin root"
)
# These make a name about a secret, as in PASSWORD_FILE or showPassword.
_ABOUT = f"{values.NAMING} type at header"
_VERBS = "change reset forgot show hide enter has use is allow enable skip"
_ACCOUNTS = "db user admin root smtp mail sql redis auth ssh ftp wifi"
_PASSES = "render first second last single one two multi forward backward test tests should low"
_KEYS_THAT_OPEN = (
    "api access private signing encryption license licence account master auth app application "
    "client subscription admin service shared session consumer deploy write unseal hmac jwt"
)
_KEYS_THAT_NAME = (
    "cache primary foreign sort partition public pub publishable idempotency object row gpg pgp "
    "host recv dedup dedupe unique lookup storage s issue project site index hash "
    "page next continuation cursor sync cancellation random commit kms socket"
)
_GAP = (
    r"\Z|[^\w ]| [\W\d]| (?:for|of|on|to|at|in|into|with|from|i|we|you|they|that|which|is|was|has"
    r"|should|will|changed|set|here|below|now|string|code|and|are|de|du|do|di|für|c'est)\b"
)
# Only this much is read after a label, so that a scan is linear.
_REACH = 700


class Site(NamedTuple):
    """A label as it is written, with the start of its line and the text that follows."""

    label: Label
    before: str
    name: str
    after: str
    end: int

    @property
    def starts_line(self) -> bool:
        return bool(re.fullmatch(r"\s*+(?:[-*] |export )?", self.before))

    @property
    def is_password(self) -> bool:
        return self.label in ("password", "pass")

    @property
    def is_foreign(self) -> bool:
        return self.name.lower().startswith(tuple(_FOREIGN))

    def heads(self, following: str) -> bool:
        """Whether the label is what is spoken of, unlike in "the password bug is"."""
        return self.is_foreign or bool(re.match(_GAP, following, re.IGNORECASE))


def sites(text: str, lowered: str, hints: list[str]) -> Iterator[Site]:
    """Every label, in order. `hints` are those of `HINTS` that the text has."""
    for end, start, label in sorted(set(_labels(text, lowered, hints))):
        before = text[max(start - 80, 0) : start].rpartition("\n")[2]
        yield Site(label, before, text[start:end], text[end : end + _REACH], end)


def kind_of(label: Label, *, is_said: bool = False) -> str:
    if label in ("password", "pass", "pin"):
        return "password (prose)" if is_said else "password"
    return "generic API key/secret"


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
    if is_setting and last in ("key", "token") and first in _KEYS_THAT_OPEN.split():
        return "secret"
    if label == "bare key" and (is_setting or first in _KEYS_THAT_OPEN.split()):
        return "key"
    is_login = first and ("_" in name or last != "pass" or first in _ACCOUNTS.split())
    return "password" if label == "pass" and is_login and first not in _PASSES.split() else label


def fits(label: Label, value: str) -> bool:
    """Whether a value that is plainly this label's is a secret."""
    if label == "pin":
        return value.isdecimal() and 4 <= len(value) <= 12
    if label == "bare key":
        is_name = re.match(r"[A-Za-z]{2,}+[-_:/][a-z]{2,}+[-_:/]|[a-z]++[:/]|\w{8}-\w{4}-", value)
        return len(value) >= 16 and values.is_opaque(value) and not is_name
    if label == "key":
        pair = re.fullmatch(r"[a-z][a-z\d]{1,30}+[:/]([^/:]++)", value)
        is_pair = pair and values.is_likely(pair[1])
        return values.is_opaque(value) or values.is_strong(value) or bool(is_pair)
    return values.is_chosen(value)


def _labels(text: str, lowered: str, hints: list[str]) -> Iterator[tuple[int, int, Label]]:
    for hint in hints:
        at = lowered.find(hint)
        while at >= 0:
            start, end = at, at + len(hint.rstrip(" :="))
            label = _PHRASES.get(hint)
            if label:
                end += values.length(r"[a-zа-я]{0,3}+(?![a-zа-я])", lowered[end : end + 5])
            else:
                end += values.length(r"(?a)(?:[-.]?\w){0,40}+", text[end : end + 80])
                start -= values.length(r"(?a)[\w.-]{0,60}+", text[max(at - 60, 0) : at][::-1])
                label = label_of(text[start:end])
                if text[start:end].lower() in ("key", "token", "pass"):
                    # As in "cache key" or "API key".
                    earlier = re.search(r"[A-Za-z]{2,20} \Z", text[max(start - 21, 0) : start])
                    label = label_of(earlier[0] + text[start:end]) if earlier else label
            if label:
                yield end, start, label
            at = lowered.find(hint, end)
