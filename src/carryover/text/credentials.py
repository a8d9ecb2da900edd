"""What credentials look like.

Every pattern is anchored on a literal and has bounded or possessive repeats, so that a scan is
linear. Patterns stay strings: `re` compiles one when a text first holds one of its hints.
"""

import re
from collections.abc import Callable
from typing import NamedTuple


class Shape(NamedTuple):
    """One form of credential. The secret is the group that matched, or else the whole match."""

    kind: str
    # Lower-case literals, one of which is in any text that the pattern matches.
    hints: tuple[str, ...]
    pattern: str
    accepts: Callable[[str], bool] = bool


_STAND_INS = (
    "password passwd pass pwd secret token true false none null nil undefined empty unset "
    "required optional redacted hidden masked string str text yes no on off env"
)
# A variable, template, path, address or piece of code says where a secret is, not what it is.
_REFERENCE = (
    r"\$[A-Z_][A-Z0-9_]*+\W*+\Z|\$[a-z_]++\W*+\Z|\$[{(]|\$env:|%\w++%|%[s(]|[{<\[(\0]"
    r"|[*x•.…#_-]++\Z|(?:~|\.{0,2})/[\w.-]++(?:/|\Z)|[A-Za-z]:\\|[a-z][a-z0-9+]{1,20}://"
    r"|[A-Za-z_][A-Za-z_.]*+[(\[]|[A-Za-z_]++(?:[./][A-Za-z_-]++)++\Z"
    r"|[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++\Z|(?i:your|my|the|db|new|old|user)[_-][A-Za-z_-]++\Z"
    r"|arn:|vault:"
)
# Words with digits in them that come up in talk about passwords.
_JARGON = (
    r"(?i:(?:argon|pbkdf|sha|md|base|aes|utf|oauth|scram-sha|rsa|ed|hmac-sha)-?\d|[12]password"
    r"|\d++[-+]?(?:char|digit|bit|byte|day|hour|minute|month)|[\d.:/-]++\Z|[a-z]++-\d{1,3}\Z)"
)
_NAMED_THING = (
    r"[A-Z]{2,10}-\d{1,6}|[\w.+-]++@[a-z-]++(?:\.[a-z]{2,20}+)++"
    r"|[\w/-]++\.(?:py|[jt]sx?|go|rs|rb|java|md|txt|sh|sql|json|ya?ml|toml|env|html)"
    r"|v\d[\d.]*+|\w{1,4}|(?i:auth0|bcrypt\w*+|keepass\w*+|nist[\d-]++)"
)


def _is_literal(value: str) -> bool:
    return value.lower() not in _STAND_INS.split() and not re.match(_REFERENCE, value)


def _is_mixed(value: str) -> bool:
    """Whether a value is unlike a word: it has letters, and digits or symbols among them."""
    has_letter = any(map(str.isalpha, value))
    is_odd = bool(re.search(r"\d|[!@#$%^&*+=].", value))
    return has_letter and is_odd and _is_literal(value) and not re.match(_JARGON, value)


def _is_told(value: str) -> bool:
    """Whether what a sentence about passwords ends in is one, and not a ticket, file or address."""
    return _is_mixed(value) and not re.fullmatch(_NAMED_THING, value)


def _is_typed(value: str) -> bool:
    """Whether what follows `password:` is a password, and not the start of a sentence."""
    is_number = value.isdecimal() and len(value) >= 6
    return is_number or (len(value) >= 5 and _is_mixed(value))


def _is_opaque(value: str) -> bool:
    """Whether a value looks generated, unlike a name made of words."""
    longest = max(re.split(r"[-_./]", value), key=len)
    switches = len(re.findall(r"[a-z][A-Z]", longest))
    has_digit = any(map(str.isdigit, longest))
    is_random = len(longest) >= 8 and (has_digit or switches * 5 > len(longest))
    return is_random and _is_literal(value)


def _is_random(value: str) -> bool:
    """Whether a value has a long run of digits and both cases, unlike a hash, a UUID or a name."""
    longest = max(re.split(r"[-_./]", value), key=len)
    changes = len(re.findall(r"[a-z][A-Z\d]|\d[A-Za-z]", longest))
    is_mixed_case = longest not in (longest.lower(), longest.upper())
    return len(longest) >= 16 and is_mixed_case and changes * 4 > len(longest)


def _has_long_run(value: str) -> bool:
    """Whether a value is more than short words joined by hyphens, as a branch's name is."""
    return bool(re.search(r"[A-Za-z0-9]{16}|[a-z][A-Z]|[A-Z][0-9]", value))


