"""The commands with which a client starts Carryover, and how to know them again."""

import filecmp
import json
import os
import re
import shlex
import sys
import sysconfig
from contextlib import suppress
from importlib import metadata
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from carryover.model.errors import InvalidInput

_SCRIPT = "carryover.exe" if os.name == "nt" else "carryover"
# -P keeps a project's own modules from standing in for ours.
_AS_MODULE = ["-P", "-m", "carryover"]
_LONGEST_PATH = 32_768
_PLAIN_ON_WINDOWS = re.compile(r"[\w.:~-]*", re.ASCII)


class Launcher(NamedTuple):
    # An absolute path first: desktop clients don't have the shell's PATH.
    words: tuple[str, ...]
    # None for the default home.
    home: Path | None = None
    windows: bool = os.name == "nt"

    def server_entry(self) -> dict[str, Any]:
        entry: dict[str, Any] = {"command": self.words[0], "args": [*self.words[1:], "serve"]}
        return {**entry, "env": {"CARRYOVER_HOME": str(self.home)}} if self.home else entry

    def hook_words(self, client: str) -> list[str]:
        home = ["--home", str(self.home)] if self.home else []
        return [*self.words, "hook", "--client", client, *home]

    def hook_command(self, client: str) -> str:
        return self.command_line(self.hook_words(client))

    def command_line(self, words: list[str]) -> str:
        if not self.windows:
            return shlex.join(words)
        return " ".join(map(_quote_for_windows, [_without_spaces(words[0]), *words[1:]]))


def find_launcher(home: Path) -> Launcher:
    """This installation, unless it runs from a checkout and `make start` has made a lasting one."""
    lasting = Path.home() / ".local" / "share" / "carryover" / "venv" / "bin" / _SCRIPT
    script = lasting if _is_temporary() and lasting.is_file() else own_script()
    words = (str(script),) if script.is_file() else (sys.executable, *_AS_MODULE)
    return Launcher(words, None if home == Path.home() / ".carryover" else home)


def may_vanish(launcher: Launcher) -> bool:
    """Whether the launcher depends on a checkout or a cache, which people delete."""
    return _is_temporary() and launcher.words[0] in (str(own_script()), sys.executable)


def folder_for_path(launcher: Launcher) -> Path:
    """The user's folder of commands if Carryover is linked there, or else the program's own."""
    program, commands = Path(launcher.words[0]), Path.home() / ".local" / "bin"
    # On Windows, uv copies where it would link.
    with suppress(OSError):
        if filecmp.cmp(commands / _SCRIPT, program, shallow=False):
            return commands
    return program.parent


def arguments_after(words: list[str], subcommand: str) -> list[str] | None:
    """What follows the subcommand, if the words run it in any installation of Carryover."""
    if words and PureWindowsPath(words[0]).name.lower() in ("carryover", "carryover.exe"):
        rest = words[1:]
    elif words[1:4] == _AS_MODULE:
        rest = words[4:]
    else:
        return None
    return rest[1:] if rest[:1] == [subcommand] else None


def split_command(command: object) -> list[str]:
    try:
        return shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return []


def own_script() -> Path:
    return Path(sysconfig.get_path("scripts")) / _SCRIPT


def origin() -> dict[str, Any]:
    """Where this installation came from, as PEP 610 records it. Empty for a registry."""
    return dict(json.loads(metadata.distribution("carryover").read_text("direct_url.json") or "{}"))


def is_in_cache() -> bool:
    """True under `uvx`."""
    return Path(sys.prefix).resolve().parent.name.startswith("archive-v")


def _is_temporary() -> bool:
    try:
        return is_in_cache() or bool(origin().get("dir_info", {}).get("editable"))
    except metadata.PackageNotFoundError:
        return True


def _without_spaces(program: str) -> str:
    """With its folder's short name, where Windows keeps one.

    cmd hands a program its command line as it was written, and the carryover.exe that pip makes
    takes its own name to end at the first space, unless the line opens with a quote.
    """
    if sys.platform == "win32" and " " in program:
        import ctypes

        folder, name = os.path.split(program)
        short = ctypes.create_unicode_buffer(_LONGEST_PATH)
        if ctypes.windll.kernel32.GetShortPathNameW(folder, short, len(short)):
            return os.path.join(short.value, name)
    return program


def _quote_for_windows(word: str) -> str:
    """One spelling for cmd, PowerShell and Git Bash, since a client may use any of them.

    Bash eats backslashes, and PowerShell takes a command that opens with a quote for a string.
    So slashes go forward, and the quotes open after the drive.
    """
    word = word.replace("\\", "/")
    if all(_PLAIN_ON_WINDOWS.fullmatch(part) for part in word.split("/")):
        return word
    if set(word) & set('$%`"'):
        raise InvalidInput(
            f"Windows shells can't agree on how to read {word}. "
            "Use a folder with no $, % or ` in its path."
        )
    root = re.match(r"[A-Za-z]:/|/*", word)
    split = root.end() if root else 0
    return f'{word[:split]}"{word[split:]}"'
