"""The few things that are saved from a prompt unaided: those that say of themselves that they last.

Phrases can't tell more than that. On real prompts, wider rules kept mostly junk, so the rest is
left to the user's own agent.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from carryover.model.records import Kind, Scope
from carryover.text.private import GAP

_SENTENCE_CHARS = 300
# Of a longer prompt, all but the first line may well be pasted.
_TYPED_CHARS = 1_200

_DO = (
    r"(?:use|prefer|run|put|keep|write|name|call|import|store|deploy|install|follow|log|return|pin"
    r"|add|ask|answer|reply|respond|make|check|commit|push|force[- ]push|create|include|show|update"
    r"|test|lint|squash|rebase|merge|sign|open|start|skip|edit|modify|touch|change|delete|remove"
    r"|retry|mock|format|sort|wrap|validate|connect|expose|hard-?code|amend|bump|tag|build|set|send"
    r"|print|share|disable|release|publish|document|branch|indent|avoid|stop|do|don't)\b"
)
_FILLER = (
    r"(?:(?:ok|okay|oh|and|also|so|btw|please|but|yes|yeah|no|nope|just|actually)\b"
    r"(?:[,:.!]| [-–—])? +)*"
)
# "Remember that bug we fixed" points at something, and "remember that on Fridays we rest" doesn't.
_THAT_THING = (
    r" (?!(?:in|on|for|at|when|if|here|before|after|the|our|my|any|every|all)\b)"
    r"(?:\w+ ){1,2}(?:we|i|you) "
)
_REMEMBER = (
    r"(?:(?:i (?:want|need) you to )?(?:remember|(?:keep|bear) in mind|don'?t forget)"
    rf"(?: that(?!{_THAT_THING})| to(?= always | never )"
    r"|(?: this)?(?: for (?:later|next time|the future))?(?:[:,]| [-–—]))"
    r"|(?:for future reference|note for the future)[:,]?"
    r"|(?:new standing \w+|standing (?:rule|order|instruction)s?):) +"
)
# Without "that", only a whole clause: "remember the bug from Monday" states nothing.
_REMEMBER_OURS = (
    r"(?:remember|(?:keep|bear) in mind) +(?=(?:we|i) |(?:our|my|the|this) (?:\S+ ){1,3}"
    r"(?:is|are|has|have|must|needs?|uses?|runs?|requires?|lives?)\b)"
)
_ONWARD = r"(?:(?:going|moving) forward|in (?:the )?future)"
_STANDING = (
    r"\b(?:from (?:now|here|this point) on(?: out|wards?)?|henceforth|de ahora en adelante"
    r"|désormais|dorénavant|vanaf nu|a partir de (?:ahora|agora)|ab (?:jetzt|sofort)"
    r"|à partir de maintenant|de agora em diante|d'ora in poi)\b"
    r"|从现在起|从现在开始|從現在起|從現在開始"
    rf"|^{_ONWARD}(?=[,:]? (?:please |always |never |we |let's |i want you to )*{_DO})"
    r"|^going forward(?=[,:]? (?:all|every) )"
    rf"|^(?=(?:always |never )?{_DO}.* going forward\W*$)"
)
_HERE = r"(?:here|in this (?:repo|repository|project|code ?base))"
# A number or a keyword is about one line of code, and is no tool.
_TOOL = (
    r"`?(?!(?:an?|the|const|let|var|async|await|map|filter|null|none|true|false)\b)"
    r"[a-z@][\w.+@/-]*(?: run)?`?"
)
_INSTEAD = rf"(?:,? (?:not|instead of) {_TOOL})?"
_CORRECTION = (
    rf"(?:(?:no|nope)(?:[,.!]| [-–—])? +)+(?:please )?(?:use {_TOOL}{_INSTEAD} {_HERE}"
    rf"|we use {_TOOL}{_INSTEAD}(?: {_HERE})?){_INSTEAD}(?:,? please)?\W*$"
)
_ABSOLUTE = rf"(?:always|never(?:,? ever)?|don't ever) {_DO} \S"
_POLITE = r"(?:can|could|would|will) you (?:please )?"
# It is for a while only, or means nothing without what was said before.
_PASSING = (
    r"\b(?:for now|today|tonight|tomorrow|yesterday|right now|this (?:time|once|session|task|pr"
    r"|chat|branch|conversation|ticket|one)|maybe|perhaps|might|you are an?|act as|pretend"
    r"|i'm still|remember(?: that)? (?:we|i|you) (?:were|was|asked|talked|discussed))\b"
)
_POINTING = (
    r"(?!(?:make sure|ensure|check|note) that )(?:[\w',]+ ){0,4}"
    r"(?:it|that|this(?! (?:repo|project|code|service|app))|these|those|them|so)\b"
)
_EVERYWHERE = r"\b(?:in|for|across|on) (?:all|every|any)(?: of)?(?: my)? (?:project|repo)"
_FORBIDS = r"\b(?:never|(?<!, )not|don't|no|avoid|stop)\b"

_SENTENCE_END = (
    r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\b[Nn]o\.)(?<=[.!?])\s+|(?<=[。！？])"
    r"|, and (?=remember that |from now on,? \w)"
)
_BLOCK = r"(?s)(```|~~~|\"\"\").*?(?:\1|\Z)|<([a-z][\w-]{0,40})[^<>]{0,200}>.{0,2000}?</\2>"
_QUOTATION = r"\"[^\"]{25,2000}\"|“[^”]{25,2000}”|(?<!\w)'[^'\n]{25,2000}'(?!\w)"
_INTRODUCES = (
    r"(?im)[:：]\s*$|^#{1,6} .*\n|^(?:-{3,}|From: )|\b(?:says?|saying|said|wrote|reads|this"
    r"|following|e-?mail|message|text|comment|translate|summari[sz]e|proofread|rewrite)\b"
    r"[^.:\n]{0,30}:"
)
# All that a line may say, if the items under it are to be statements.
_LIST_LEAD = (
    rf"{_FILLER}(?:(?:{_STANDING}|{_ONWARD})(?:,? (?:please|always|never|don't|do not|you must))*"
    rf"(?:,? (?:follow|keep to) these rules)?|remember(?: that)?|standing rules) ?[:：]$"
)
_NOT_PROSE = (">", "  ", "\t", "|", "$", "- ", "* ", "//")
_MARKER = r"(?:[-*+•]|\d{1,2}[.)]) +"


class Statement(NamedTuple):
    text: str
    kind: Kind
    scope: Scope
    # The sentence, as it was typed.
    quote: str


def statements(prompt: str) -> list[Statement]:
    """In the user's own words, less an opening "no," or "remember that"."""
    sentences = list(own_sentences(prompt))
    # Beside a task, "never touch the tests" is most likely about that task.
    only_rules = all(re.match(_FILLER + _ABSOLUTE, _plain(one)) for one in sentences)
    is_whole = sum(map(len, sentences)) >= len(prompt) - 2 * len(sentences) - 2
    found = (_statement(sentence, only_rules and is_whole) for sentence in sentences)
    return list(dict.fromkeys(filter(None, (*found, *_listed(prompt)))))


