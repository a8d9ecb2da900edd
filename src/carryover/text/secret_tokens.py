"""Tokens that give themselves away: by their issuer's prefix, or by being long and random."""

import binascii
import re
from collections.abc import Iterator

from carryover.text import secret_values as values
from carryover.text.secret_values import Span

_ISSUERS = {
    "npm token": "npm_",
    "GitHub fine-grained token": "github_pat_",
    "GitHub token": "ghp_ gho_ ghu_ ghs_ ghr_",
    "GitLab token": "glpat- glrt- gldt-",
    "Anthropic key": "sk-ant-",
    "OpenAI key": "sk-",
    "Google API key": "AIza",
    "Google OAuth credential": "ya29. GOCSPX-",
    "Supabase token": "sbp_ sb_secret_",
    "Slack token": "xoxa- xoxb- xoxc- xoxd- xoxe- xoxp- xoxr- xoxs- xapp-",
    "Stripe key": "sk_live_ sk_test_ rk_live_ rk_test_ whsec_",
    "AWS access key": "AKIA ASIA",
    "SendGrid key": "SG.",
    "Hugging Face token": "hf_",
    "PyPI token": "pypi-Ag",
    "age secret key": "AGE-SECRET-KEY-",
    "Docker token": "dckr_pat_",
    "DigitalOcean token": "dop_v1_ doo_v1_ dor_v1_",
    "Shopify token": "shpat_ shpss_ shpca_ shppa_",
    "Vault token": "hvs. hvb.",
    "Groq key": "gsk_",
    "Linear key": "lin_api_",
    "Notion token": "ntn_",
    "xAI key": "xai-",
    "Perplexity key": "pplx-",
    "Replicate token": "r8_",
    "NVIDIA key": "nvapi-",
    "Atlassian token": "ATATT3 ATBB",
    "Grafana token": "glsa_ glc_",
    "Databricks token": "dapi",
    "Tailscale key": "tskey-",
    "Sentry token": "sntrys_ sntryu_",
    "Postman key": "PMAK-",
    "Doppler token": "dp.st. dp.pt.",
    # Only tokens that are too short, or too like a hash, to be known without their prefix.
    "service token": (
        "key- sq0atp- NRAK- NRII- NRAA- lsv2_ rubygems_ LTAI pul- rdme_ shippo_ xkeysib- dt0c01. "
        "FLWSECK- CLOJARS_ HRKU- sgp_ re_ rnd_ napi_ npg_ glptt- glcbt- gloas- bkua_ CCIPAT_ squ_ "
        "sqp_ sqa_ csk- fc- pat-na1- pat-eu1- EAAA sk_ pat_ tkn_ token_ key_ api_ secret_"
    ),
}
_KINDS = {prefix: kind for kind, prefixes in _ISSUERS.items() for prefix in prefixes.split()}
_PREFIXES = tuple(_KINDS)
_SHORTEST = 20
# An escaped newline or a percent escape may stand right before a token.
_RUN = r"(?a)(?:\\[nrt]|%[\dA-F]{2})?([\w+/~.-]{20,}+(?:=[\dA-F]{8}\b|=*+))"
# Public keys, certificates, content addresses, digests, wallets, and the starts of common files.
_PUBLIC = (
    r"p[ku]b?[_.-]|phc_|nonce-|sha\d++-|MI[GI]|Qm\w{44}\Z|0x|_Z|/9j/|R0lG|H4sI|UEsD|JVBE"
    r"|.*?(?:AAAA|WXYZ)"
)
# Many issuers say in the prefix what a token is. A `pk` is publishable.
_SAYS_SO = r"(?!pk_)[a-z_]{0,24}(?:live|test|prod|key|token|pat|sk)_[^\W_]{24,}+|pat\w{14}\.\w{64}"


def tokens(text: str) -> Iterator[Span]:
    if max(map(len, text.split()), default=0) < _SHORTEST:
        return
    for match in re.finditer(_RUN, text):
        run, start = match[1].rstrip("."), match.start(1)
        if not re.search(r"\d|[A-Z]{2}|[A-Za-z]{16}", run):
            continue
        before = text[max(start - 80, 0) : start]
        if issued := _issued(run):
            yield start + issued[0], start + len(run), issued[1]
        elif _is_unmarked(run, before, text[match.end() : match.end() + 40]):
            yield start, start + len(run), "generic API key/secret"


def _issued(run: str) -> tuple[int, str] | None:
    """Where a token with a known prefix starts, and its kind."""
    for word in re.finditer(r"(?<![\w.])\w", run[:300]):
        token = run[word.start() : word.start() + 200]
        if not token.startswith(_PREFIXES):
            continue
        prefix = next(filter(token.startswith, _PREFIXES))
        kind, body = _KINDS[prefix], token.removeprefix(prefix).partition("/")[0]
        is_noise = values.is_opaque(body) and (len(prefix) > 4 or values.has_long_run(body))
        # Short prefixes start names too, but the best known vouch for any unbroken run.
        is_run = kind != "service token" and re.search(r"[A-Za-z\d]{20}|[A-Z\d]{16}|\d{10}-", body)
        if len(token) >= _SHORTEST and (is_noise or is_run) and not re.search("(?i)x{8}", body):
            return word.start(), kind
    return None


def _is_unmarked(run: str, before: str, after: str) -> bool:
    """Identifiers are shorter than keys, and hashes have one case."""
    if re.fullmatch(_SAYS_SO, run):
        return values.is_opaque(run)
    body = re.sub(r"\A(?:[a-z]{1,12}+[_-])++", "", run)
    if not (30 <= len(body) <= 256 and values.is_random(body)) or re.match(_PUBLIC, run):
        return False
    is_in_address = re.search(r"(?://\S*+|[\\@])\Z", before) or run.startswith("//")
    is_in_block = re.search(r"[\w+/]{40}\r?\n\s*+\Z", before) or re.match(r"\s++[\w+/]{30}", after)
    is_path = re.search(r"(?:\A|/)[a-z.]{3,}+/(?:[a-z]{3,}+/|[^/]*+\Z)|\.[a-z]{2,5}\Z", run)
    return not (is_in_address or is_in_block or is_path or values.is_named(before) or _is_text(run))


def _is_text(run: str) -> bool:
    """Whether it is base64 for words, and not for a user's name and password."""
    try:
        decoded = binascii.a2b_base64(f"{run}==").decode()
    except ValueError:
        return False
    return not re.fullmatch(r"[\w.@-]++:\S*[^\d\s]\S*+", decoded)
