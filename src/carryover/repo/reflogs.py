"""What git's reflogs remember of a branch: its own commits, where it began, and its new name."""

from typing import NamedTuple

from carryover.repo.git import Git

_LOG = ("log", "--walk-reflogs", "--max-count=5000", "--format=%H %gs")
_MAKING = ("commit", "cherry-pick")
_RENAMED = "Branch: renamed refs/heads/"


class BranchLog(NamedTuple):
    # Newest first.
    made: tuple[str, ...]
    # The commit that it took over from another branch, if that is known.
    start: str | None = None


def of_branch(git: Git, branch: str) -> BranchLog:
    made, start = [], None
    for commit, action in _actions(git, f"refs/heads/{branch}"):
        if action.startswith(_MAKING):
            made.append(commit)
        elif action.startswith("branch: Created from ") and not action.endswith(f"/{branch}"):
            start = commit
    return BranchLog(tuple(made), start)


def of_deleted(git: Git, branch: str, current: str | None) -> BranchLog:
    """From HEAD's log, which outlives the branch, though not the worktree that it was in."""
    made = []
    for commit, action in _actions(git, "HEAD"):
        if action.startswith("checkout: moving from "):
            current = action.split(" ")[3]
        elif action.startswith(f"merge {branch}: Fast-forward") or (
            current == branch and action.startswith(_MAKING)
        ):
            made.append(commit)
    return BranchLog(tuple(made))


def latest_name(git: Git, branch: str) -> str:
    renames = _actions(git, "--all", "--fixed-strings", f"--grep-reflog={_RENAMED}")
    for _, action in reversed(renames):
        old, _, new = action.removeprefix(_RENAMED).partition(" to refs/heads/")
        if old == branch and new:
            branch = new
    return branch


def _actions(git: Git, *which: str) -> list[tuple[str, str]]:
    lines = (line.partition(" ") for line in git.lines(*_LOG, *which, "--"))
    return [(commit, action) for commit, _, action in lines]
