"""The files that git knows to have been renamed."""

from carryover.git.git import Git, commit_or_none

_COMMITS = 1_000
_RENAMES = ("-z", "-M", "--diff-filter=R", "--name-status")


def committed_renames(git: Git, head: str, since: str | None) -> list[tuple[str, str]]:
    """The old name and the new, in the latest commits that `since` doesn't have."""
    known = [f"^{since}"] if commit_or_none(since) else []
    listing = ("rev-list", "--ignore-missing", "--no-merges", f"--max-count={_COMMITS}")
    commits = git.output(*listing, head, *known, "--") or b""
    return _pairs(
        git.output("diff-tree", "--stdin", "-r", "--no-commit-id", *_RENAMES, stdin=commits)
    )


def staged_renames(git: Git) -> list[tuple[str, str]]:
    return _pairs(git.output("diff-index", "--cached", *_RENAMES, "HEAD", "--"))


def _pairs(listed: bytes | None) -> list[tuple[str, str]]:
    fields = (listed or b"").decode(errors="replace").split("\0")
    return list(zip(fields[1::3], fields[2::3], strict=False))
