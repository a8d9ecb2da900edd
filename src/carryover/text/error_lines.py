"""Picking out of a command's output the lines that say what went wrong."""

import re

_COLOURS = r"\x1b\[[0-9;?]{0,20}[A-Za-z]"
_CUES = (
    "error", "err!", "err_", "exception", "fatal", "fail", "panic", "denied", "refused", "cannot",
    "can't", "could not", "couldn't", "unable to", "not found", "no such", "not recognized",
    "timed out", "fault", "abort", "killed", "invalid", "unknown", "undefined", "missing",
    "already in use", "out of memory", "rejected", "deadlock",
)  # fmt: skip
# Counts, frames of a stack, and what the client adds.
_NOISE = (
    r"(?:(?:error: )?exit code|traceback \(|file \"|at \S|raise "
    r"|except |[=_-]{3})|.*\b0 (?:error|fail)"
)
# The best first: a named exception, a line labelled as an error, and a plain complaint.
_CAUSES = (
    r"\w(?:Error|Exception)\b(?: \[\w{1,40}\])?: \S",
    r"(?i:\b(?:error|fatal|panic|err!)[ \[\]\w]{0,12}: ?\S)|\bERR_|\bE[A-Z]{5,12}\b",
    r"(?i)not found|no such|cannot|can't|could not|unable|denied|refused|missing",
)
_LINE_CHARS = 300
_FIRST, _LAST = 2, 3


def reports_error(output: str) -> bool:
    return any(map(_has_cue, _lines(output)))


def is_labelled_error(line: str) -> bool:
    """As a program labels one. A plain complaint may be a person's."""
    return any(re.search(cause, line[:_LINE_CHARS]) for cause in _CAUSES[:-1])


def error_lines(output: str) -> list[str]:
    """The likeliest first. A traceback ends with its cause, and a compiler starts with it."""
    lines = _lines(output)
    telling = list(filter(_has_cue, lines)) or lines
    return list(dict.fromkeys([*reversed(telling[-_LAST:]), *telling[:_FIRST]]))


def cause_in(output: str) -> str:
    """The one line that best says what went wrong. Empty if none does."""
    lines = _lines(output)
    named = (line for cause in _CAUSES for line in lines if re.search(cause, line))
    return next(named, "") or next(filter(_has_cue, reversed(lines)), "")


def first_line(output: str) -> str:
    return next(iter(_lines(output)), "")


def _lines(output: str) -> list[str]:
    lines = (line.strip()[:_LINE_CHARS] for line in re.sub(_COLOURS, "", output).splitlines())
    return [line for line in dict.fromkeys(lines) if line and not re.match(_NOISE, line.lower())]


def _has_cue(line: str) -> bool:
    lowered = line.lower().replace("default", "")
    return any(cue in lowered for cue in _CUES)
