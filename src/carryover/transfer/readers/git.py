"""A repository's history: the commits that give a reason, and the reverts with what they undid."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from carryover.git.git import Git, GitUnavailable, commit_or_none
from carryover.model.errors import InvalidInput
from carryover.model.records import Entry
from carryover.text.quoting import preview
from carryover.transfer.items import AnyItem, Bookmark, Item
from carryover.transfer.source import Format, Source

_COMMITS_AT_ONCE = 1_000
_GIT_SECONDS = 3_600
# With its label, a record is then short enough to be shown whole.
_REASON_CHARS, _UNDONE_CHARS, _SUBJECT_CHARS = 1_000, 200, 200
_SHORTEST_REASON = 24
_MOST_PATHS = 20
_SHOW = (
    "log", "--no-walk=unsorted", "--stdin", "-z", "--name-only", "--no-renames", "--no-notes",
    "--no-show-signature", "--no-color", "--relative", "--encoding=UTF-8",
    "--format=%x00%x1e%H%x00%at%x00%aN%x00%aE%x00%B",
)  # fmt: skip

_BOT = re.compile(r"(?i)\[bot\]|\bbot\b|dependabot|renovate|greenkeeper|github.actions|weblate")
_TRIVIAL = re.compile(
    r"(?i)(?:\w+(?:\(.*?\))?: *)?(?:(?:fix(?:e[sd])?|correct) (?:an? |some |the )?(?:\w+ )?typos?\b"
    r"|typos?\b|bump |wip\b|fixup!|squash!|merge (?:branch|pull request|remote))"
)
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{7,64})\b[.,]?")
_REVERT = re.compile(r"(?i)revert(?:s|ed)?\b")
_TRAILER = re.compile(
    r"(?i)(?:[\w-]+-(?:by|id|on|to|url|session)|cc|refs?|fixes|closes|resolves|link|bug): .*"
    r"|(?:fixes|closes|resolves|refs?|see) [\w/-]*#\d+\.?|\(cherry picked from .*|-{3,}"
    r"|\W*generated with .*|https?://\S+"
)
_BULLET = re.compile(r"[-*] ")
_GIVES_A_REASON = re.compile(
    r"(?i)\b(?:because|since|so(?: that)?|otherwise|due to|instead of|rather than|"
    r"to (?:avoid|prevent|keep|stop)|caus(?:es|ed|ing)|breaks|broke|workaround)\b"
)


class _Commit(NamedTuple):
    hash: str
    at: datetime
    author: str
    email: str
    subject: str
    body: str
    paths: list[str]


def read(source: Source) -> Iterator[AnyItem]:
    git = Git(source.path, _GIT_SECONDS)
    try:
        head = "".join(git.lines("rev-parse", "--verify", "--quiet", "HEAD"))
        if not head:
            raise InvalidInput(f"{source.path} is no git repository, or has no commits.")
        git = Git(source.path / "".join(git.lines("rev-parse", "--show-cdup")), _GIT_SECONDS)
        # After a rebase the last import's commit may be gone.
        since = [f"^{source.bookmark}"] if commit_or_none(source.bookmark) else []
        hashes = git.lines(
            "rev-list", "--ignore-missing", "--no-merges", "--reverse", head, *since, "--"
        )
        for start in range(0, len(hashes), _COMMITS_AT_ONCE):
            commits = _commits(git, hashes[start : start + _COMMITS_AT_ONCE])
            worth_keeping = list(filter(_says_why, commits))
            named = [other for commit in worth_keeping for other in _REVERTS.findall(commit.body)]
            undone = list(_commits(git, named))
            yield from (_item(commit, undone) for commit in worth_keeping)
    except GitUnavailable as error:
        raise InvalidInput(
            f"Can't run git in {source.path}. Is it a folder, and git installed?"
        ) from error
    yield Bookmark(head)


# A repository has notes too, so its history is read only when it is asked for.
FORMAT = Format(read, lambda source: False, takes_folders=True, is_project=True)


def _commits(git: Git, hashes: list[str]) -> Iterator[_Commit]:
    """Those that the repository has. A revert may name one that was never pushed."""
    asked = "".join(f"{each}\n" for each in hashes).encode()
    objects = git.lines("cat-file", "--batch-check", stdin=asked) if hashes else []
    present = [line.split()[0] for line in objects if " commit " in line]
    shown = git.output(*_SHOW, stdin="\n".join(present).encode()) if present else b""
    if shown is None:
        raise InvalidInput(f"Git can't read all of the history in {git.root}. Run `git fetch`.")
    for record in shown.decode(errors="replace").split("\0\x1e")[1:]:
        commit, seconds, author, email, message, *paths = record.split("\0")
        subject, _, body = message.strip().replace("\r\n", "\n").partition("\n")
        at = datetime.fromtimestamp(min(int(seconds or 0), 2**33), UTC)
        paths = [path.strip("\n") for path in paths if path.strip()]
        yield _Commit(commit, at, author, email, subject, body, paths)


def _is_revert(commit: _Commit) -> bool:
    return bool(_REVERT.match(commit.subject) or _REVERTS.search(commit.body))


def _reason(commit: _Commit) -> str:
    lines = map(str.strip, _REVERTS.sub("", commit.body).splitlines())
    return "\n".join(line for line in lines if line and not _TRAILER.fullmatch(line))


def _says_why(commit: _Commit) -> bool:
    """A body in prose is a reason in any language. A list of what was changed is none."""
    if _BOT.search(f"{commit.author} {commit.email}"):
        return False
    if _is_revert(commit):
        return True
    reason = _reason(commit)
    is_prose = len(reason.encode()) >= _SHORTEST_REASON and not _BULLET.match(reason)
    is_explained = is_prose or _GIVES_A_REASON.search(f"{commit.subject} {reason}")
    return bool(is_explained) and not _TRIVIAL.match(commit.subject)


def _item(commit: _Commit, undone: list[_Commit]) -> Item:
    lines = [f"Commit {commit.hash[:10]}: {preview(commit.subject, _SUBJECT_CHARS)}"]
    is_revert = _is_revert(commit)
    # A revert is given unasked, as a note on its files, so it is kept shorter.
    lines.append(preview(_reason(commit), _UNDONE_CHARS if is_revert else _REASON_CHARS))
    named = tuple(_REVERTS.findall(commit.body))
    for other in [each for each in undone if each.hash.startswith(named)][:1]:
        said = "" if other.subject in commit.subject else other.subject
        said = preview(f"{said}\n{_reason(other)}", _UNDONE_CHARS)
        lines.append(
            f"It undid commit {other.hash[:10]} of {other.at.date()}{said and f': {said}'}"
        )
    entry = Entry(
        "",
        "\n".join(filter(None, lines)),
        role="commit",
        temporal="historical",
        importance=2,
        at=commit.at,
        by=preview(commit.author, _SUBJECT_CHARS) or None,
        external_id=f"git:{commit.hash}",
        paths=tuple(map(_as_glob, commit.paths[:_MOST_PATHS])),
        metadata={"revert": True} if is_revert else {},
    )
    return Item(entry, f"commit {commit.hash[:10]}", scope="project")


def _as_glob(path: str) -> str:
    return re.sub(r"[*?\[]", r"[\g<0>]", path)
