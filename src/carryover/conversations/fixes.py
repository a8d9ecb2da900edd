"""Following a failed command: whether it is known to fail still, and what fixed it.

A fix is worth keeping if the error could come again, as one of set-up or of invocation can. An
error in the code, once edited away, is gone.
"""

import re
from typing import NamedTuple

from carryover.conversations.events import Ran
from carryover.text.error_lines import cause_in, first_line
from carryover.text.named_commands import jobs_of
from carryover.text.overrides import goes_round_a_check
from carryover.text.private import GAP
from carryover.text.quoting import preview

_COMMAND_CHARS = 160
_ERROR_CHARS = 240
_NOTE_CHARS = 240
_FAILURES_FOLLOWED = 4
# After more changes than this, nobody can say which was the fix.
_MOST_STEPS = 3
_HINTS = 5

# Commands that only look. Their failure is an answer, and their success changes nothing.
_LOOKS = (
    r"(?:ls|ll|dir|cat|head|tail|less|grep|rg|find|fd|which|type|command|test|\[|diff|cmp|wc|pwd|cd"
    r"|echo|printf|stat|file|tree|ps|pgrep|env|printenv|sleep|true|false|nl|awk|jq|lsof|sed -n|sort"
    r"|git (?:status|diff|log|show|grep|blame|branch|rev-parse|ls-files)|carryover"
    r"|\S+ (?:--version|--help|list|ls|show))(?:\s[^>]*)?$"
)
_PLUMBING = r"^cd \S+ && | 2>&1| 2>/dev/null| \| (?:tail|head|tee|cat|grep)\b[^|&;]{0,200}"
_NEVER_RAN = (
    r"(?i)requires approval|permission to use|<tool_use_error>|\bblocked\b|hook error|\bcd:"
    r"|denied (?:this tool|by the)|doesn't want to|interrupted"
)
# These fail by the state of the moment, and say nothing of the project unless an option mends them.
_PASSING = r"(?:^|&& )(?:git|gh|rm|cp|mv|mkdir|curl|kill|for|while|if)\b|^[#$]|<<| -c [\"']"
_CHECKS = {
    "test": r"test|\bspec\b|jest|\btox\b",
    "lint": r"lint|ruff|clippy|prettier|biome|flake8|\bfmt\b|format",
    "types": r"tsc|mypy|pyright|typecheck",
}
_IN_THE_CODE = (
    r"(?i)\.\w{1,6}[:(]\d|\bTS\d{4}|error\[E\d|assert|\bexpected\b|syntax ?error|\bFAIL(?:ED)? "
    r"|\d (?:failed|errors?|problems?)|\b(?:Type|Name|Value|Key|Index|Attribute|Reference)Error"
    r"|exited with code|command failed|timed out"
)
_REWRITES_CODE = r"--fix|--write|\bfmt\b|format|\bsed -i|^git |^cat |^python3? -|^gh "
_SETTINGS = r"(?:^|/)\.[\w.-]+$|\.(?:env|toml|json|ya?ml|txt|cfg|ini|mod|lock)$|file$"


class Failure(NamedTuple):
    command: str
    error: str
    # What has been changed since, and what the agent last said about it.
    steps: tuple[str, ...] = ()
    note: str = ""
    # Whether nothing has happened since that could have mended it.
    stands: bool = True
    # Of a command that only another option can be seen to mend: its subcommands, with theirs.
    jobs: tuple[str, ...] = ()
    # The options that its output spoke of.
    hints: tuple[str, ...] = ()

    @property
    def heading(self) -> str:
        return f"`{self.command}` failed with: {self.error}"

    @property
    def with_fix(self) -> str:
        return f"{self.heading}\nFix: {'; '.join(self.steps)}. {self.note}".rstrip()


