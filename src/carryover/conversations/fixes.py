"""Following a failed command until it passes, to learn what fixed it."""

import re
from typing import NamedTuple

from carryover.conversations.cleaning import cleaned
from carryover.conversations.events import Ran
from carryover.text.quoting import preview

_COMMAND_CHARS = 160
_ERROR_CHARS = 240
_NOTE_CHARS = 240
_FAILURES_FOLLOWED = 4
# After more changes than this, nobody can say which was the fix.
_MOST_STEPS = 6

# Commands that only look. Their failure is an answer, and their success changes nothing.
_LOOKS = re.compile(
    r"(?:ls|ll|dir|cat|head|tail|less|grep|rg|find|fd|which|type|command|test|\[|diff|cmp|wc|pwd|cd"
    r"|echo|printf|stat|file|tree|ps|env|printenv|sleep|true|false|nl|awk|jq|lsof|sed -n|sort"
    r"|git (?:status|diff|log|show|grep|blame|branch|rev-parse|ls-files)|carryover"
    r"|\S+ (?:--version|--help|list|ls|show))(?:\s|$)"
)
_PLUMBING = re.compile(r"^cd \S+ && | 2>&1| \| (?:tail|head|tee|cat|grep)\b[^|&;]{0,200}$")
_COLOURS = re.compile(r"\x1b\[[0-9;?]{0,20}[A-Za-z]")
_NOT_THE_ERROR = re.compile(r"(?i)(?:error: )?exit code \d|traceback \(|at |file \"|raise |\W*$")
# The best line first: a named exception, a line labelled as an error, and any sign of trouble.
_ERROR_SIGNS = (
    re.compile(r"\w(?:Error|Exception)\b(?: \[\w{1,40}\])?: \S"),
    re.compile(r"(?i)\b(?:error|fatal|panic|err!)[ \[\]\w]{0,12}: ?\S|\bERR_|\bE[A-Z]{5,12}\b"),
    re.compile(r"(?i)not found|no such|cannot|can't|could not|unable|denied|refused|missing"),
    re.compile(r"(?i)error|fail|invalid|unknown"),
)
_NEVER_RAN = re.compile(r"(?i)requires approval|permission to use|<tool_use_error>|was blocked")


class Failure(NamedTuple):
    command: str
    error: str
    # What has been changed since, and what the agent last said about it.
    steps: tuple[str, ...] = ()
    note: str = ""

    @property
    def heading(self) -> str:
        return f"`{self.command}` failed with: {self.error}"

    @property
    def with_fix(self) -> str:
        return f"{self.heading}\nFix: {'; '.join(self.steps)}. {self.note}".rstrip()


class Fixes:
    def __init__(self, failing: list[Failure]) -> None:
        self.failing = failing
        self.fixed: list[Failure] = []
        # The heading of each failure seen. A fix that was stored for one of them didn't hold.
        self.seen: set[str] = set()

    def ran(self, ran: Ran) -> None:
        command = _essence(ran.command)
        if not command or (_LOOKS.match(command) and not re.search(r"&&|[>;]", command)):
            return
        if ran.failed:
            self._failed(command, ran.output)
            return
        for failure in list(self.failing):
            # A pipe can hide the exit code, but not the message.
            if _retries(command, failure.command) and failure.error[:60] not in _flat(ran.output):
                self._passed(failure, command)
        self.changed(f"ran `{command}`")

    def changed(self, step: str) -> None:
        self.failing = [
            failure._replace(steps=steps)
            for failure in self.failing
            if len(steps := tuple(dict.fromkeys([*failure.steps, step]))) <= _MOST_STEPS
        ]

    def explained(self, answer: str) -> None:
        note = preview(answer, _NOTE_CHARS)
        self.failing = [f if f.steps and f.note else f._replace(note=note) for f in self.failing]
        self.fixed = [fix if fix.note else fix._replace(note=note) for fix in self.fixed]

    def _failed(self, command: str, output: str) -> None:
        error = _error_line(output)
        if not error or _NEVER_RAN.search(error):
            return
        failure = Failure(command, error)
        self.seen.add(failure.heading)
        self.fixed = [fix for fix in self.fixed if fix.heading != failure.heading]
        # What was tried before it failed again was not the fix.
        others = [other for other in self.failing if other.command != command]
        self.failing = [*others, failure][-_FAILURES_FOLLOWED:]

    def _passed(self, failure: Failure, command: str) -> None:
        self.failing.remove(failure)
        if command != failure.command:
            failure = failure._replace(steps=(*failure.steps, f"ran it as `{command}`"))
        # Passing with nothing changed is luck.
        if failure.steps:
            self.fixed.append(failure)


def _essence(command: str) -> str:
    return preview(_PLUMBING.sub("", " ".join(cleaned(command).split())), _COMMAND_CHARS)


def _retries(command: str, failed: str) -> bool:
    """The same command, perhaps with a prefix, more options or another program."""
    words, before = command.split(), failed.split()
    if len(before) > 1 and words[1:] == before[1:]:
        return len(before) > 2 or words[0][:3] == before[0][:3] or "pm" in words[0]
    start = f" {command} ".find(f" {failed} ")
    added = command[start + len(failed) :].split()
    return start >= 0 and _is_runner(command[:start]) and _are_options(added)


def _is_runner(prefix: str) -> bool:
    """As opposed to a command that only names it, such as its installer."""
    last_step = re.split(r"&&|;", prefix)[-1].split()
    return not {"install", "add", "i", "get", "uninstall", "remove"}.intersection(last_step)


def _are_options(words: list[str]) -> bool:
    """Anything else, such as the name of one test, makes it a different job."""
    narrowing = {"-k", "-t", "--help", "--version", "--dry-run", "--collect-only", "--"}
    return not words or (words[0].startswith(("-", "&&")) and narrowing.isdisjoint(words))


def _error_line(output: str) -> str:
    lines = (line.strip()[:1_000] for line in cleaned(_COLOURS.sub("", output)).splitlines())
    candidates = [line for line in lines if not _NOT_THE_ERROR.match(line)]
    signed = (line for sign in _ERROR_SIGNS for line in candidates if sign.search(line))
    return preview(next(signed, "".join(candidates[-1:])), _ERROR_CHARS)


def _flat(output: str) -> str:
    return " ".join(_COLOURS.sub("", output).split())
