"""Credentials that their frame gives away: a key block, a URL, a header, a command or a call.

Every pattern is anchored on a literal and has bounded or possessive repeats, so that a scan is
linear. Patterns stay strings: `re` compiles one when a text first holds one of its hints.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from carryover.text import secret_values as values
from carryover.text.secret_values import BARE, QUOTED, VALUE, is_chosen, is_literal, is_opaque


class Shape(NamedTuple):
    """One form of credential. The secret is the group that matched, or else the whole match."""

    kind: str
    # Lower-case literals, one of which is in any text that the pattern matches.
    hints: tuple[str, ...]
    pattern: str
    accepts: Callable[[str], bool] = bool


def _option(programs: str, flag: str, accepts: Callable[[str], bool] = is_chosen) -> Shape:
    """A password that follows a flag on a command line."""
    names = programs.split()
    pattern = rf"\b(?:{'|'.join(names)})\w{{0,8}}+(?: [^\n|;&]{{0,200}}?)? {flag}{VALUE}"
    return Shape("password", tuple(names), pattern, accepts)


_ALNUM = "[A-Za-z0-9]"
_URLSAFE = "[A-Za-z0-9_-]"
_ASSIGN = r"""\\?["'`*]{0,2}\]?[ \t]{0,8}(?:=>|[:=,])\*{0,2}[ \t]{0,8}"""
_OPENING = r"""\\?["'`“]?"""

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
    Shape("service token", ("-us",), r"\b[0-9a-f]{32}-us\d{1,2}\b"),
    Shape("Telegram bot token", (":aa",), rf"(?<!\d)\d{{8,10}}:AA{_URLSAFE}{{32,}}+"),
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
    Shape("Twilio account SID", ("ac",), r"AC(?<!\wAC)[0-9a-f]{32}\b(?:\W{1,4}+[0-9a-f]{32}\b)?"),
    Shape(
        "webhook URL",
        ("hooks.", "hook/", "hooks/", "alchemy.com/", "infura.io/"),
        r"(?:hooks\.slack\.com/[a-z]++|hooks/catch|[Ww]ebhooks?|alchemy\.com/v2|infura\.io/v3)"
        r"/([\w/-]{20,}+)",
        lambda path: values.has_long_run(path) and is_opaque(path.rpartition("/")[2]),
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
    Shape("token in a URL", ("code=",), r"[?&]code=([\w%/+-]{20,}+=*+)", values.is_random),
    Shape(
        "signed URL",
        ("sig=", "signature="),
        r"[?&](?i:sig|(?:x-amz-|x-goog-)?signature)=([\w%+/-]{24,}+=*+)",
        is_opaque,
    ),
    Shape(
        "session cookie",
        ("cookie", "sessid", "sessionid=", ".sid=", "_session="),
        r"(?i:cookie[: ][^\n]{0,200}?(?:sess|sid|auth|remember|jwt)[\w.-]{0,40}+"
        r"|sessid|(?-i:sessionid|SESSIONID)|\.sid|_session)=([\w%.+/-]{16,}+=*+)",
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
    _option("mysql mariadb 7z rar", "-p(?! )"),
    _option("sshpass mongo", "-p ?"),
    _option("login", "-p ", values.is_typed),
    Shape("password", (" -p ",), rf" -[uU] \S{{1,64}}+ -[pP] {VALUE}", values.is_told),
    _option("redis-cli valkey-cli", "-a "),
    _option("sqlcmd bcp zip unzip mosquitto ipmitool", "-P ?"),
    _option("ssh-keygen", "-[NP] "),
    _option("ldap", "-w "),
    _option("smbclient", r"-U [^\s%]{1,64}+%"),
    _option("openssl", r"(?:-k |-pass\w{0,3} pass:)"),
    _option("htpasswd", r"-\w{0,4}b\w{0,4} (?:[^\s-]\S{0,200}+ ){2}"),
    _option("rabbitmqctl", r"(?:add_user|change_password) \S{1,64}+ ", values.is_typed),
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
        ("login", "auth(", "auth=(", "authenticate(", "connect", "credential", "sign(", "hmac"),
        # The last argument of a call that signs in, or that signs something.
        r"(?:(?i:login\w{0,9}+|auth=?|authenticate|_connect|getConnection|credentials?|createHmac)"
        rf"|jwt\.sign)\([^()\n]{{1,200}}?, ?{QUOTED}(?=\)|, ?\{{)",
        lambda value: is_chosen(value) and " " not in value,
    ),
)
