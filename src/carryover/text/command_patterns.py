"""Patterns of commands: a program, its leading words, and options that may stand anywhere."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from carryover.text.programs import Run, program_of
from carryover.text.shell import simple_commands

# What follows these is prose, or something to search for.
_BEFORE_TEXT = ("--message", "--body", "--title", "--notes", "--grep")
_BEFORE_TEXT_IN_GIT = re.compile(r"-[a-z]{0,2}m")
# Any other option may have the next word as its value.
_FLAG = re.compile(r"--no-.*|.*=.*|--(?:silent|quiet|verbose|global|yes|force)?|-[sqvgyP]")
# Each word that these are given is a job of its own, as in `mvn clean deploy`.
_WITH_TARGETS = ("make", "gmake", "mvn", "mvnw", "gradle", "gradlew", "rake")
# These are also installed with their version in the name.
_VERSIONED = ("pip", "python")
_LETTERS = re.compile(r"-[A-Za-z]{1,4}")


def matching_run(pattern: str, runs: Sequence[Run]) -> Run | None:
    """A pattern of several commands, as `curl * | sh`, needs them all and gives the first."""
    found = [
        next((run for run in runs if run.words and _fits(part.words, run.words)), None)
        for part in simple_commands(pattern)
        if part.words
    ]
    return found[0] if found and all(found) else None


def sure_parts(pattern: str) -> str:
    """A glob of words that every command which matches it has."""
    parts = [part.words for part in simple_commands(pattern) if part.words]
    words = (word for first, *rest in parts for word in (_program_glob(first), *rest))
    return " ".join(word for word in words if not _LETTERS.fullmatch(word))


def _program_glob(word: str) -> str:
    return f"{program}*" if (program := program_of(word)) in _VERSIONED else program


def _fits(pattern: Sequence[str], words: Sequence[str]) -> bool:
    program = program_of(words[0])
    names = [program]
    # A guard on a bare `python` may be there to ask for `python3`.
    if (plain := program.rstrip("0123456789.")) in _VERSIONED and pattern != ["python"]:
        names.append(plain)
    if not any(fnmatchcase(name, program_of(pattern[0])) for name in names):
        return False
    wanted, given = list(pattern[1:]), _without_text(program, words[1:])
    if "--help" in given and "--help" not in wanted:
        return False
    if not all(_has_option(word, given) for word in wanted if _is_option(word)):
        return False
    # An option's value stands wherever the option does.
    pairs = [*pairwise(given), *(word.split("=", 1) for word in given if "=" in word)]
    leading = [
        word
        for before, word in pairwise(["", *wanted])
        if not _is_option(word)
        and not (_is_option(before) and any(a == before and _is(b, word) for a, b in pairs))
    ]
    if program in _WITH_TARGETS:
        targets = [word for before, word in pairwise(["", *given]) if before not in ("-C", "-f")]
        return _leads(leading, targets, anywhere=True)
    is_push = program == "git" and "push" in leading
    return _leads(leading, given) or (is_push and _leads(leading, list(map(_pushed_to, given))))


def _pushed_to(refspec: str) -> str:
    return refspec.rpartition(":")[2].removeprefix("+").removeprefix("refs/heads/")


def _without_text(program: str, words: Sequence[str]) -> list[str]:
    def is_text(option: str) -> bool:
        in_git = program == "git" and _BEFORE_TEXT_IN_GIT.fullmatch(option)
        return bool(in_git) or option in _BEFORE_TEXT

    return ["" if is_text(before) else word for before, word in pairwise(["", *words])]


def _is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"


def _is(word: str, glob: str) -> bool:
    return fnmatchcase(word, glob) or _as_path(word) == _as_path(glob)


def _as_path(word: str) -> str:
    return word.rstrip("/").removeprefix("./") or word


def _has_option(option: str, words: list[str]) -> bool:
    """`-rf` is also `-fr` and `-r -f`."""
    if any(_is(word, option) or word.startswith(f"{option}=") for word in words):
        return True
    letters = "".join(filter(_LETTERS.fullmatch, words))
    return bool(_LETTERS.fullmatch(option)) and set(option) <= set(letters)


def _leads(wanted: list[str], words: list[str], *, anywhere: bool = False) -> bool:
    """Whether the words begin so, their options aside. A `*` passes over any number of them."""
    skippable = [
        anywhere
        or word.startswith(("-", "+"))
        or (_is_option(before) and not _FLAG.fullmatch(before))
        for before, word in pairwise(["", *words])
    ]
    # Where the next wanted word may be.
    places = {0}
    for number, glob in enumerate(wanted, 1):
        for place in range(min(places), len(words)):
            if place in places and (skippable[place] or glob.startswith("*")):
                places.add(place + 1)
        if glob != "*" or number == len(wanted):
            places = {n + 1 for n in places if n < len(words) and _is(words[n], glob)}
        if not places:
            return False
    return True