def _token(kind: str, prefixes: str, rest: str, accepts: Callable[[str], bool] = bool) -> Shape:
    """A token that its issuer marks with one of some prefixes."""
    starts = prefixes.split()
    either = "|".join(start.replace(".", r"\.") for start in starts)
    # An escaped newline or a percent escape may stand right before a token.
    boundary = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
    return Shape(kind, tuple(map(str.lower, starts)), f"{boundary}(?:{either}){rest}", accepts)


_ALNUM = "[A-Za-z0-9]"
_URLSAFE = "[A-Za-z0-9_-]"
_PASSWORD_HINTS = ("pass", "pw", "contrase", "clave", "senha")
_PASSWORD = (
    r"(?:(?i:pass(?:word|wd|phrase|wort|code)|contrase[nñ]a|\bclave|\bsenha|mot de passe|_pwd?"
    r"|(?<=;)pwd|(?:db|user|admin|root|smtp|mail|sql|redis|auth)_pass)|_PASS)"
)
_KEY_HINTS = ("key", "secret", "token", "credential")
_KEY = (
    r"(?i:(?:api|access|secret|private|signing|encryption|license|account|master|auth|app|client"
    r"|subscription)[ _-]?key|secret_key_base|secret|token|credentials?)"
)
# What may close a label: a quote, perhaps escaped, Markdown's bold, a bracket or a type.
_LABEL_END = r"""\\?["'`*]{0,2}\]?(?:: (?i:str|string)(?= =))?[ \t]{0,8}"""
_ASSIGN = _LABEL_END + r"(?:=>|:=|[:=：])\*{0,2}[ \t]{0,8}"
_QUOTED = r"""\\?(?:"([^"\n\\]{1,200}+(?:\\[^"\n][^"\n\\]{0,200}+){0,8}+)\\?"|'([^'\n]{1,200}+)'"""
_QUOTED += r"|`([^`\n]{1,200}+)`|“([^”\n]{1,200}+)”)"
# Up to the next space, without the punctuation of the sentence around it.
_BARE = r"""((?:[^\s"'`,;.)\0]|[,.)](?=[^\s"'`,;.)\0]))++)"""
_OPENING = r"""\\?["'`“]?"""
# A label and its value as two arguments, two cells, a YAML name and value, or an XML element.
_BESIDE = r"""(?:["'], ?(?=["'])|[ ]{1,40}+\|[ ]{1,40}+|["']?\r?\n[ ]{0,16}+value: |>)"""
_GENERATED = r"([\w+/~-](?:\.?[\w+/~-]){15,}+=*+)"
_IS = r"(?i:(?: [^\s\0]{1,40}){0,4}? (?:is|was|es|to|now)(?: now)?:? )"

