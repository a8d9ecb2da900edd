"""The sentences of a prompt that are the user's own, as opposed to pasted or quoted."""

import re
from collections.abc import Iterator

# Few people type more than this. Of a longer prompt, only the ends are taken to be typed.
_TYPED_CHARS = 1_500
_PARAGRAPH_CHARS = 600

_FENCE = re.compile(r"```|~~~|\"\"\"|'''")
_ELEMENT = re.compile(r"<([a-z][\w-]{0,40})(?:\s[^<>]{0,200})?>", re.IGNORECASE)
# What a client puts where an image or a paste was, and the "#" that asks Claude Code to remember.
_CLIENT_MARKS = re.compile(r"\[(?:Image|Pasted text) #\d{1,4}[^\[\]\n]{0,20}\] ?|\A# (?=.*\Z)")
_BULLET = re.compile(r"(?:[-*•]|\d{1,2}[.)])\s+")
_NOT_PROSE = re.compile(
    r"""(?x) \t | \ {4} | \s{0,3} (?: [>|$+{}@%] | // | /\* | \* / | --\ | \#[!\w]
    | \[? \d{1,4}[-:/]\d\d | \[ [^\]]{1,40} \] | at\ \S+\ \( | File\ "
    | (?:npm|yarn|pnpm)\ (?i:err|warn) | (?i:error|warning|warn|info|debug|fatal|hint|help) [:\[]
    | (?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|TODO|FIXME)\b | [\w.]{1,60}(?:Error|Warning|Exception):
    | [\w./\\-]{1,120}:\d+ | [A-Z][a-z]{1,15}\ ?[\[(]?\d{1,2}:\d\d )"""
)
# A row of a briefing or of a search result, which ends in its id.
_RECALLED = re.compile(r"\[[a-f][0-9a-f]{11}\]|\"entry_id\"")
_DOCUMENT = re.compile(r"#{1,6} \S|[-=_]{3,}\s*$|(?:From|Subject|To): |Traceback \(|diff --git")
_SOURCE = re.compile(
    r"""(?xi) \b(?: says? | said | wrote | writes | reads | sent | replied | posted | pasted?
    | pasting | copied | quot(?:e|ing) | forward(?:ed|ing) | according\ to | here(?:'s|\ is|\ are)
    | below | following | output | logs? | errors? | trace(?:back)? | readme | docs? | e-?mail
    | documentation | message | comments? | ticket | issue | article | post | thread | transcript
    | snippet | excerpt | text | guide(?:lines)? | review | feedback | draft | prompt | example
    | summari[sz]e | translate | proofread | rewrite | rephrase | explain | this | these | from
    | slack | fyi | saying | titled | (?:start|begin|end)(?:s|ing)?\ with )\b"""
)
_OWN_LIST = re.compile(
    r"""(?xi) \b(?: from\ now\ on | going\ forward | remember | keep\ in\ mind | ground\ rules
    | future | (?:my|our|house|some|few|two|three|new|team|project)\ (?:\w+\ )?
      (?:rules|conventions|preferences)
    | ^(?:rules?|conventions?|preferences?|decisions?|correction|reminder|important)\b
    | in\ this\ (?:repo|repository|project|codebase) | for\ this\ (?:repo|project) )"""
)
_SENTENCE_END = re.compile(
    r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<=[.!?])\s+|(?<=[。！？])"
    r"|[,;] (?:and|but|oh and) (?=(?:please )?(?:always|never|from now on|going forward)\b)",
    re.IGNORECASE,
)
_QUOTATION = re.compile(r'"[^"\n]{1,2000}"|“[^“”\n]{1,2000}”|(?<!\w)\'[^\'\n]{12,2000}\'(?!\w)')
_QUOTED_WORDS = 5


def own_sentences(prompt: str) -> list[str]:
    paragraphs = "\n".join(_own_lines(_CLIENT_MARKS.sub("", prompt))).strip().split("\n\n")
    if sum(map(len, paragraphs)) > _TYPED_CHARS:
        ends = dict.fromkeys([paragraphs[0], paragraphs[-1]])
        paragraphs = [paragraph for paragraph in ends if len(paragraph) <= _PARAGRAPH_CHARS]
    lines = (line for paragraph in paragraphs for line in _unwrapped(paragraph))
    found = (part.strip() for line in lines for part in _SENTENCE_END.split(_unquoted(line)))
    return [sentence for sentence in found if sentence]


def introduces_own_list(sentence: str) -> bool:
    return sentence.endswith(":") and bool(_OWN_LIST.search(sentence))


def _own_lines(prompt: str) -> Iterator[str]:
    """Stops where a paste begins that has no marked end."""
    closing, introduced, lines = "", False, prompt.splitlines()
    for number, line in enumerate(lines):
        if closing:
            closing = "" if closing in line else closing
            continue
        line, closing = _before_block(line, prompt)
        if closing or line.lstrip().startswith(">"):
            introduced = False
        if line.strip() and (introduced or (len(lines) > 1 and _DOCUMENT.match(line))):
            return
        ends_as_code = line.endswith(("{", "}")) or (len(lines) > 1 and line.endswith(";"))
        if _NOT_PROSE.match(line) or _RECALLED.search(line) or ends_as_code:
            yield ""
            continue
        lead, colon, rest = f"{line} ".partition(": ")
        if colon and not closing and _introduces_paste(lead, inline=bool(rest.strip())):
            line, introduced = lead, True
        elif number + 1 < len(lines) and _announces_paste(line):
            introduced = True
        yield line.strip()


def _before_block(line: str, prompt: str) -> tuple[str, str]:
    """The part of a line before a fence or an element, and what will close that."""
    opening = _FENCE.search(line) or _ELEMENT.search(line)
    if opening is None:
        return line, ""
    closing = opening[0] if opening.re is _FENCE else f"</{opening[1]}>"
    if closing not in prompt:
        return line, ""
    _, closed, after = line[opening.end() :].partition(closing)
    return f"{line[: opening.start()]}{after}".rstrip(), "" if closed else closing


def _introduces_paste(lead: str, *, inline: bool) -> bool:
    last = _SENTENCE_END.split(lead)[-1]
    if _OWN_LIST.search(last) or re.search(r"(?i)\b(always|never|we|should|must)\b", last):
        return False
    return bool(_SOURCE.search(last)) or not inline


def _announces_paste(line: str) -> bool:
    announcement = r"(?i)\b(pasted|pasting|below|the following|summari[sz]e|translate|proofread)\b"
    return bool(re.search(announcement, line)) and not _OWN_LIST.search(line)


def _unwrapped(paragraph: str) -> list[str]:
    """A line that goes on in lower case from a long one was only wrapped."""
    lines: list[str] = []
    for line in paragraph.splitlines():
        if lines and len(lines[-1]) > 60 and line[:1].islower() and lines[-1][-1] not in ".!?:":
            lines[-1] += f" {line}"
        else:
            lines.append(line[bullet.end() :] if (bullet := _BULLET.match(line)) else line)
    return lines


def _unquoted(line: str) -> str:
    """A few quoted words are a name. More are someone else's, and leave only a mark."""
    return _QUOTATION.sub(lambda q: q[0] if q[0].count(" ") < _QUOTED_WORDS else "“…”", line)
