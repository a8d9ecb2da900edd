"""Telling a secret from a word, a name, a placeholder or a piece of code, by its looks."""

import re

# Where a secret starts and ends, and its kind.
Span = tuple[int, int, str]
Place = tuple[int, int] | None

# Up to the next space, without the punctuation of the sentence around it.
_INNER = r"""[^\s"'`,;.)\0“”«»\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]"""
BARE = rf"(?:{_INNER}|(?:[.)]|[,;](?![\w ]{{1,30}}+=[^=,\s]))(?={_INNER})){{1,300}}+"
QUOTED = (
    r"""\\?(?:"((?:[^"\n\\]|\\[^"\n]){1,300}+)\\?"|'([^'\n]{1,300}+)'|`([^`\n]{1,300}+)`"""
    r"|[“„«「] ?([^“”»」\n]{1,300}+)[“”»」])"
)
VALUE = rf"(?:{QUOTED}|({BARE}))"

_STAND_INS = (
    "password passwd passphrase pass pwd pw secret token key true false none null nil undefined "
    "empty unset required optional redacted hidden masked string str text bool boolean int bytes "
    "yes no on off env todo tbd n/a placeholder example value varchar inherit include omit await "
    "dummy missing credentials username"
)
# What is said of a password, where it isn't told.
_ORDINARY = (
    "a an the is are was be not must should can will your you my our their its it this that of to "
    "in at for from with by as if or see ask use enter please same different wrong right correct "
    "incorrect invalid valid weak strong long short blank fine ok okay good bad safe unsafe secure "
    "insecure private public set reset sent kept known unknown shown given gone lost stolen broken "
    "forgotten written chosen taken here there above below elsewhere somewhere what whatever new "
    "old stale random unique simple complex easy hard plain plaintext cleartext default enough too "
    "now still also again present absent current mine yours ready due read null similar identical "
    "bcrypt scrypt argon vault keychain input field hash type confirm forgot change show hide "
    "obsolete secret fake dummy real constant common lowercase uppercase password passwords "
    "login auth grant manager policy prompt check never always only just missing "
    "garbage overkill least"
)
_ORDINARY_ENDING = (
    r"(?:[^e]ed|ing|[ai]ble|ive|[^fil]ly|ally|nal|ous|less|ful|[ao]ry|[tm]ic|tion|ment|ient|mum"
    r"|[dtv]ant)\Z"
)
# A variable, template, path, address or piece of code says where a secret is, not what it is.
_REFERENCE = (
    r"\$[A-Z_][A-Z0-9_]*+\W*+\Z|\$[a-z_][A-Za-z_]*+\W*+\Z|\$\d\W*+\Z|\$[{(]|\$env:|%\w++%|%[s(]"
    r"|[{<\[(\0](?!\w++[}>\])]\w*\d\Z)"
    r"|\W++\Z|[*x•.…#_-]++\Z|(?:~|\.{0,2})/[\w.-]++(?:/|\Z)|/\^|[A-Za-z]:\\"
    r"|[a-z][a-z0-9+]{1,20}://|[A-Za-z_][A-Za-z_.:]*+(?:[(\[](?![!@#])|<[A-Za-z]++>?(?:\(|\Z))"
    r"|[A-Za-z_]++(?:(?:\??\.|/)[A-Za-z_-]++)++\d?!?\Z|[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++\Z"
    r"|(?i:your|insert|replace|enter)[_-][A-Za-z_-]++\Z|[:@!&*?][a-z_]++\Z|(?:arn|vault|env|file):"
    r"|--?[a-z-]++\Z|[a-z]{2,4}+[-_]\Z"
)
_ELIDED = r"(?i:\.\.\.|…|x{5}|\*{3}|[_-]here\Z|\0)"
# Words with digits in them that come up in talk about passwords and keys.
_JARGON = (
    r"(?i:(?:argon|pbkdf|sha|md|base|b|aes|utf|oauth|rsa|ed|[ehr]s|ipv|tls|ssl|rfc|iso|x|v|h|s|ec"
    r"|bcrypt|fido|pkcs|u?int|float|decimal|log|python|http|nist|sqlite|win|ntlmv)\d++[a-z]{0,4}"
    r"|[12]password"
    r"|\d++\+?(?:[a-z]{0,2}|(?:char|digit|bit|byte|day|hour|min|month|sec|week|year)[a-z]*+)"
    r"|auth0|[ieka]\d++[ensy]|[^\W\d]*+)"
)
_NAMED_THING = (
    r"[A-Z]{2,10}-\d{1,6}|[\w.+-]++@[a-z-]++(?:\.[a-z]{2,20}+)++|[a-z-]++@v?\d\d?(?:\.[\d.]++)?"
    r"|\w{1,4}"
    r"|[\w/.-]{1,200}\.(?:py|[jt]sx?|go|rs|rb|java|md|txt|sh|sql|json|ya?ml|toml|env|html|pem"
    r"|com|org|net|io|dev|internal|local)(?::[\d-]++)?|[a-z]++(?:[-_][a-z]++)++[-_]?v?\d{1,2}"
)
# These say that a value is no secret, whatever it looks like and whatever else is said.
NAMING = (
    "id ids uid uuid guid name names file path dir url uri arn ref hash hashes digest sha md sum "
    "checksum fingerprint thumbprint integrity version count prefix endpoint address commit "
    "revision rev revert fix branch tag build etag nonce cursor trace request public pub pubkey "
    "publishable site sitekey cert certificate verification signature base encoded h ssh folder "
    "sheet spreadsheet document doc page next cache idempotency challenge state gpg pgp"
)