# The most specific come first, since they name a secret that several shapes match.
SHAPES = (
    Shape(
        "private key block",
        ("private key",),
        # A block that was cut short ends with its last line of key material.
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:[^-]|-(?!----))*+-----END [A-Z0-9 ]{0,40}-----"
        r"|(?:(?:\s|\\[nr])*+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): \S++))++)",
    ),
    _token("npm token", "npm_", _ALNUM + "{30,}+"),
    _token("GitHub fine-grained token", "github_pat_", "[A-Za-z0-9_]{22,}+"),
    _token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", _ALNUM + "{20,}+"),
    _token("GitLab token", "glpat- glrt- gldt-", _URLSAFE + "{20,}+"),
    _token("Anthropic key", "sk-ant-", _URLSAFE + "{20,}+"),
    _token("OpenAI key", "sk-", _URLSAFE + "{20,}+", _has_long_run),
    _token("Google API key", "AIza", _URLSAFE + "{30,}+"),
    _token("Google OAuth credential", "ya29. GOCSPX-", _URLSAFE + "{20,}+"),
    _token("Supabase token", "sbp_ sb_secret_", _URLSAFE + "{20,}+"),
    _token("Slack token", "xox", "[a-z]-[A-Za-z0-9-]{10,}+"),
    _token("Slack token", "xapp-", r"\d-[A-Za-z0-9-]{10,}+"),
    _token("Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", _ALNUM + "{16,}+"),
    _token("AWS access key", "AKIA ASIA", "[A-Z0-9]{16}(?![A-Za-z0-9])"),
    _token("SendGrid key", "SG.", _URLSAFE + r"{16,64}+\." + _URLSAFE + "{16,}+"),
    _token("Hugging Face token", "hf_", _ALNUM + "{30,}+"),
    _token("PyPI token", "pypi-", "Ag" + _URLSAFE + "{40,}+"),
    _token("Docker token", "dckr_pat_", _URLSAFE + "{20,}+"),
    _token("DigitalOcean token", "dop_v1_", "[0-9a-f]{40,}+"),
    _token("Shopify token", "shpat_ shpss_", "[0-9a-fA-F]{32,}+"),
    _token("Vault token", "hvs.", _URLSAFE + "{24,}+"),
    _token("Groq key", "gsk_", _ALNUM + "{40,}+"),
    _token("Linear key", "lin_api_", _ALNUM + "{30,}+"),
    _token("Notion token", "ntn_", _ALNUM + "{40,}+"),
    _token("xAI key", "xai-", _ALNUM + "{40,}+"),
    _token("Perplexity key", "pplx-", _ALNUM + "{40,}+"),
    _token("Replicate token", "r8_", _ALNUM + "{32,}+"),
    _token("NVIDIA key", "nvapi-", _URLSAFE + "{40,}+"),
    _token("Atlassian token", "ATATT3", "[A-Za-z0-9_=-]{40,}+"),
    _token("Grafana token", "glsa_ glc_", _URLSAFE + "{32,}+=*+", _has_long_run),
    _token("Databricks token", "dapi", r"[0-9a-f]{32}\b"),
    _token("Tailscale key", "tskey-", _URLSAFE + "{24,}+", _has_long_run),
    _token("Sentry token", "sntrys_ sntryu_", "[A-Za-z0-9+/=_]{40,}+"),
    _token("Postman key", "PMAK-", "[0-9a-f-]{50,}+"),
    _token("Doppler token", "dp.st. dp.pt.", r"(?:[\w-]{1,35}+\.)?" + _ALNUM + "{40,}+"),
    _token("age secret key", "AGE-SECRET-KEY-", "1[A-Z0-9]{50,}+"),
    Shape(
        "JSON Web Token",
        ("eyj",),
        rf"(?<!{_URLSAFE})eyJ{_URLSAFE}{{8,}}+\.{_URLSAFE}{{8,}}+\.{_URLSAFE}*+",
    ),
    Shape("Twilio account SID", ("ac",), r"AC(?<!\wAC)[0-9a-f]{32}\b"),
    Shape("Telegram bot token", (":aa",), rf"(?<!\d)\d{{8,10}}:AA{_URLSAFE}{{32,}}+"),
    Shape(
        "webhook URL",
        ("hooks.slack.com/", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{24,}+)",
        _has_long_run,
    ),
    Shape(
        "AWS secret key",
        ("secret",),
        rf"(?i:secret[ _-]?access[ _-]?key|aws[ _-]?secret(?:[ _-]?key)?)(?:{_ASSIGN}| is | )"
        rf"{_OPENING}([A-Za-z0-9/+]{{40}})(?![A-Za-z0-9/+])",
    ),
    Shape(
        "auth token (hex)",
        ("token",),
        rf"(?i:auth[ _-]?token)(?:{_ASSIGN}| is | es | ){_OPENING}([0-9a-fA-F]{{32,}}+)(?![\w-])",
    ),
    Shape(
        "WordPress application password",
        ("pass",),
        r"(?i:(?:app|application|wp|wordpress)[ _-]?pass(?:word)?)[^\n\0]{0,60}?"
        rf"\b((?:{_ALNUM}{{4}} ){{5}}{_ALNUM}{{4}})\b",
        lambda groups: bool(re.search(r"\d|[a-z][A-Z]", groups)),
    ),
    Shape(
        "connection string credentials",
        ("://",),
        # The password runs to the last @, since people paste them unescaped.
        r"""://[^\s:/\0]{0,100}+:(?!\d{1,5}[/?#,])((?:(?!://)[^\s"\0]){1,200})(?<!/)@(?=[\w\[$])""",
        _is_literal,
    ),
    Shape("token in a URL", ("://",), r"https?://([\w-]{20,200}+)@", _is_opaque),
    Shape(
        "signed URL",
        ("sig=", "signature="),
        r"[?&](?i:sig|(?:x-amz-|x-goog-)?signature)=([\w%+/-]{24,}+=*+)",
        _is_opaque,
    ),
    Shape(
        "session cookie",
        ("cookie",),
        r"(?i:cookie: [^\n]{0,200}?(?:session|sess|sid|auth)[\w.-]{0,20}+=)([\w%.+/-]{16,}+=*+)",
        _is_opaque,
    ),
    Shape(
        "authorization header",
        ("bearer ", "authorization"),
        rf"(?i:bearer|authorization{_ASSIGN}{_OPENING}(?:basic|token)) ([\w.~+/-]{{12,}}+=*+)",
        _is_opaque,
    ),
    Shape(
        "split credential",
        ("starts with", "begins with", "empieza", "comienza"),
        r"(?i:(?:token|key|secret|password|clave|contrase[nñ]a)[^\n\0]{0,40}?"
        r"(?:(?:starts|begins) with|(?:empieza|comienza) (?:por|con))) "
        rf"([^\s\0]{{1,40}}+(?: [^\W\d]{{1,10}}){{1,6}} {_OPENING}[\w+/=-]{{12,}}+)",
        lambda pieces: _is_opaque(pieces.split()[-1]),
    ),
    Shape("password", _PASSWORD_HINTS, _PASSWORD + _ASSIGN + _QUOTED, _is_literal),
    Shape("password", _PASSWORD_HINTS, f"{_PASSWORD}={_BARE}", _is_literal),
    Shape("password", _PASSWORD_HINTS, _PASSWORD + _ASSIGN + _OPENING + _BARE, _is_typed),
    Shape("password", ("--password ",), f"--password {_OPENING}{_BARE}", _is_typed),
    Shape(
        "password",
        ("password",),
        # A setting's name, or a line of its own, tells a plain word from the start of a sentence.
        r"(?m:(?:_PASSWORD|_password|^[ \t]{0,16}password)(?::| =) (\w{4,}+)[ \t\r]*+$)",
        _is_literal,
    ),
    Shape(
        "password",
        ("curl ",),
        r"curl [^\n]{0,200}?(?:-u|--user) [^\s:]{1,64}+:" + _BARE,
        _is_literal,
    ),
    Shape("password", ("mysql",), r"mysql[^\n]{0,200}? -p" + _OPENING + _BARE, _is_typed),
    Shape(
        "password",
        ("sshpass", " login ", "redis-cli"),
        rf"(?:(?:sshpass| login)(?: [^\n]{{0,100}}?)? -p|redis-cli(?: [^\n]{{0,100}}?)? -a) "
        rf"{_OPENING}{_BARE}",
        _is_typed,
    ),
    Shape(
        "password",
        ("identified by", "password '"),
        rf"(?:(?i:identified by|(?:with|encrypted|login) password)|PASSWORD) {_QUOTED}",
        _is_literal,
    ),
    Shape(
        "password",
        _PASSWORD_HINTS,
        rf"(?:{_PASSWORD}(?:{_BESIDE}|:\r?\n)|\b(?i:pass|pwd?){_ASSIGN})"
        rf"""{_OPENING}([^\s"'`<\0]{{6,100}}?)[.,;]?(?![^\s"'`<\0])""",
        lambda value: _is_told(value) and not re.search(r"[=(:/]", value),
    ),
    Shape("password (prose)", _PASSWORD_HINTS, _PASSWORD + _IS + _OPENING + _BARE, _is_told),
    Shape("password (prose)", _PASSWORD_HINTS, f"{_PASSWORD} {_OPENING}{_BARE}", _is_told),
    Shape("password (prose)", _PASSWORD_HINTS, f"{_PASSWORD} is {_OPENING}{_BARE}", _is_mixed),
    Shape(
        "generic API key/secret",
        _KEY_HINTS,
        rf"{_KEY}(?:{_ASSIGN}| (?:is|es):? ){_OPENING}{_GENERATED}",
        lambda value: _is_opaque(value) and not re.fullmatch(_NAMED_THING, value),
    ),
    Shape(
        "generic API key/secret",
        ("secret",),
        # Chosen by a person, or generated with symbols in it.
        rf"(?:_SECRET|(?i:secret_key)){_ASSIGN}(?:{_QUOTED}|{_BARE})",
        lambda value: _is_told(value) and bool(re.search(r"[!@#%^&*].", value)),
    ),
    Shape(
        "generic API key/secret",
        (*_KEY_HINTS, '"auth"'),
        # These labels stand before hashes and ids too, so the value must be neither.
        rf"""(?:{_KEY}(?:{_BESIDE}|{_IS}| )|(?:_KEY|key-data|"auth"){_ASSIGN}){_OPENING}"""
        + _GENERATED,
        _is_random,
    ),
)
