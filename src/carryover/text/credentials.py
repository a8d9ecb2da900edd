"""Credentials that their own form gives away, or their place in a URL, a header or a command.

Every pattern is anchored on a literal and has bounded or possessive repeats, so that a scan is
linear. Patterns stay strings: `re` compiles one when a text first holds one of its hints.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from carryover.text.secret_values import (
    BARE,
    QUOTED,
    VALUE,
    has_long_run,
    is_chosen,
    is_literal,
    is_opaque,
    is_random,
    is_strong,
    is_told,
    is_typed,
)


class Shape(NamedTuple):
    """One form of credential. The secret is the group that matched, or else the whole match."""

    kind: str
    # Lower-case literals, one of which is in any text that the pattern matches.
    hints: tuple[str, ...]
    pattern: str
    accepts: Callable[[str], bool] = bool


def _token(kind: str, prefixes: str, rest: str, accepts: Callable[[str], bool] = bool) -> Shape:
    """A token that its issuer marks with one of some prefixes."""
    starts = prefixes.split()
    either = "|".join(start.replace(".", r"\.") for start in starts)
    # An escaped newline or a percent escape may stand right before a token.
    boundary = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
    return Shape(kind, tuple(map(str.lower, starts)), f"{boundary}(?:{either}){rest}", accepts)


def _is_issued(token: str) -> bool:
    """A short prefix starts names too, and a name has no long run of noise."""
    return is_opaque(token) and has_long_run(token)


def _option(programs: str, flag: str, accepts: Callable[[str], bool] = is_chosen) -> Shape:
    """A password that follows a flag on a command line."""
    names = programs.split()
    pattern = rf"\b(?:{'|'.join(names)})\w{{0,8}}+(?: [^\n|;&]{{0,200}}?)? {flag}{VALUE}"
    return Shape("password", tuple(names), pattern, accepts)


_ALNUM = "[A-Za-z0-9]"
_URLSAFE = "[A-Za-z0-9_-]"
_ASSIGN = r"""\\?["'`*]{0,2}\]?[ \t]{0,8}(?:=>|[:=,])\*{0,2}[ \t]{0,8}"""
_OPENING = r"""\\?["'`“]?"""
# Of services that have no kind of their own here.
_OTHER_PREFIXES = (
    "sq0atp- sq0csp- EAAA NRAK- NRII- NRAA- figd_ lsv2_pt_ lsv2_sk_ tvly- rubygems_ pscale_pw_ "
    "pscale_oauth_ ops_eyJ AKCp cmVmdGtu LTAI pul- rdme_ shippo_ xkeysib- tfp_ fio-u- fo1_ fm1r_ "
    "fm2_ dt0c01. duffel_ EZAK EZTK FLWSECK- CLOJARS_ HRKU- pnu_ sgp_ nfp_ phx_ pcsk_ re_ rnd_ "
    "napi_ npg_ sl. doo_v1_ dor_v1_ shpca_ shppa_ hvb. glptt- glcbt- gloas- bkua_ CCIPAT_ ATBB "
    "squ_ sqp_ sqa_ vcp_ csk- fc- pat-na1- pat-eu1- secret_ ABSK ico- 1//0"
)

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
    _token("OpenAI key", "sk-", _URLSAFE + "{20,}+", has_long_run),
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
    _token("Grafana token", "glsa_ glc_", _URLSAFE + "{32,}+=*+", has_long_run),
    _token("Databricks token", "dapi", r"[0-9a-f]{32}\b"),
    _token("Tailscale key", "tskey-", _URLSAFE + "{24,}+", has_long_run),
    _token("Sentry token", "sntrys_ sntryu_", "[A-Za-z0-9+/=_]{40,}+"),
    _token("Postman key", "PMAK-", "[0-9a-f-]{50,}+"),
    _token("Doppler token", "dp.st. dp.pt.", r"(?:[\w-]{1,35}+\.)?" + _ALNUM + "{40,}+"),
    _token("age secret key", "AGE-SECRET-KEY-", "1[A-Z0-9]{50,}+"),
    _token("Mailgun key", "key-", r"[0-9a-z]{32}\b", is_opaque),
    _token("service token", _OTHER_PREFIXES, r"[\w+/=-](?:\.?[\w+/=-]){15,}+", _is_issued),
    Shape(
        "service token",
        ("live_", "test_", "prod_", "sk_", "pat_", "tkn_", "token_", "key_", "api_"),
        # Many issuers say in the prefix what a token is. A `pk` is publishable.
        r"(?<![\w-])(?!pk_)(?:[a-z]{2,12}+_){0,2}(?:live|test|prod|sk|pat|tkn|token|key|api)_"
        rf"{_ALNUM}{{24,}}+{_URLSAFE}*+",
        is_opaque,
    ),
    Shape("Mailchimp key", ("-us",), r"\b[0-9a-f]{32}-us\d{1,2}\b"),
    Shape("Terraform token", (".atlasv1.",), rf"\b\w{{14}}\.atlasv1\.{_URLSAFE}{{60,}}+"),
    Shape("Azure client secret", ("q~",), r"(?<![\w~.-])[\w~.-]{3}\dQ~[\w~.-]{31,34}+"),
    _token("Airtable token", "pat", _ALNUM + r"{14}\.[0-9a-f]{64}"),
    Shape(
        "Discord token",
        ("mt", "nt", "nz", "od", "ot"),
        r"(?<![\w-])(?:MT|NT|Nz|OD|OT)[\w-]{22,26}+\.[\w-]{6}\.[\w-]{27,}+",
    ),
    Shape(
        "password hash",
        ("$1$", "$2a$", "$2b$", "$2y$", "$5$", "$6$", "$y$", "$apr1$", "$argon2"),
        r"\$(?:[156y]|2[aby]|apr1|argon2id?)\$[\w$=,./+]{28,}+",
    ),
    Shape(
        "JSON Web Token",
        ("eyj",),
        rf"(?<!{_URLSAFE})eyJ{_URLSAFE}{{8,}}+\.{_URLSAFE}{{8,}}+\.{_URLSAFE}*+",
    ),
    Shape("Twilio account SID", ("ac",), r"AC(?<!\wAC)[0-9a-f]{32}\b"),
    Shape("Telegram bot token", (":aa",), rf"(?<!\d)\d{{8,10}}:AA{_URLSAFE}{{32,}}+"),
    Shape(
        "webhook URL",
        ("hooks.", "webhook", "alchemy.com/", "infura.io/"),
        r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks"
        r"|hooks\.zapier\.com/hooks/catch|/IncomingWebhook|alchemy\.com/v2|infura\.io/v3)"
        r"/([\w/-]{20,}+)",
        has_long_run,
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
        is_literal,
    ),
    Shape(
        "connection string credentials",
        ("@tcp(", "@unix(", "sqlplus", ":thin:"),
        r"\w:([^\s:]{1,100}?)@(?:tcp|unix)\("
        r"|(?:sqlplus (?:-\w )?|:thin:)\w{1,40}+/([^\s@]{1,100}+)@",
        is_literal,
    ),
    # A line of .pgpass.
    Shape(
        "connection string credentials",
        (":543", ":6432", ":*:"),
        r"(?m)^[\w.*-]{1,100}+:(?:\d{4}|\*):[\w*-]{1,64}+:[\w*-]{1,64}+:(\S++)",
        is_literal,
    ),
    Shape("token in a URL", ("://",), r"https?://([\w-]{20,200}+)(?::[\w-]{0,20}+)?@", is_opaque),
    Shape("token in a URL", ("code=",), r"[?&]code=([\w%/+-]{20,}+=*+)", is_random),
    Shape(
        "signed URL",
        ("sig=", "signature="),
        r"[?&](?i:sig|(?:x-amz-|x-goog-)?signature)=([\w%+/-]{24,}+=*+)",
        is_opaque,
    ),
    Shape(
        "session cookie",
        ("cookie",),
        r"(?i:cookie[: ][^\n]{0,200}?(?:sess|sid|auth)[\w.-]{0,20}+=)([\w%.+/-]{16,}+=*+)",
        is_opaque,
    ),
    Shape(
        "authorization header",
        ("bearer ", "authorization"),
        rf"(?i:bearer |authorization{_ASSIGN}{_OPENING}(?:[a-z-]{{3,12}}+ )?)"
        r"([\w.~+/:|-]{12,}+=*+)",
        is_opaque,
    ),
    Shape(
        "split credential",
        ("starts with", "begins with", "empieza", "comienza"),
        r"(?i:(?:token|key|secret|password|clave|contrase[nñ]a)[^\n\0]{0,40}?"
        r"(?:(?:starts|begins) with|(?:empieza|comienza) (?:por|con))) "
        rf"([^\s\0]{{1,40}}+(?: [^\W\d]{{1,10}}){{1,6}} {_OPENING}[\w+/=-]{{12,}}+)",
        lambda pieces: is_opaque(pieces.split()[-1]),
    ),
    Shape("generic API key/secret", ("fernet(",), rf"Fernet\(b?{QUOTED}", is_opaque),
    Shape("password", ("={",), r"(?i:;pwd|;password)=\{([^{}\n]{1,200}+)\};", is_chosen),
    Shape(
        "recovery phrase",
        ("seed phrase", "recovery phrase", "mnemonic"),
        r"(?i:seed phrase|recovery phrase|mnemonic)[^\n:]{0,40}?(?::| is)\s\W?"
        r"((?:[a-z]{3,8}+ ){11,23}[a-z]{3,8}+)",
        is_chosen,
    ),
    Shape(
        "recovery codes",
        ("recovery code", "backup code"),
        r"(?i:(?:recovery|backup) codes?)(?: is| are)?:?\s{1,8}+"
        r"(\w{4,}+-[\w-]{4,}+(?:[ ,\n]{1,4}+\w{4,}+-[\w-]{4,}+)*+)",
        lambda codes: any(map(str.isdigit, codes)),
    ),
    _option("curl http wget", r"(?:-u|-a|--user|--auth)[ =]?[\"']?[^\s:]{1,64}+:"),
    _option("mysql mariadb", "-p(?! )"),
    _option("sshpass mongo", "-p ?"),
    _option("login", "-p ", is_typed),
    Shape("password", (" -p ",), rf" -[uU] \S{{1,64}}+ -[pP] {VALUE}", is_told),
    _option("redis-cli valkey-cli", "-a "),
    _option("sqlcmd bcp zip unzip mosquitto ipmitool", "-P ?"),
    _option("ldap", "-w "),
    _option("smbclient", r"-U [^\s%]{1,64}+%"),
    _option("openssl", r"(?:-k |-pass\w{0,3} pass:)"),
    _option("htpasswd", r"-\w{0,4}b\w{0,4} (?:[^\s-]\S{0,200}+ ){2}"),
    _option("rabbitmqctl net", r"(?:add_user|change_password|user) \S{1,64}+ ", is_typed),
    _option("vault", "login ", is_opaque),
    Shape(
        "password", ("securestring ",), f"ConvertTo-SecureString (?:-String )?{QUOTED}", is_chosen
    ),
    Shape(
        "password",
        ("chpasswd", "-stdin", "sudo -s", "secret set", "secret put"),
        rf"""(?:echo|printf) (?:-n )?["']?(?:\w{{1,32}}+:)?({BARE})["']? ?\|[^\n]{{0,200}}?"""
        rf"(?:chpasswd|-stdin|sudo -S|secret [sp][eu]t)|secret set \w++ (?:-b|--body) {VALUE}",
        is_chosen,
    ),
    Shape(
        "password",
        ("identified ", "password '"),
        r"(?:(?i:identified (?:with \w{1,40}+ )?by|(?:with|encrypted|login) password)|PASSWORD) "
        rf"(?:{QUOTED}|(?<=IDENTIFIED BY )({BARE}))",
        is_literal,
    ),
    Shape(
        "password",
        ("login(", "auth(", "auth=(", "authenticate(", "connect", "credential", "sign(", "hmac"),
        # The last argument of a call that signs in, or that signs something.
        r"(?:(?i:login|auth=?|authenticate|_connect|getConnection|credentials?|createHmac)"
        rf"|jwt\.sign)\([^()\n]{{1,200}}?, ?{QUOTED}(?=\)|, ?\{{)",
        lambda value: is_chosen(value) and " " not in value,
    ),
    Shape(
        "password (prose)",
        ("log in", "login", "sign in", "cred", "account"),
        # A user's name and a password, as a pair.
        r"(?i:log ?in|sign in|cred(?:ential)?s|account)\b[^\n\0]{0,50}?[\s(`][\w.@+-]{2,60}+"
        rf"(?: / |:|/(?=\w*+[!@#$%&])){_OPENING}({BARE})",
        lambda value: (
            is_strong(value) or (value.isalnum() and value[0].isalpha() and is_told(value))
        ),
    ),
    Shape(
        "password (prose)",
        ("password", "passphrase"),
        rf"(?<!\S){_OPENING}({BARE})[\"'`”]? (?:as|is|for) (?:the|my|our|your) "
        r"(?:\w{1,20}+ )?pass(?:word|phrase)(?! (?:hash|field|check|polic))",
        is_told,
    ),
)