def value_of(match: re.Match[str]) -> tuple[str, int, int]:
    """What `VALUE` matched, without its quotes, and where."""
    group = match.lastindex or 0
    return match[group], *match.span(group)


def length(pattern: str, text: str) -> int:
    match = re.match(pattern, text)
    return match.end() if match else 0


def words_of(name: str) -> list[str]:
    """The words of a name in snake, kebab or camel case."""
    return [word.lower() for word in re.findall(r"[A-Z]++(?![a-z])|[A-Z]?[a-z]++|\d++", name)]


def is_named(before: str) -> bool:
    """Whether the words before a value call it something else, as "the commit is" does."""
    # In "the key for the build server is", the build isn't what is named.
    line = re.sub(r" (?:for|of) .* is \W?\Z", "", before[-60:].rstrip("\n").rpartition("\n")[2])
    words = [word for word in words_of(line) if word.isalpha() and word not in ("is", "was", "to")]
    return not set(NAMING.split()).isdisjoint(words[-2:])


def is_literal(value: str) -> bool:
    """Whether a value is given outright."""
    is_stand_in = value.lower().rstrip("]}>|:") in _STAND_INS.split()
    return not (is_stand_in or re.match(_REFERENCE, value) or re.search(_ELIDED, value))


def is_ordinary(word: str) -> bool:
    """Whether a word is what a sentence about a password would have."""
    parts = word.lower().strip(".,:;!?*").split("-")
    if len(parts) > 2:
        return all(map(is_ordinary, parts[-2:]))
    return parts[-1] in _ORDINARY.split() or bool(re.search(_ORDINARY_ENDING, parts[-1]))


def is_chosen(value: str) -> bool:
    """Whether what stands in a password's place is one, and not a message or a remark."""
    words = value.split()
    remarks = [word for word in words if word.lower().strip(".,:!?") in _ORDINARY.split()]
    is_sentence = len(remarks) * 3 > len(words) or (remarks and value.endswith((".", "?")))
    return is_literal(value) and len(value) >= 3 and not is_sentence


def is_mixed(value: str) -> bool:
    """Whether a value is unlike a word: it has letters, and digits or symbols among them."""
    if not (any(map(str.isalpha, value)) and is_literal(value)):
        return False
    parts = re.split(r"[-_./:,()]", value.strip("*!?"))
    is_numbered = bool(re.search(r"[A-Za-z]{3}[-_.]\d{2,}+!?\Z", value))
    is_jargon = all(re.fullmatch(_JARGON, part) for part in parts)
    return not is_jargon or (is_numbered and not re.fullmatch(_JARGON, f"{parts[0]}1"))


def is_told(value: str) -> bool:
    """Whether what a sentence about passwords ends in is one, and not a ticket, file or address."""
    return is_mixed(value) and not re.fullmatch(_NAMED_THING, value)


