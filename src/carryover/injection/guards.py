"""Whether a tool call breaks one of the user's rules, and what the agent or the user is told."""

from carryover.entries import retrieve
from carryover.entries.context import Work
from carryover.injection.lines import GIT_SECONDS, block, stated
from carryover.injection.requests import Answer, Call, Cause, Reason, Request, mark_of
from carryover.injection.subjects import File, Subjects
from carryover.model.records import Entry
from carryover.model.retrieved import Retrieved
from carryover.text.broad_guards import too_broad
from carryover.text.command_patterns import matching_run
from carryover.text.programs import Run, program_of
from carryover.text.quoting import preview
from carryover.text.tiers import is_vouched

_RULES = 3
_CONSIDERED = 50
_RULE_CHARS = 1_000
_DENIED = (
    "Carryover stopped this call, because it goes against a rule of the user's. Do it the way that "
    "the rule says. Don't work around the rule: if it can't be kept here, tell the user."
)
_ASKED = "The agent was reminded of this rule of yours, and is trying the same again."


def answer(work: Work, request: Request) -> Answer:
    call = Call(*request.call)
    subjects = Subjects(work, call)
    # A rule must not lapse because git was slow to show that its branch is merged.
    rows = retrieve.listed(
        work,
        work.applying._replace(concern="guarding"),
        "important",
        _CONSIDERED,
        keep=lambda entry: bool(_breaches(entry, subjects)) and is_enforced(work, entry),
        git_seconds=5 * GIT_SECONDS,
    )
    broken = [
        (row, mark_of(breach.path if isinstance(breach, File) else _spelling(breach)))
        for row in rows
        if not row.unmerged
        for breach in _breaches(row.entry, subjects)
        if not _is_overridden(work, row, breach if isinstance(breach, File) else call.folder)
    ]
    tried = {(entry, mark) for entry, mark in call.met}
    new = [(row, mark) for row, mark in broken if (row.entry.id, mark) not in tried]
    cause: Cause = "denied" if new else "asked" if call.can_ask else "passed"
    rules = list({row.entry.id: row for row, _ in new or broken}.values())[:_RULES]
    if not rules:
        return Answer()
    lines = [f"- {stated(row, preview(row.entry.content, _RULE_CHARS))}" for row in rules]
    reasons = [
        Reason(
            row.entry.id,
            cause,
            mark_of(row.entry.content),
            met=[mark for other, mark in broken if other is row],
        )
        for row in rules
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


def _is_overridden(work: Work, row: Retrieved, where: File | str) -> bool:
    """By a narrower entry that replaces it or disagrees with it, for this file or folder."""
    if not row.narrower:
        return False
    file = where if isinstance(where, File) else File(work, where)
    return any(
        (row.entry.id in other.supersedes or other.id in row.conflicts)
        and is_vouched(other)
        and (not other.paths or file.is_among(other.paths, other))
        for other in work.tx.entries.find(work.applying._replace(ids=row.narrower))
    )
