"""A command line, cut into the simple commands that a shell would run.

`shlex` reads the words of each. It can't tell a quoted `;` from a real one once it has, and knows
no substitutions or here-documents, so the line is first cut at those.
"""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

# What stands in a word for the output of another command.
_OUTPUT = "$_"
# Words that stand for a redirection until the command is split. No command line can hold a NUL.
_TO, _FROM, _TEXT = "\0>", "\0<", "\0="
_PIECE = re.compile(
    r"""(?P<nothing>\\\r?\n|(?<![^\s;&|(])\#[^\n]*|\d?[<>]&(?:\d+|-))
    |(?P<value>\$?\(\([^()\n]*\)\)|(?<==)\([^()]*\)|\$\{[^{}()`]*\})
    |(?P<single>'[^']*'?|\$'(?:\\.|[^'\\])*'?)
    |(?P<double>")
    |(?P<inner>[$<>]\(|`)
    |(?P<document><<-?[ \t]*(?P<label>(?:'[^'\n]*'|"[^"\n]*"|[^\s;&|()<>'"])+))
    |(?P<redirect><<<|(?:(?<!\S)\d|&)?(?:>[>|&]?|<))
    |(?P<end>[;&|()\n])
    |\\.|[A-Za-z_./-]+|.""",
    re.VERBOSE | re.DOTALL,
)
_IN_QUOTES = re.compile(r'\\.|\$\(|[^\\$`"]+|.', re.DOTALL)


class Simple:
    """One command, as it was written."""

    def __init__(self, words: list[str] | None = None) -> None:
        self.words = words or []
        # The files of its redirections, and the text of its here-document.
        self.written: list[str] = []
        self.read: list[str] = []
        self.input = ""
        # A token for the shell that runs it, and one for each shell around that.
        self.shells: Sequence[object] = ()


def simple_commands(line: str, shells: Sequence[object] = ()) -> list[Simple]:
    """Those in substitutions too. What is left open at the end is taken as closed there."""
    reader = _Reader(line.replace("\0", ""), shells)
    with suppress(RecursionError):
        reader.commands_until("")
    return reader.found


class _Reader:
    def __init__(self, line: str, shells: Sequence[object]) -> None:
        self.found: list[Simple] = []
        self._line, self._at, self._shells = line, 0, shells
        # The here-documents that begin on the next line, with their labels.
        self._awaited: list[tuple[Simple, str]] = []

    def commands_until(self, closer: str) -> None:
        outer, self._shells = self._shells, (object(), *self._shells)
        command, text = Simple(), list[str]()
        while (piece := self._next(_PIECE)) and piece[0] != closer:
            if piece.lastgroup != "end":
                text.append(self._text_of(piece, command))
                continue
            # Before a `)` that closes nothing stands a pattern of `case`.
            if piece[0] != ")":
                self._keep(command, "".join(text))
            command, text = Simple(), []
            if piece[0] == "(":
                self.commands_until(")")
            elif piece[0] == "\n":
                self._read_documents()
        self._keep(command, "".join(text))
        self._shells = outer

    def _next(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if piece := pattern.match(self._line, self._at):
            self._at = piece.end()
        return piece

    def _text_of(self, piece: re.Match[str], command: Simple) -> str:
        match piece.lastgroup:
            case "nothing":
                return ""
            case "value":
                return _OUTPUT
            case "single":
                return shlex.quote(piece[0].removeprefix("$")[1:].removesuffix("'"))
            case "double":
                return shlex.quote(self._expanded_until('"'))
            case "inner":
                return self._substituted(piece[0])
            case "document":
                self._awaited.append((command, piece["label"]))
                return " "
            case "redirect":
                return f" {_TEXT if piece[0] == '<<<' else _TO if '>' in piece[0] else _FROM} "
        return "" if piece[0] == "\\" else piece[0]

    def _substituted(self, opener: str) -> str:
        self.commands_until("`" if opener == "`" else ")")
        return _OUTPUT

    def _expanded_until(self, closer: str) -> str:
        text = []
        while (piece := self._next(_IN_QUOTES)) and (part := piece[0]) != closer:
            if part in ("$(", "`"):
                part = self._substituted(part)
            text.append(part[1] if part in ('\\"', "\\$", "\\`", "\\\\") else part)
        return "".join(text)

    def _read_documents(self) -> None:
        awaited, self._awaited = self._awaited, []
        for command, label in awaited:
            name = re.sub(r"""['"\\]""", "", label)
            last = re.compile(rf"^\t*{re.escape(name)}(?=\r?$|\))|\Z", re.MULTILINE)
            if end := last.search(self._line, self._at):
                command.input, self._at = self._line[self._at : end.start()], end.end()
            # Only a quoted label keeps the shell from running the substitutions in the text.
            if name == label:
                inner = _Reader(command.input, self._shells)
                inner._expanded_until("")
                self.found += inner.found

    def _keep(self, command: Simple, text: str) -> None:
        command.shells = self._shells
        lists = {_TO: command.written, _FROM: command.read}
        for before, word in pairwise(["", *shlex.split(text)]):
            if word in (_TO, _FROM, _TEXT):
                continue
            if before == _TEXT:
                command.input = word
            else:
                lists.get(before, command.words).append(word)
        if command.words or command.written:
            self.found.append(command)