def _listed(prompt: str) -> Iterator[Statement]:
    """Each item under a line such as "From now on, never:", with that line before it."""
    lead, rest = _at_introduction(prompt)
    lead = "".join(_sentences(lead)[-1:])
    if not re.match(_LIST_LEAD, _plain(lead)):
        return
    lead = re.sub(r"(?i),? (?:follow|keep to) these rules| that(?=:)| (?=:)", "", lead)
    # What is indented under an item belongs to it, and any other line ends the list.
    margin = rest.removesuffix(rest.lstrip()).rpartition("\n")[2]
    items = re.split(rf"\n{margin}{_MARKER}", "\n" + rest)
    for item in items[1:] if not items[0].strip() else ():
        own, *after = re.split(rf"\n(?!{margin}[ \t]|\s*$)", item, maxsplit=1)
        sentence = f"{lead} {' '.join(own.split())}"
        is_stated = len(own) <= _SENTENCE_CHARS and not re.match(_POINTING, _plain(own))
        if is_stated and (found := _statement(sentence, stands_alone=False)):
            yield found._replace(quote=own.strip())
        if after:
            return


def _statement(sentence: str, stands_alone: bool) -> Statement | None:
    sentence = re.sub(r"(?i),? (?:ok|okay)\?$", "", sentence)
    plain = _plain(sentence)
    opener = re.match(rf"{_FILLER}(?:({_POLITE})?({_REMEMBER}|{_REMEMBER_OURS})?)", plain)
    if not opener or ("?" in plain and not opener[1]) or re.search(_PASSING, plain):
        return None
    text, core = sentence[opener.end() :].rstrip("?"), plain[opener.end() :].rstrip("?")
    said = re.sub(r"^\W+", "", re.sub(_STANDING, "", core)).replace(GAP, "")
    is_standing = bool(re.search(_STANDING, core)) and not (opener[1] and not re.match(_DO, said))
    is_rule = re.match(_CORRECTION, plain) or (stands_alone and re.match(_ABSOLUTE, core))
    is_clear = len(said.split()) > 1 or not said.isascii()
    if not (opener[2] or is_standing or is_rule) or not is_clear or re.match(_POINTING, said):
        return None
    is_order = re.match(rf"(?:to |we |i |you )?(?:always|never|must|{_DO})", core)
    is_fact = opener[2] and not (is_order or "standing" in opener[2])
    kind: Kind = "constraint" if re.search(_FORBIDS, core) else "preference"
    scope: Scope = "global" if re.search(_EVERYWHERE, core) else "project"
    return Statement(text, "fact" if is_fact else kind, scope, sentence)


def _plain(sentence: str) -> str:
    """Of the same length, so that a place in one is a place in the other."""
    return "".join(c.lower()[0] for c in sentence).replace("’", "'")


def own_sentences(prompt: str) -> Iterator[str]:
    """Not what is quoted, or comes after the words that introduce a paste."""
    for line in _lines(prompt):
        if lead := _introduction(line):
            yield from _sentences(line[: lead.start()])[:-1]
            return
        if not line.startswith(_NOT_PROSE):
            yield from _sentences(line)


def _at_introduction(prompt: str) -> tuple[str, str]:
    """The first line that introduces something, if it is the user's own, and all after it."""
    lines = _lines(prompt)
    for place, line in enumerate(lines):
        if lead := _introduction(line):
            is_own = not (line.startswith(_NOT_PROSE) or line[lead.end() :].strip())
            return line if is_own else "", "".join(lines[place + 1 :])
    return "", ""


def _introduction(line: str) -> re.Match[str] | None:
    is_statement = re.match(_FILLER + _REMEMBER + r"\S", _plain(line))
    return None if is_statement else re.search(_INTRODUCES, line)


def _lines(prompt: str) -> list[str]:
    text = re.sub(_QUOTATION, "“?”", re.sub(_BLOCK, "\n", prompt))
    if len(text) > _TYPED_CHARS:
        first = text.partition("\n")[0]
        text = first if len(first) <= _TYPED_CHARS else ""
    return text.splitlines(keepends=True)


def _sentences(line: str) -> list[str]:
    parts = re.split(_SENTENCE_END, line)
    sentences = (part.strip().removeprefix("# ") for part in parts)
    return [sentence for sentence in sentences if 0 < len(sentence) <= _SENTENCE_CHARS]
