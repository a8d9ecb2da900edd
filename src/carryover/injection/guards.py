"""Whether a tool call breaks one of the user's rules, and what the agent or the user is told."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from carryover.entries import retrieve
from carryover.entries.context import Context, Work
from carryover.injection.lines import GIT_SECONDS, block, stated
from carryover.injection.requests import Answer, Call, Cause, Reason, Request, mark_of
from carryover.injection.subjects import File, Subjects
from carryover.model.records import Entry
from carryover.model.retrieved import Retrieved
from carryover.remote.served import served
from carryover.text.broad_guards import too_broad
from carryover.text.command_patterns import matching_run
from carryover.text.programs import Run, program_of
from carryover.text.quoting import preview
from carryover.text.tiers import is_vouched

if TYPE_CHECKING:
    from carryover.remote.server import Server

_RULES = 3
_CONSIDERED = 50
# A machine is given all the rules, so that it can judge a call while its server is away.
_HANDED_OVER = 1_000
_RULE_CHARS = 1_000
_DENIED = (
    "Carryover stopped this call, because it goes against a rule of the user's. Do it the way that "
    "the rule says. Don't work around the rule: if it can't be kept here, tell the user."
)
_ASKED = "The agent was reminded of this rule of yours, and is trying the same again."


class Rule(NamedTuple):
    entry: Entry
    # As the agent is told it.
    line: str
    # The narrower entries that replace it or disagree with it.
    exceptions: list[Entry]


class Rules(NamedTuple):
    """Those that are enforced in one project."""

    project: str | None
    parents: tuple[str, ...]
    rules: list[Rule]


def answer(context: Context, request: Request) -> Answer:
    call = Call(*request.call)
    if context.server:
        found = latest_rules(context, context.server)
        subjects = Subjects(context.folder, found.parents, call)
    else:
        with context.read() as work:
            subjects = Subjects(context.folder, work.place.parents, call)
            found = _rules(work, _CONSIDERED, lambda entry: bool(_breaches(entry, subjects)))
    return _judged(found.rules, subjects, call)._replace(project=found.project)


def latest_rules(context: Context, server: "Server") -> Rules:
    from carryover.remote.copies import fresh_or_last

    folder = context.folder or Path.home()
    return fresh_or_last(server, folder, "guards", Rules, lambda: _all_rules(context))[0]


@served()
def _all_rules(context: Context) -> Rules:
    with context.read() as work:
        return _rules(work, _HANDED_OVER, lambda entry: True)


def _rules(work: Work, most: int, keep: Callable[[Entry], bool]) -> Rules:
    # A rule must not lapse because git was slow to show that its branch is merged.
    rows = retrieve.listed(
        work,
        work.applying._replace(concern="guarding"),
        "important",
        most,
        keep=lambda entry: work.place.mode != "off" and keep(entry) and is_enforced(work, entry),
        git_seconds=5 * GIT_SECONDS,
    )
    rules = [
        Rule(
            row.entry, stated(row, preview(row.entry.content, _RULE_CHARS)), _exceptions(work, row)
        )
        for row in rows
        if not row.unmerged
    ]
    return Rules(work.project_id, work.place.parents, rules)


def _judged(rules: list[Rule], subjects: Subjects, call: Call) -> Answer:
    broken = [
        (rule, mark_of(breach.path if isinstance(breach, File) else _spelling(breach)))
        for rule in rules
        for breach in _breaches(rule.entry, subjects)
        if not _is_excepted(
            rule, breach if isinstance(breach, File) else subjects.file(call.folder)
        )
    ]
    tried = {(entry, mark) for entry, mark in call.met}
    new = [(rule, mark) for rule, mark in broken if (rule.entry.id, mark) not in tried]
    cause: Cause = "denied" if new else "asked" if call.can_ask else "passed"
    told = list({rule.entry.id: rule for rule, _ in new or broken}.values())[:_RULES]
    if not told:
        return Answer()
    lines = [f"- {rule.line}" for rule in told]
    reasons = [
        Reason(
            rule.entry.id,
            cause,
            mark_of(rule.entry.content),
            met=[mark for other, mark in broken if other is rule],
        )
        for rule in told
    ]
    return Answer(block("guard", _DENIED, lines) if new else "\n".join([_ASKED, *lines]), reasons)


def _breaches(entry: Entry, subjects: Subjects) -> list[Run | File]:
    if not entry.guard:
        return []
    found: list[Run | File] = [f for f in subjects.edited if f.is_among(entry.guard.paths, entry)]
    for pattern in entry.guard.commands if subjects.runs else ():
        # "Use `uv run pytest`" forbids a bare pytest, and not what it asks for.
        asked_for = entry.content if " " not in pattern else ""
        runs = [run for run in subjects.runs if not (run.runner and run.runner in asked_for)]
        if run := matching_run(pattern, runs):
            found.append(run)
    return found


def _spelling(run: Run) -> str:
    return " ".join([program_of(run.words[0]), *run.words[1:]])


def is_enforced(work: Work, entry: Entry) -> bool:
    """What came from elsewhere was not checked when it was saved, and may have brought a pin."""
    if not is_vouched(entry) or not entry.guard or too_broad(entry.guard):
        return False
    if not (entry.import_run or entry.origin.startswith("import")):
        return True
    history = work.tx.versions.history(entry.id)
    return entry.pinned and any(version.action == "pinned" for version in history)


def _exceptions(work: Work, row: Retrieved) -> list[Entry]:
    narrower = (
        work.tx.entries.find(work.applying._replace(ids=row.narrower)) if row.narrower else []
    )
    return [
        other
        for other in narrower
        if (row.entry.id in other.supersedes or other.id in row.conflicts) and is_vouched(other)
    ]


def _is_excepted(rule: Rule, file: File) -> bool:
    """For this file or folder."""
    return any(not other.paths or file.is_among(other.paths, other) for other in rule.exceptions)