def is_typed(value: str) -> bool:
    """Whether what follows `password:` is a password, and not the start of a sentence."""
    return (value.isdecimal() and len(value) >= 4) or (len(value) >= 5 and is_mixed(value))


def is_likely(value: str) -> bool:
    """Whether a value is made as people make passwords: a word, with digits or symbols put in."""
    if not 7 <= len(value) <= 64 or "/" in value or "." in value:
        return False
    is_numbered = re.search(r"(?:[A-Za-z]{4}[_-]?\d\d|[a-z]{6}\d)\d*+\W*+\Z", value)
    is_altered = re.search(r"[A-Za-z][013457]{1,2}[a-z]{2}|\d\w*[!@#$%&*]|[!@#$%&*]\w*\d", value)
    is_name = r"[-_].*[-_]|%[\dA-F]{2}|[\s:=(]|\A(?:[a-z-]++#\d++|[\da-f]++|.?[\W\d]++.?)\Z"
    return bool(is_numbered or is_altered) and not re.search(is_name, value) and is_told(value)


def is_made_up(value: str) -> bool:
    """A word with digits or symbols in it, where a generated key would be expected."""
    if re.fullmatch(r"(?:[a-z]{2,}+-)++\d{2,}+|\d{20,}+", value):
        return is_literal(value)
    is_one_word = len(value) >= 8 and not re.search(r"[\s/:._-]|[a-z][A-Z][a-z]{3}", value)
    return is_one_word and is_told(value)


def is_strong(value: str) -> bool:
    """Whether a value could hardly be anything but a password."""
    signs = ("[a-z]", "[A-Z]", r"\d", r"[!@#$^&]|%(?![\dA-F]{2})", r"\A[^\s/=(\[]{8,}+\Z")
    return all(re.search(sign, value) for sign in signs) and is_told(value)


def is_opaque(value: str) -> bool:
    """Whether a value looks generated, unlike a name made of words."""
    if len(value) < 12 or not re.fullmatch(r"[\w+/~.,:|%=-]++", value, re.ASCII):
        return False
    is_grouped = bool(re.fullmatch(r"[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){2,}+", value))
    is_generated = is_grouped or any(map(_is_noise, re.split(r"[-_.,:|]", value)))
    return is_generated and not re.fullmatch(_NAMED_THING, value) and _is_no_place(value)


def is_random(value: str) -> bool:
    """Whether a value is mostly noise in both cases, unlike a hash, a UUID or a name."""
    runs = [run for run in re.split(r"[-_.~]", value) if run not in (run.lower(), run.upper())]
    noise = sum(len(run) for run in runs if _is_noise(run))
    return noise >= max(16, len(value) / 2) and is_opaque(value)


def has_long_run(value: str) -> bool:
    """Whether a value is more than short words joined by hyphens, as a branch's name is."""
    return bool(re.search(r"[A-Za-z0-9]{16}|[a-z][A-Z]|[A-Z][0-9]", value))


def _is_noise(run: str) -> bool:
    """Words and numbers are long stretches of one sort of character. Noise keeps changing."""
    pieces = re.findall(r"[A-Z]?[a-z]++|[A-Z]++(?![a-z])|\d++", run)
    if re.fullmatch(r"(?i)(?:0x)?[0-9a-f]{12,}+", run):
        return len(pieces) > 1
    rare, vowels = (sum(map(run.lower().count, letters)) for letters in ("jqvwxz", "aeiou"))
    if len(run) >= 16 and rare * 2 > vowels and rare >= 3:
        return True
    if len(run) >= 16 and run.isalnum() and (run.islower() or run.isupper()):
        return len(pieces) > 2 or bool(re.search(r"(?i)[^aeiouy\d]{6}", run))
    wordy = sum(len(piece) for piece in pieces if re.fullmatch(r"(?=.*[aeiouy]).[a-z]{2,}+", piece))
    return len(run) >= 8 and len(pieces) >= 4 and wordy < 0.6 * len(run)


def _is_no_place(value: str) -> bool:
    """Base64 may start with a slash, as a path does."""
    return is_literal(value) or bool(re.fullmatch(r"(?!/[a-z]++/)[A-Za-z\d+/]{24,}+=*+", value))
