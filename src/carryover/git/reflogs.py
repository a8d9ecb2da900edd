"""What git's reflogs remember of a branch: its own commits, where it began, and its new name."""

import re
from datetime import datetime
from typing import NamedTuple

from carryover.git.git import Git

_LOG = ("log", "--walk-reflogs", "--max-count=5000", "--date=unix", "--format=%H %gd %P%x09%gs")
_LINE = r"(\w++) [^{]*+\{(\d++)\} (\w*+)[^\t]*+\t(.*)"
_MAKING = ("commit", "cherry-pick")
_REWRITING = ("commit (amend)", "rebase", "reset", "pull", "branch: Reset")
_RENAMED = "Branch: renamed refs/heads/"


class _Step(NamedTuple):
    commit: str
    seconds: int
    parent: str | None
    action: str


class BranchLog(NamedTuple):
    """All that was done under one name, which several branches may have had in turn."""

    # Newest first.
    made: tuple[_Step, ...]
    # The commit that it took over from another branch, if that is known.
    start: str | None
    was_rewritten: bool

    def has_made(self, commit: str | None) -> bool:
        return any(step.commit == commit for step in self.made)

    def work_at(self, commit: str | None, at: datetime | None) -> str | None:
        """The branch's own commit for that moment: the one checked out, or else the next made."""
        if self.has_made(commit):
            return commit
        since = int(at.timestamp()) if at else 0
        later = (step for step in reversed(self.made) if step.seconds >= since)
        return next((step.commit for step in later if step.parent == commit), None)


def branch_log(git: Git, branch: str, current: str | None, *, is_local: bool) -> BranchLog:
    """From its own log, and from HEAD's, which outlives a branch but not a worktree."""
    own = _steps(git, f"refs/heads/{branch}") if is_local else []
    steps, made = list(own), [step for step in own if step.action.startswith(_MAKING)]
    for step in _steps(git, "HEAD"):
        if step.action.startswith("checkout: moving from "):
            current = step.action.split(" ")[3]
        elif step.action.startswith(f"merge {branch}: Fast-forward"):
            made.append(step)
        elif current == branch:
            steps.append(step)
            made += [step] if step.action.startswith(_MAKING) else []
    first = own[-1].action if own else ""
    # One made from its own remote copy starts on its own work.
    is_offshoot = first.startswith("branch: Created from ") and not first.endswith(f"/{branch}")
    start = own[-1].commit if is_offshoot else None
    return BranchLog(tuple(made), start, any(s.action.startswith(_REWRITING) for s in steps))


def latest_name(git: Git, branch: str) -> str:
    for step in reversed(_steps(git, "--all", "--fixed-strings", f"--grep-reflog={_RENAMED}")):
        old, _, new = step.action.removeprefix(_RENAMED).partition(" to refs/heads/")
        if old == branch and new:
            branch = new
    return branch


def _steps(git: Git, *which: str) -> list[_Step]:
    lines = (re.fullmatch(_LINE, line) for line in git.lines(*_LOG, *which, "--"))
    return [_Step(line[1], int(line[2]), line[3] or None, line[4]) for line in lines if line]