class Fixes:
    def __init__(self, failing: tuple[Failure, ...]) -> None:
        self.failing = list(failing)
        self.fixed: list[Failure] = []
        # The heading of each failure seen. A fix that was stored for one of them didn't hold.
        self.seen: set[str] = set()

    def ran(self, ran: Ran) -> None:
        command = re.sub(_PLUMBING, "", " ".join(ran.command.split()))
        parts = re.split(r" ?(?:&&|\|\|?|;) ?", re.sub(r"\"[^\"]*\"|'[^']*'", "_", command))
        if all(re.match(_LOOKS, part) for part in parts):
            return
        command = preview(command, _COMMAND_CHARS)
        if ran.failed:
            self._failed(command, ran)
            return
        printed = " ".join(ran.output.split()) if self.failing else ""
        for failure in list(self.failing):
            # A pipe can hide the exit code, but not the message.
            if failure.error[:60] in printed:
                continue
            if failure.jobs:
                self._ran_after(failure, jobs_of(ran.command))
            elif _retries(command, failure.command):
                self._passed(failure, command)
            elif not _is_another_check(command, failure.command):
                self._changed(failure, f"ran `{command}`", re.search(_REWRITES_CODE, command))

    def edited(self, path: str) -> None:
        for failure in list(self.failing):
            self._changed(failure, f"edited {path}", not re.search(_SETTINGS, path))

    def explained(self, answer: str) -> None:
        note = preview(answer, _NOTE_CHARS)
        self.failing = [f if f.steps and f.note else f._replace(note=note) for f in self.failing]
        self.fixed = [
            fix if fix.note or fix.jobs else fix._replace(note=note) for fix in self.fixed
        ]

    def _changed(self, failure: Failure, step: str, changes_code: object) -> None:
        self.failing.remove(failure)
        steps = tuple(dict.fromkeys([*failure.steps, step]))
        if len(steps) <= _MOST_STEPS and not changes_code:
            self.failing.append(failure._replace(steps=steps, stands=False))

    def _ran_after(self, failure: Failure, jobs: list[str]) -> None:
        again = [(old, new) for old in failure.jobs for new in jobs if _job(old) == _job(new)]
        if not again:
            self._changed(failure, f"ran {len(failure.steps) + 1} others", changes_code=False)
            return
        self.failing.remove(failure)
        changed = [(old, new) for old, new in again if _is_mended(failure, old, new)]
        if len(changed) == 1 and changed[0][0] not in jobs:
            [(old, new)] = changed
            self._keep(Failure(old, failure.error, (f"ran it as `{new}`",), jobs=(old,)))

    def _failed(self, command: str, ran: Ran) -> None:
        # What was tried before it failed again was not the fix.
        self.failing = [other for other in self.failing if not _is_alike(command, other.command)]
        failure = None if re.search(_NEVER_RAN, ran.output[:300]) else _failure(command, ran)
        if failure:
            self.seen.add(failure.heading)
            self.fixed = [fix for fix in self.fixed if fix.heading != failure.heading]
            others = (f for f in self.failing if not f.jobs or f.jobs != failure.jobs)
            self.failing = [*others, failure][-_FAILURES_FOLLOWED:]

    def _passed(self, failure: Failure, command: str) -> None:
        self.failing.remove(failure)
        if command != failure.command:
            failure = failure._replace(steps=(*failure.steps, f"ran it as `{command}`"))
        # Passing with nothing changed is luck, and an edit alone is in the repository for good.
        was_run = any(step.startswith("ran") or ".env" in step for step in failure.steps)
        is_whole = "…" not in f"{failure.command}{failure.steps}" and GAP not in failure.error
        is_of_code = re.search(_IN_THE_CODE, failure.error) or re.search(_REWRITES_CODE, command)
        if was_run and is_whole and not is_of_code:
            self._keep(failure)

    def _keep(self, fix: Failure) -> None:
        if not goes_round_a_check(fix.with_fix):
            self.fixed.append(fix)


def could_mend(fix: str, command: str) -> bool:
    """An option mends only its own subcommand, and not once that has failed with it too."""
    # An earlier release kept these.
    if goes_round_a_check(fix):
        return False
    kept = re.fullmatch(r"`(.+?)` failed with: .*\nFix: ran it as `(.+)`\.", fix)
    if not (kept and re.search(_PASSING, kept[1])):
        return True
    added = set(kept[2].split()) - set(kept[1].split())
    same = (job for job in jobs_of(command) if _job(job) == _job(kept[1]))
    return any(added.isdisjoint(job.split()) for job in same)


def _failure(command: str, ran: Ran) -> Failure | None:
    error = preview(cause_in(ran.output), _ERROR_CHARS)
    if not re.search(_PASSING, command):
        return Failure(command, error) if error else None
    # The next time it will be about another pull request.
    error = re.sub(r"#\d+", "#N", error or preview(first_line(ran.output), _ERROR_CHARS))
    jobs = tuple(jobs_of(ran.command))
    if not (error and jobs) or GAP in error or re.search(_IN_THE_CODE, error):
        return None
    hints = tuple(re.findall(r"(?<![\w-])(?:-[A-Za-z]|--[a-z-]{2,30})\b", ran.output)[:_HINTS])
    return Failure(jobs[0], error, stands=False, jobs=jobs, hints=hints)


def _job(spelling: str) -> str:
    return spelling.partition(" -")[0]


def _is_mended(failure: Failure, old: str, new: str) -> bool:
    """By one more option, or by leaving out one that the error names."""
    before, after = set(old.split()), set(new.split())
    if not (before < after and len(after - before) == 1):
        return any(option in failure.error.split() for option in before - after)
    [added] = after - before
    # Otherwise it may as well be another piece of work.
    is_retry = len(failure.jobs) == 1 and not failure.steps and added.startswith("--")
    return _are_options([added]) and (added in failure.hints or is_retry)


def _checks(command: str) -> set[str]:
    return {name for name, pattern in _CHECKS.items() if re.search(pattern, command)}


def _is_another_check(command: str, failed: str) -> bool:
    """That the linter passes says nothing of the tests, and mends none."""
    one, other = _checks(command), _checks(failed)
    changes = re.search(rf"{_REWRITES_CODE}|\b(?:install|add|sync)\b", command)
    return bool(one and other and one.isdisjoint(other) and not changes)


def _is_alike(command: str, failed: str) -> bool:
    return (
        command == failed or _retries(command, failed) or bool(_checks(command) & _checks(failed))
    )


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
    return not words or (words[0].startswith("-") and narrowing.isdisjoint(words))
