"""Cutting a conversation down to what a run needs: what the user typed, and the agent's gist."""

import re
from collections.abc import Iterator, Sequence

from carryover.model.replies import size_of

GAP = " […] "

_PASTED_CHARS = 300
_PASTED_LINES = 6
_LETTERS_IN_PROSE = 0.75
# What the agent may take between two of the user's messages, and the parts of that.
_ANSWER_CHARS = 700
_ENDING_CHARS = 280
_SENTENCE_CHARS = 320
_TERSE_CHARS, _OFFER_CHARS = 45, 600

_FENCED = re.compile(r"^ {0,3}(`{3,}+|~{3,}+).*?(?:^ {0,3}\1|\Z)|(?:^ {0,3}>.*?$\n?)+", re.M | re.S)
_OF_A_PROGRAM = re.compile(r"\s*(?:at |File \"|\[?\d+[-:/]\d|[$+|│{}<]|\S+:\d+|[A-Z]{4,}[:\]])")
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)]) \w")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n\s*")
_FINDING = re.compile(
    r"(?i)root cause|caused by|the (?:real |actual )?(?:cause|culprit|problem|issue|reason|trap"
    r"|catch|fix|trick) (?:is|was)|turn(?:s|ed) out|gotcha|workaround|silently|only works"
    r"|(?:fail|break|hang|crash)\w{0,4} (?:because|unless|when|if|without)|must be (?:run|set)"
    r"|(?:doesn't|does not) support"
)


def typed_parts(message: str) -> list[str]:
    """A user's message without what they pasted or quoted."""
    return [text for text, is_pasted in _parts(message) if not is_pasted]


def prompt_excerpt(message: str, room: int) -> str:
    """All that was typed, and the two ends of each pasted part."""
    parts = (_ends(text, _PASTED_CHARS) if pasted else text for text, pasted in _parts(message))
    text = "".join(parts)
    length = min(len(text), room)
    while (size := size_of(excerpt := _ends(text, length))) > room and length:
        length = length * room // size
    return excerpt


def answer_excerpts(answers: Sequence[str], reply: str | None = None) -> list[str]:
    """Of what the agent said between two prompts: its ending, its findings, and its opening.

    The user replies to the ending, and a `reply` such as "yes" or "option C" means nothing without
    more of it. A message that has none of these comes back empty.
    """
    more = _OFFER_CHARS if reply is not None and len(reply) <= _TERSE_CHARS else 0
    if sum(map(len, answers)) <= _ANSWER_CHARS + more:
        return list(answers)
    sentences = [_sentences(answer) for answer in answers]
    places = [(one, place) for one, each in enumerate(sentences) for place in range(len(each))]
    last = [place for place in places if place[0] == len(answers) - 1]
    findings = [(one, place) for one, place in places if _FINDING.search(sentences[one][place])]
    chosen: set[tuple[int, int]] = set()
    used = 0
    for wanted, limit in (
        (last[::-1], _ENDING_CHARS + more),
        (findings[::-1], _ANSWER_CHARS + more),
        (last[:1], _ANSWER_CHARS + more),
    ):
        for one, place in (each for each in wanted if each not in chosen):
            if used and used + len(sentences[one][place]) > limit:
                break
            chosen.add((one, place))
            used += len(sentences[one][place])
    return [
        _joined(each, sorted(place for which, place in chosen if which == one))
        for one, each in enumerate(sentences)
    ]


def _parts(message: str) -> Iterator[tuple[str, bool]]:
    """Each stretch of a message, and whether it was pasted."""
    start = 0
    for block in _FENCED.finditer(message):
        yield from _unfenced_parts(message[start : block.start()])
        yield block[0], True
        start = block.end()
    yield from _unfenced_parts(message[start:])


def _unfenced_parts(text: str) -> Iterator[tuple[str, bool]]:
    """Many lines on end that don't read as prose are a log, a trace or code."""
    lines = text.splitlines(keepends=True)
    start = 0
    shapes = "".join("p" if _is_prose(line) else "x" if line.strip() else " " for line in lines)
    for run in re.finditer(f"(?:x *){{{_PASTED_LINES},}}", shapes):
        yield "".join(lines[start : run.start()]), False
        yield "".join(lines[run.start() : run.end()]), True
        start = run.end()
    yield "".join(lines[start:]), False


def _is_prose(line: str) -> bool:
    marks = "".join(line.split())
    letters = sum(map(str.isalpha, marks))
    is_worded = letters > _LETTERS_IN_PROSE * len(marks) and not _OF_A_PROGRAM.match(line)
    return is_worded or bool(_LIST_ITEM.match(line))


def _ends(text: str, length: int) -> str:
    half = length // 2
    return text if len(text) <= length else f"{text[:half]}{GAP}{text[len(text) - half :]}"


def _sentences(answer: str) -> list[str]:
    sentences = _SENTENCE_END.split(_FENCED.sub(lambda b: _ends(b[0], _PASTED_CHARS), answer))
    return [_ends(one, _SENTENCE_CHARS) for one in map(str.strip, sentences) if one]


def _joined(sentences: Sequence[str], places: Sequence[int]) -> str:
    text = "".join((" " if place - 1 in places else GAP) + sentences[place] for place in places)
    return text.removeprefix(GAP) if places[:1] == [0] else text.lstrip()
