"""Whether the work of another branch has reached the current checkout.

An entry records the branch and commit that it was learned on. That commit alone proves little: a
new branch starts on a commit of the trunk, and a squash or a rebase leaves none of its commits
behind. So the branch must have work of its own, and that work must be here, as commits or as
changes. Whatever can't be shown counts as not merged.
"""

from collections.abc import Callable, Hashable
from datetime import datetime
from typing import Literal, TypeVar, cast

from carryover.git import reflogs
from carryover.git.checkout import RELEASED_FROM, TRUNKS, Checkout
from carryover.git.git import Git, GitUnavailable, commit_or_none
from carryover.git.memo import Memo

_RECENT_COMMITS = "--max-count=500"
_PATHS_COMPARED = 100
_PATCH = ("--unified=0", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color")

# In part: the commit has been merged, and the branch has gone on since.
_Verdict = Literal["yes", "no", "in part"]
_Answer = TypeVar("_Answer")
# Kept by a long-lived server, each in a tuple so that no answer is taken for none.
_answers = Memo[tuple[object]](4096)


class Branches:
    """Answers for one checkout at one moment."""

    def __init__(self, git: Git, checkout: Checkout) -> None:
        self._git, self._checkout = git, checkout
        self._branch, self._head = checkout.branch, checkout.commit
        self._refs: dict[str, str | None] = {}

    def is_merged(self, branch: str | None, commit: str | None, at: datetime | None) -> bool:
        """Whether what was learned on `branch`, at that commit and time, applies here."""
        if branch is None or branch == self._branch:
            return True
        commit = commit_or_none(commit)
        if branch in TRUNKS and commit in (None, self._head):
            return True
        if self._head is None:
            return False
        try:
            if branch in TRUNKS:
                return self._recall(self._has_trunk_work, branch, commit)
            return self._has_side_work(branch, commit, at)
        except GitUnavailable:
            return False

    def on_side_branch(self) -> bool:
        """Whether this is a branch other than the trunk, in a repository that has a trunk."""
        if self._branch is None or self._branch in RELEASED_FROM:
            return False
        try:
            if self._branch in TRUNKS:
                return any(map(self._tips, RELEASED_FROM))
            default = self._git.lines("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
            if default:
                return default != [f"refs/remotes/origin/{self._branch}"]
            return any(map(self._tips, TRUNKS))
        except GitUnavailable:
            return True

    def _recall(self, ask: Callable[..., _Answer], *question: Hashable) -> _Answer:
        """Ask git once for each state of HEAD. A question about a branch names its tip too."""
        key = (self._git.root, self._branch, self._head, ask.__name__, question)
        known = _answers.get(key) or _answers.put(key, (ask(*question),))
        return cast("_Answer", known[0])

    def _has_side_work(self, branch: str, commit: str | None, at: datetime | None) -> bool:
        if not self._tips(branch):
            branch = self._recall(self._latest_name, branch)
        if branch == self._branch:
            return True
        if branch in TRUNKS:
            return self._recall(self._has_trunk_work, branch, commit)
        tips = self._tips(branch)
        work = self._recall(self._log, branch, tips).work_at(commit, at)
        verdict = self._recall(self._judge, branch, tips, commit, work)
        if verdict == "in part":
            return not (at and self._recall(self._was_on_trunk, commit, int(at.timestamp())))
        return verdict == "yes"

    def _latest_name(self, branch: str) -> str:
        return reflogs.latest_name(self._git, branch)

    def _log(self, branch: str, tips: tuple[str, ...]) -> reflogs.BranchLog:
        is_local = bool(tips and self._commit_at(f"refs/heads/{branch}"))
        return reflogs.branch_log(self._git, branch, self._branch, is_local=is_local)

    def _judge(
        self, branch: str, tips: tuple[str, ...], commit: str | None, work: str | None
    ) -> _Verdict:
        """`work` is the commit of the branch's own that is known to go with `commit`."""
        log = self._recall(self._log, branch, tips)

        def has_landed(one: str) -> bool:
            is_own = log.has_made(one) or (one != log.start and not self._is_on_trunk(one))
            return is_own and self._recall(self._is_here, one)

        # Without a branch, the last commit made on it or a merge that names it gives its tip.
        ends = tips or [step.commit for step in log.made[:1]] or self._merged_tips(branch, commit)
        for end in filter(has_landed, ends):
            # Otherwise it is a later branch of the same name.
            if not work or log.was_rewritten or self._is_ancestor(work, end):
                return "yes"
        # A commit that the branch only started from, such as another branch's, proves nothing.
        work = work if log.made else commit
        if not work or work in ends or not has_landed(work):
            return "no"
        return "in part" if ends and work == commit else "yes"

    def _was_on_trunk(self, commit: str, seconds: int) -> bool:
        """If so, what was learned then was about the work that followed that commit."""
        then = f"@{{{seconds - 1} +0000}}"
        trunks = (name for name in TRUNKS if self._commit_at(f"refs/heads/{name}"))
        return any(self._is_here(commit, name + then) for name in trunks)

    def _has_trunk_work(self, branch: str, commit: str | None) -> bool:
        """An amend or a `pull --rebase` takes a commit off the trunk. Where it stood remains."""
        if commit is None or self._is_ancestor(commit, "HEAD"):
            return True
        tips = self._tips(branch)
        base = self._git.lines("merge-base", commit, *tips) if tips else []
        if base and self._is_ancestor(base[0], "HEAD"):
            return True
        return branch not in RELEASED_FROM and any(map(self._is_here, (*tips, commit)))

    def _commit_at(self, ref: str) -> str | None:
        """Read from git's files where possible: starting git would cost a recall several ms."""
        if ref not in self._refs:
            held = self._checkout.pointee(ref) if self._checkout.has_plain_refs else None
            if held is None or held.startswith("ref:"):
                held = "".join(self._git.lines("show-ref", "--verify", "--hash", ref))
            self._refs[ref] = commit_or_none(held)
        return self._refs[ref]

    def _tips(self, branch: str) -> tuple[str, ...]:
        """Where the branch ends. A remote copy counts only without a local one, as it may lag."""
        tip = self._commit_at(f"refs/heads/{branch}") or self._commit_at(
            f"refs/remotes/origin/{branch}"
        )
        return (tip,) if tip else ()

    def _merged_tips(self, branch: str, commit: str | None) -> tuple[str, ...]:
        span = f"{commit}..HEAD" if commit else "HEAD"
        merges = self._git.lines(
            "log", "--merges", _RECENT_COMMITS, "--format=%P%x09%s", span, "--"
        )
        return tuple(
            parents.split()[-1]
            for parents, _, subject in (merge.partition("\t") for merge in merges)
            if subject.startswith(f"Merge branch '{branch}'") or subject.endswith(f"/{branch}")
        )

    def _is_on_trunk(self, commit: str) -> bool:
        trunks = [tip for name in (*TRUNKS, "HEAD") for tip in self._tips(name)]
        line = self._git.lines("rev-list", "--first-parent", *trunks, "--not", f"{commit}^@", "--")
        return commit in line

    def _is_ancestor(self, commit: str, of: str) -> bool:
        return self._git.succeeds("merge-base", "--is-ancestor", commit, of)

    def _is_here(self, work: str, here: str = "HEAD") -> bool:
        base = "".join(self._git.lines("merge-base", work, here))
        if not base or base == work:
            return bool(base)
        paths = self._git.paths("diff-tree", "-r", "--name-only", base, work)
        if not paths:
            return False
        if len(paths) <= _PATHS_COMPARED and self._git.succeeds(
            "diff-tree", "-r", "--quiet", work, here, "--", *paths
        ):
            return True
        return self._was_replayed(base, work, here, paths[:_PATHS_COMPARED])

    def _was_replayed(self, base: str, work: str, here: str, paths: list[str]) -> bool:
        """Whether the changes were committed here too: in one squash, or one by one."""
        log = ("log", "--patch", "--no-merges", "--format=commit %H", _RECENT_COMMITS, *_PATCH)
        landed = self._patch_ids(*log, f"{base}..{here}", "--", *paths)
        if not landed:
            return False
        if self._patch_ids("diff", *_PATCH, base, work, "--", *paths) & landed:
            return True
        one_by_one = self._patch_ids(*log, f"{base}..{work}", "--", *paths)
        return bool(one_by_one) and one_by_one <= landed

    def _patch_ids(self, *command: str) -> set[str]:
        patches = self._git.output(*command)
        lines = self._git.lines("patch-id", "--stable", stdin=patches) if patches else []
        return {line.split()[0] for line in lines}
