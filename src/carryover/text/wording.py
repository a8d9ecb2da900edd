"""Reduces a statement to a standard wording, so that two wordings can be compared word by word.

Only changes that can't alter the meaning are made. Plurals, tenses and prepositions all stay,
since `order` and `orders` may be two tables, and `used` is not `uses`. The rules are English;
other languages lose just their case, spacing and punctuation.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from carryover.text import stems

Words = tuple[str, ...]

# Marks the verb of a passive that was turned round. It equals the verb's present forms.
_TURNED = "\0"


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


PREPOSITIONS = word_set(
    "about after as at before behind between by during every for from in inside into of on over "
    "per through to under until via with within without"
)
CONJUNCTIONS = word_set("because but if so though unless when whenever where while")

# Each line is a standard wording and then the wordings that it replaces. An empty one drops them.
_EQUIVALENTS = """
|a|an|the|please|note that|remember that|keep in mind that|fyi|basically|actually|simply|really
|a period of|a total of|currently
not really|do not really|does not really
not simply|do not simply|does not simply
a few
a little
per minute|a minute
per hour|an hour
per day|a day
is|are|am
was|were
has|have
not|do not|does not
can not|cannot|is unable to|is not able to
can|is able to|are able to
must|has to|have to|needs to|need to|is required to|are required to
because|since|given that
because of|due to|owing to
to|in order to|so as to
before|prior to|ahead of
through|via|by way of
instead of|rather than|in place of
every|each|once every|once per|once each
every day|daily|once a day|once per day|once every day
every hour|hourly|once an hour|once per hour|once every hour
every week|weekly|once a week|once per week|once every week
every night|nightly
every month|monthly|once a month|once per month|once every month
at most|up to|no more than|a maximum of
at least|no less than|no fewer than|a minimum of
all|all of
about|approximately|roughly
when|whenever
on|upon
though|although
and|&|as well as
need|needs|require|requires
use|uses|utilize|utilizes|utilise|utilises|makes use of|make use of
start|starts|begin|begins
contain|contains|include|includes
allow|allows|permit|permits
show|shows|display|displays
ensure|ensures|make sure|makes sure|make sure that|ensure that
is stored|are stored|is kept|are kept|is saved|are saved|is retained|are retained
is in|are in|is located in|are located in|lives in|live in|resides in|reside in
enabled|turned on|switched on
disabled|turned off|switched off
folder|directory
repository|repo
database|db
config|configuration
docs|documentation
production|prod
pull request|pr
pull requests|prs
maximum|max
%|percent|per cent
ms|millisecond|milliseconds
seconds|sec|secs
minutes|mins
hours|hr|hrs
"""
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
_CONTRACTIONS = {
    "can't": "cannot", "won't": "will not", "n't": " not", "'re": " are", "'ve": " have",
    "'ll": " will", "it's": "it is", "that's": "that is", "there's": "there is", "i'm": "i am",
}  # fmt: skip
_IRREGULAR = {
    "run": "run", "set": "set", "reset": "reset", "read": "read", "built": "build",
    "rebuilt": "rebuild", "sent": "send", "written": "write", "made": "make", "held": "hold",
    "kept": "keep", "paid": "pay", "taken": "take", "shown": "show", "chosen": "choose",
    "thrown": "throw", "driven": "drive", "led": "lead", "overridden": "override", "cut": "cut",
}  # fmt: skip
# Verbs whose passive says what their active does: a job that is run, runs.
_SELF_ACTING = word_set(
    "run executed started restarted deployed refreshed reset rotated retried updated"
)
_PLAIN = str.maketrans(
    {"‘": "'", "’": "'", "“": '"', "”": '"', "`": "", "—": " - ", "–": "-", "。": ". ", "、": ", "}
)
_BREAKS = PREPOSITIONS - {"of", "every"} | CONJUNCTIONS
_LEAD_IN = r"\A\s*+(?:note|nb|remember|reminder|important|tip):\s"
_GROUPING = r" (?:[-+*/|&<>]{1,2}|and|or|not) \(|\) (?:[-+*/|&<>]|and |or )"
# Short flags, format codes, escapes and bits: -V is not -v, %M not %m, \D not \d, and Mb not MB.
_CASE_MATTERS = r"((?<![\w-])-[A-Za-z]{1,3}\b|[%\\][A-Za-z](?![A-Za-z])|(?<![A-Za-z])[KMGT]b\b)"


def fold_case(text: str) -> str:
    """Lower case, except where case is meaning. In a text that is all capitals, it never is."""
    text = unicodedata.normalize("NFC", text)
    pieces = [text] if text.isupper() else re.split(_CASE_MATTERS, text)
    return "".join(piece if at % 2 else piece.casefold() for at, piece in enumerate(pieces))


@lru_cache(maxsize=256)
def sentences(text: str) -> tuple[Words, ...]:
    """Each sentence of the text, in standard wording."""
    plain = re.sub(_LEAD_IN, "", fold_case(text).translate(_PLAIN))
    for short, full in _CONTRACTIONS.items() if "'" in plain else ():
        plain = plain.replace(short, full)
    # Among operators, brackets group; among words they only set aside.
    edges = "\"'" if re.search(_GROUPING, plain) else "\"'()"
    parts = re.split(r"(?<=[^\s.])[.!?;](?:\s|\Z)|\n[^\S\n]*+\n", plain)
    worded = (_standard(list(_words(_main_clause_first(part), edges))) for part in parts)
    return tuple(_active(words) for words in worded if words)


def same_word(first: str, second: str) -> bool:
    if first.startswith(_TURNED) == second.startswith(_TURNED):
        return first == second
    participle, present = sorted((first, second))
    return present in _present_forms(participle[1:])


def stem(word: str) -> str:
    """For judging what a text is about; too rough to judge that two are the same."""
    return stems.stem(word.removeprefix(_TURNED))


def _main_clause_first(sentence: str) -> str:
    opening, comma, rest = sentence.strip().partition(", ")
    is_fronted = comma and opening.split(" ", 1)[0] in _BREAKS | {"every", "since", "prior"}
    return f"{rest} {opening}" if is_fronted else sentence


def _words(sentence: str, edges: str) -> Iterator[str]:
    for piece in re.sub(r"(?<=\w)=(?=[^=])", " = ", sentence.replace("，", ", ")).split():
        if piece.isalpha():
            yield piece
            continue
        if piece.startswith("**") and piece.rstrip(".,:").endswith("**"):
            piece = piece.replace("**", "")
        word = piece if piece == "no," else piece.lstrip(edges).rstrip(edges + ",:")
        if re.fullmatch(r"[1-9]\d{0,2}(?:,\d{3})++", word):
            yield word.replace(",", "")
        elif measure := re.fullmatch(r"(\d[\d.]*+)(%|ms|[kmgt]b|secs?|mins|hrs?)", word):
            yield from measure.groups()
        elif word not in ("", "-"):
            yield word


def _standard(words: list[str]) -> Words:
    table, result, at = _equivalents(), list[str](), 0
    while at < len(words):
        for phrase, standard in table.get(words[at], ()):
            # A last "a" is a name, as in "plan A".
            if tuple(words[at : at + len(phrase)]) == phrase and (standard or at + 1 < len(words)):
                result += standard
                at += len(phrase)
                break
        else:
            prefers = words[at] == "over" and not {"prefer", "prefers"}.isdisjoint(result[-8:])
            result.append("to" if prefers else words[at])
            at += 1
    return tuple(result)


@cache
def _equivalents() -> dict[str, list[tuple[Words, Words]]]:
    """By first word, each phrase with its standard wording, the longest phrase first."""
    lines = [line.split("|") for line in _EQUIVALENTS.strip().splitlines()]
    lines += [[str(value), name] for value, name in enumerate(_NUMBERS.split())]
    pairs = [
        (tuple(phrase.split()), tuple(line[0].split()))
        for line in lines
        for phrase in line
        if phrase
    ]
    table: dict[str, list[tuple[Words, Words]]] = {}
    for phrase, standard in sorted(pairs, key=lambda pair: -len(pair[0])):
        table.setdefault(phrase[0], []).append((phrase, standard))
    return table


def _active(words: Words) -> Words:
    """`Y is checked by X` as `X checks Y`."""
    be = next((at for at, word in enumerate(words) if word in ("is", "was", "be")), None)
    if be is None:
        return words
    verb_at = be + 1 + (words[be + 1 : be + 2] in (("not",), ("never",), ("always",)))
    verb, after = "".join(words[verb_at : verb_at + 1]), words[verb_at + 1 :]
    if not (verb.endswith("ed") or verb in _IRREGULAR):
        return words
    subject_end = be - (words[be] == "be")
    turned = verb if words[be] == "was" else _TURNED + verb
    predicate = (*words[subject_end:be], *words[be + 1 : verb_at], turned)
    if after[:1] == ("by",):
        end = next((at for at in range(2, len(after)) if after[at] in _BREAKS), len(after))
        return (*after[1:end], *predicate, *words[:subject_end], *after[end:])
    if verb in _SELF_ACTING and words[be] == "is" and after and after[0] in PREPOSITIONS:
        return (*words[:subject_end], *predicate, *after)
    return words


def _present_forms(participle: str) -> set[str]:
    if participle in _IRREGULAR:
        roots = {_IRREGULAR[participle]}
    else:
        roots = {participle[:-1], participle[:-2], stem(participle), participle[:-3] + "y"}
    return {root + ending for root in roots for ending in ("", "s", "es")}
