"""The programs that a command line runs, through those that only start another, and its files."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from carryover.text.patches import patched_files
from carryover.text.shell import Simple, simple_commands

_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "!", "{", "coproc")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish", "su", "pwsh", "powershell", "cmd")
# Each with its options that take a value.
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group --chdir",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "time": "-f -o",
    "timeout": "-s -k --signal --kill-after",
    "nice": "-n",
    "ionice": "-c -n",
    "stdbuf": "-i -o -e",
    "xargs": "-a -d -E -I -L -n -P -s",
    "watch": "-n --interval",
    "exec": "-a",
    "dotenv": "-e -v",
    **dict.fromkeys(("nohup", "setsid", "command", "builtin", "caffeinate", "corepack"), ""),
    **dict.fromkeys(("cross-env", "xvfb-run", "flock", "direnv exec"), ""),
}
# These have a word of their own before the command: a time, a lock or a folder.
_WITH_OPERAND = ("timeout", "flock", "direnv exec")
# These also choose which installation of a program runs.
_RUNNERS = (
    "npx", "pnpx", "bunx", "uvx", "npm exec", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx",
    "bun x", "uv run", "pipx run", "poetry run", "pipenv run", "pdm run", "hatch run", "conda run",
    "bundle exec", "python -m",
)  # fmt: skip
# These run a package's program if the word is no script or subcommand of theirs.
MAYBE_RUNNERS = ("bun run", "yarn run", "yarn", "pnpm")
_RUNNERS_OPTIONS = (
    "-p --package --from --with --python --project --directory --extra --group --env-file -n "
    "--name --filter -F -C --dir --prefix --workspace --cwd"
)
_AFTER_DASHES = ("mise", "op", "doppler", "infisical", "aws-vault", "devenv")
_READERS = ("cat", "bat", "head", "tail", "nl", "less", "more", "sed", "awk", "get-content")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_IN_PLACE = re.compile(r"-[Ernzp0]*i|--in-place")
_DEEPEST = 12


class Run(NamedTuple):
    words: Sequence[str]
    # The runner that starts it, such as "uv run".
    runner: str = ""


class Files(NamedTuple):
    read: list[str]
    edited: list[str]


def program_of(word: str) -> str:
    """Its name, without a folder, the version of a package, or Windows' suffix."""
    if _ASSIGNMENT.match(word):
        return word
    return re.sub(r"(?i)\.(?:exe|cmd|bat)$|(?<=.)@[^@]*$", "", re.split(r"[/\\]", word)[-1])


def runs_in(line: str) -> list[Run]:
    """`sudo npm i` is two: itself, and `npm i`."""
    return [run for run, _ in _walk(line, 0)]


def files_in(line: str, folder: str) -> Files:
    """The files that it plainly shows or rewrites. What a program does within is not known."""
    files = Files([], [])
    # A `cd` lasts only as long as its subshell.
    folders: dict[object, str] = {}
    for run, simple in _walk(line, 0):
        here = next((folders[shell] for shell in simple.shells if shell in folders), folder)
        program, *arguments = run.words or [""]
        program = program_of(program).lower()
        named = [word for word in arguments if not word.startswith("-")]
        read, edited = list(simple.read), list(simple.written)
        if program == "apply_patch":
            edited += patched_files("\n".join([simple.input, *arguments]))
        elif program == "tee":
            edited += named
        elif program in ("cp", "mv"):
            edited += _destinations(named)
        elif program in ("sed", "perl") and any(map(_IN_PLACE.match, arguments)):
            edited += [word for word in named if word][1:]
        elif program in _READERS:
            read += named
        for found, names in zip(files, (read, edited), strict=True):
            found += [os.path.join(here, os.path.expanduser(name)) for name in names if name]
        if program in ("cd", "pushd") and named:
            folders[simple.shells[0]] = os.path.join(here, os.path.expanduser(named[0]))
    return files


def _destinations(named: list[str]) -> list[str]:
    """Of a copy or a move."""
    if len(named) > 2 or (named and named[-1].endswith(("/", "."))):
        return [os.path.join(named[-1], os.path.basename(name)) for name in named[:-1]]
    return named[1:]


def _walk(line: str, depth: int, shells: Sequence[object] = ()) -> Iterator[tuple[Run, Simple]]:
    for simple in simple_commands(line, shells):
        words = simple.words[2:] if simple.words[:1] == ["function"] else simple.words
        yield from _unwrap(Run(list(dropwhile(_KEYWORDS.__contains__, words))), simple, depth)


def _unwrap(run: Run, simple: Simple, depth: int) -> Iterator[tuple[Run, Simple]]:
    yield run, simple
    if run.words and depth < _DEEPEST:
        for inner in _started_by(run, simple.input):
            if isinstance(inner, str):
                yield from _walk(inner, depth + 1, simple.shells)
            elif inner.words:
                yield from _unwrap(inner, simple, depth + 1)


def _started_by(run: Run, given: str) -> list[Run | str]:
    """Commands, or whole lines that are handed to a shell."""
    first, *rest = run.words
    program = re.sub(r"^py(?:thon[\d.]*)?$", "python", program_of(first))
    if _ASSIGNMENT.match(first):
        return [run._replace(words=rest)]
    if program in _SHELLS:
        return [_script(program, rest, given)]
    if program == "eval":
        return [" ".join(rest)]
    if program == "find":
        return [Run(rest[n:]) for n, word in enumerate(rest, 1) if word in ("-exec", "-execdir")]
    if program in _AFTER_DASHES and "--" in rest:
        return [Run(rest[rest.index("--") + 1 :])]
    if program == "command" and rest[:1] in (["-v"], ["-V"]):
        return []
    if program == "python" and (script := _past_options(rest, "-W -X")) and script[0][-3:] == ".py":
        return [run._replace(words=script)]
    later = rest if program == "python" else _past_options(rest, _RUNNERS_OPTIONS)
    for name, words in ((" ".join([program, *later[:1]]), later[1:]), (program, rest)):
        if name in _RUNNERS or name in MAYBE_RUNNERS:
            return [Run(_past_options(words, _RUNNERS_OPTIONS), name)]
        if name in _WRAPPERS:
            words = _past_options(words, _WRAPPERS[name])[name in _WITH_OPERAND :]
            return [" ".join(words) if name == "watch" else run._replace(words=words)]
    return []


def _script(shell: str, arguments: list[str], given: str) -> Run | str:
    """What follows `-c`, or else the file that it is given, or else its input."""
    for place, word in enumerate(arguments, 1):
        if re.fullmatch(r"-[a-z]{0,4}c[a-z]{0,2}|(?i:--?command|/c)", word):
            script = _past_options(arguments[place:], "")
            return " ".join(script if shell in ("pwsh", "powershell", "cmd") else script[:1])
    file = _past_options(arguments, "-o -eo -euo -O")
    # With -n it only checks the syntax.
    return Run(file) if file and "-n" not in arguments else given


def _past_options(words: list[str], with_values: str) -> list[str]:
    place = 0
    while place < len(words) and words[place].startswith("-"):
        place += 1 + (words[place] in with_values.split())
    return words[place:]
