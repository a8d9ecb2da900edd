"""The commands that a note names, as patterns of their first words."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from carryover.text.overrides import goes_round_a_check
from carryover.text.programs import MAYBE_RUNNERS, program_of, runs_in

# These do many jobs, so a note on one says nothing until it names the job.
_WITH_SUBCOMMANDS = """
    alembic ansible-playbook apt apt-get aws az bash brew bun bundle bunx cargo celery cmake
    composer conda deno docker docker-compose dotnet drizzle-kit flutter gcloud gem gh git go gradle
    gradlew helm just kubectl make manage.py mix mvn next nix node npm npx pip pip3 playwright pnpm
    podman poetry pre-commit prisma pulumi python python3 rails rake ruff sh supabase swift
    systemctl terraform turbo uv uvx vercel vite wrangler yarn
""".split()  # noqa: SIM905
_WITH_ONE_JOB = """
    eslint ffmpeg golangci-lint jest mypy mysql mysqldump pg_dump pg_restore phpunit prettier psql
    pyright pytest rspec rsync rubocop tox tsc vitest webpack xcodebuild
""".split()  # noqa: SIM905
# Every session runs these, and a note that has one is about something else.
_EVERYDAY = re.compile(
    r"(?:cd|ls|cat|echo|printf|head|tail|grep|rg|sed|awk|find|sort|wc|test|true|false|sleep|export"
    r"|env|set|source|type|time|timeout|sudo|rm|cp|mv|mkdir|tee|xargs|jq|for|done|fi|exit|read|curl"
    r"|git (?:status|diff|log|show|add|branch))(?: |$)"
)
# Words after which the job is still to be named.
_GROUPS = (
    "run", "exec", "dlx", "-m", "compose", "pr", "issue", "release", "workflow", "api", "db", "mod",
    "migrate", "pip", "manage.py", "worktree", "s3",
)  # fmt: skip
_WORD = re.compile(r"-m|[\w.@][\w./:@-]*", re.ASCII)
_OPTION = re.compile(r"-[A-Za-z]|--[a-z][a-z-]{1,30}")
_READ_CHARS = 2_000
_MOST = 8


def named_commands(text: str) -> list[str]:
    """Those between backticks, and in prose those of a known program or after "run"."""
    text = text[:_READ_CHARS]
    spans = re.findall(r"`([^`\n]+)`", text)
    # What mended a command is named too, and is not what the note is about.
    if re.match(r"`[^`\n]+` failed with", text):
        spans, text = [] if goes_round_a_check(text) else spans[:1], ""
    heads = [head for span in spans for head in _heads_in(span)]
    heads += map(_head, _in_prose(re.sub(r"`[^`\n]+`", ";", text)))
    return [head for head in dict.fromkeys(heads) if head and not _EVERYDAY.match(head)][:_MOST]


def _heads_in(line: str) -> list[str]:
    """The jobs of a command line, such as "npm run build"."""
    runs = (run for run in runs_in(line) if run.runner not in MAYBE_RUNNERS)
    return [head for run in runs if (head := _head(run.words))]


def jobs_of(line: str) -> list[str]:
    """Each subcommand that it runs, with the names of its options: "gh pr merge --squash"."""
    jobs = []
    for words in (run.words for run in runs_in(line) if run.words):
        if program_of(words[0]) in _WITH_SUBCOMMANDS and (head := _head(words)):
            options = {word.partition("=")[0] for word in words}
            jobs.append(" ".join([head, *sorted(filter(_OPTION.fullmatch, options))]))
    return jobs


def _in_prose(text: str) -> Iterator[list[str]]:
    words = [word.rstrip(".:") or ";" for word in re.findall(r"[\w./:@-]+|[,;()]", text)]
    for place, word in enumerate(words):
        name = program_of(word if place else word.lower())
        if name in _WITH_SUBCOMMANDS or name in _WITH_ONE_JOB or word.endswith(".sh"):
            yield [name, *words[place + 1 : place + 5]]
        elif place and words[place - 1].lower() in ("run", "running", "runs"):
            yield words[place : place + 2]


def _head(words: Sequence[str]) -> str:
    if not words or not _WORD.fullmatch(program := program_of(words[0])):
        return ""
    head = [program]
    if program not in _WITH_ONE_JOB and not program.endswith(".sh"):
        rest = list(words[1:])
        while rest[:1] in (["-C"], ["--filter"], ["--prefix"], ["--cwd"]):
            rest = rest[2:]
        for word in takewhile(_WORD.fullmatch, rest):
            head.append(word)
            if word not in _GROUPS:
                break
    is_vague = head[-1] in _GROUPS or (len(head) == 1 and program in _WITH_SUBCOMMANDS)
    is_vague = is_vague and head[-1] != "migrate"
    return "" if is_vague else " ".join(head)
