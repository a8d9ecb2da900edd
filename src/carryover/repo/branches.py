"""Whether the work of another branch has reached the current checkout.

An entry records the branch and commit that it was learned on. That commit alone proves little: a
new branch starts on a commit of the trunk, and a squash or a rebase leaves none of its commits
behind. So the branch must have work of its own, and that work must be here, as commits or as
changes. Whatever can't be shown counts as not merged.
"""

from carryover.repo.checkout import Checkout
from carryover.repo.git import Git, GitUnavailable, commit_or_none
from carryover.repo.memo import Memo

TRUNKS = ("main", "master", "trunk", "develop")

_RECENT_COMMITS = "--max-count=500"
_REFLOG_LINES = "--max-count=5000"
_PATHS_COMPARED = 100
_PATCH = ("--unified=0", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color")

# A verdict depends only on the commits in its key, so a long-lived server keeps it.
_verdicts = Memo[bool](4096)


class Branches:
    """Answers for one checkout at one moment."""

    def __init__(self, git: Git, checkout: Checkout) -> None:
        self._git, self._checkout = git, checkout
        self._branch, self._head = checkout.branch, checkout.commit
        self._refs: dict[str, str | None] = {}

    def is_merged(self, branch: str | None, commit: str | None) -> bool:
        """Whether what was learned on `branch`, at `commit`, applies here."""
        if branch is None or branch == self._branch:
            return True
        commit = commit_or_none(commit)
        if branch in TRUNKS and commit in (None, self._head):
            return True
        if self._head is None:
            return False
        try:
            tips = () if branch in TRUNKS else self._tips(branch)
            key = (self._git.root, self._head, branch, commit, tips)
            verdict = _verdicts.get(key)
            if verdict is None:
                verdict = _verdicts.put(key, self._judge(branch, commit, tips))
        except GitUnavailable:
            return False
        return verdict

    def on_side_branch(self) -> bool:
        """Whether this is a branch other than the trunk, in a repository that has a trunk."""
        if self._branch is None or self._branch in TRUNKS:
            return False
        try:
            default = self._git.lines("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
            if default:
                return default != [f"refs/remotes/origin/{self._branch}"]
            return any(map(self._tips, TRUNKS))
        except GitUnavailable:
            return True

    def _judge(self, branch: str, commit: str | None, tips: tuple[str, ...]) -> bool:
        if branch in TRUNKS:
            return commit is not None and self._has_trunk_work(branch, commit)
        made = self._commits_made_on(branch)
        # Without a branch, the last commit made on it or a merge that names it gives its tip.
        ends = tips or made[:1] or self._merged_tips(branch, commit)
        return any(
            (work in made or not self._is_on_trunk(work)) and self._is_here(work)
            for work in dict.fromkeys(filter(None, (commit, *ends)))
        )

    def _has_trunk_work(self, branch: str, commit: str) -> bool:
        """An amend or a `pull --rebase` takes a commit off the trunk. Where it stood remains."""
        if self._is_ancestor(commit, "HEAD"):
            return True
        tips = self._tips(branch)
        base = self._git.lines("merge-base", commit, *tips) if tips else []
        return bool(base) and self._is_ancestor(base[0], "HEAD")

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

    def _commits_made_on(self, branch: str) -> tuple[str, ...]:
        """Newest first, from the branch's reflog, or from HEAD's, which outlives the branch."""
        exists = self._commit_at(f"refs/heads/{branch}") is not None
        log = f"refs/heads/{branch}" if exists else "HEAD"
        made, current = [], branch if exists else self._branch
        for line in self._git.lines("log", "-g", _REFLOG_LINES, "--format=%H %gs", log, "--"):
            commit, _, action = line.partition(" ")
            if action.startswith("checkout: moving from "):
                current = action.split(" ")[3]
            elif current == branch and action.startswith(("commit", "cherry-pick")):
                made.append(commit)
        return tuple(made)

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

    def _is_here(self, work: str) -> bool:
        base = "".join(self._git.lines("merge-base", work, "HEAD"))
        if not base or base == work:
            return bool(base)
        paths = self._git.paths("diff-tree", "-r", "--name-only", base, work)
        if not paths:
            return False
        if len(paths) <= _PATHS_COMPARED and self._git.succeeds(
            "diff-tree", "-r", "--quiet", work, "HEAD", "--", *paths
        ):
            return True
        return self._was_replayed(base, work, paths[:_PATHS_COMPARED])

    def _was_replayed(self, base: str, work: str, paths: list[str]) -> bool:
        """Whether the changes were committed here too: in one squash, or one by one."""
        log = ("log", "--patch", "--no-merges", "--format=commit %H", _RECENT_COMMITS, *_PATCH)
        here = self._patch_ids(*log, f"{base}..HEAD", "--", *paths)
        if not here:
            return False
        if self._patch_ids("diff", *_PATCH, base, work, "--", *paths) & here:
            return True
        one_by_one = self._patch_ids(*log, f"{base}..{work}", "--", *paths)
        return bool(one_by_one) and one_by_one <= here

    def _patch_ids(self, *command: str) -> set[str]:
        patches = self._git.output(*command)
        lines = self._git.lines("patch-id", "--stable", stdin=patches) if patches else []
        return {line.split()[0] for line in lines}
