"""Cutting a conversation down to what a run needs: what the user typed, and the agent's gist."""

import re
from collections.abc import Sequence

from carryover.model.replies import size_of
from carryover.text.pasted import FENCED, stretches

GAP = " […] "

_PASTED_CHARS = 300
# What the agent may take between two of the user's messages, and the parts of that.
_ANSWER_CHARS = 700
_ENDING_CHARS = 280
_SENTENCE_CHARS = 320
_TERSE_CHARS, _QUESTION_CHARS = 45, 600

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n\s*")
_FINDING = re.compile(
    r"(?i)root cause|caused by|the (?:real |actual )?(?:cause|culprit|problem|issue|reason|trap"
    r"|catch|fix|trick) (?:is|was)|turn(?:s|ed) out|gotcha|workaround|silently|only works"
    r"|(?:fail|break|hang|crash)\w{0,4} (?:because|unless|when|if|without)|must be (?:run|set)"
    r"|(?:doesn't|does not) support"
)


def prompt_excerpt(message: str, room: int) -> str:
    """All that was typed, and the two ends of each pasted part."""
    parts = (_ends(text, _PASTED_CHARS) if pasted else text for text, pasted in stretches(message))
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
    more = _QUESTION_CHARS if reply is not None and len(reply) <= _TERSE_CHARS else 0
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


def _ends(text: str, length: int) -> str:
    half = length // 2
    return text if len(text) <= length else f"{text[:half]}{GAP}{text[len(text) - half :]}"


def _sentences(answer: str) -> list[str]:
    sentences = _SENTENCE_END.split(FENCED.sub(lambda b: _ends(b[0], _PASTED_CHARS), answer))
    return [_ends(one, _SENTENCE_CHARS) for one in map(str.strip, sentences) if one]


def _joined(sentences: Sequence[str], places: Sequence[int]) -> str:
    text = "".join((" " if place - 1 in places else GAP) + sentences[place] for place in places)
    return text.removeprefix(GAP) if places[:1] == [0] else text.lstrip()
