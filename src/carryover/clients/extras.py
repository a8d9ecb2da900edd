"""Files that are wholly ours: a skill, a plugin, and a `tmem` command for tmem's own skill."""

import json
import os
import re
import shlex
import shutil
from contextlib import suppress
from pathlib import Path

from carryover.clients.client import Client
from carryover.clients.files import TextFile
from carryover.clients.launcher import Launcher
from carryover.clients.targets import OwnFile
from carryover.text.instructions import SKILL_NAME, skill

SIGNATURE = "Written by `carryover setup`"
# Clients load every script in the folder, so the second will do where the user has the first.
_PLUGIN_NAMES = ("carryover.js", "carryover-hooks.js")
_PLUGINS_PROGRAM = r'command"?:\s*\[\s*("(?:[^"\\]|\\.)*")[^\]]*"hook",\s*"--client"'


def skill_file(folder: Path) -> OwnFile:
    """For a client that reads skills from this folder of its own."""
    path = folder / "skills" / SKILL_NAME / "SKILL.md"
    return OwnFile(path, "the consolidation skill", SIGNATURE, _skill)


def plugin_file(client: Client) -> OwnFile:
    """For a client whose hooks are JavaScript, which stands beside its file in `known`."""

    def content(launcher: Launcher) -> str:
        events = {on.name: {"tools": on.matcher, "seconds": on.seconds} for on in client.events}
        known = Path(__file__).with_name("known")
        run_hook = (known / "run_hook.js").read_text("utf-8")
        given = json.dumps({"command": launcher.hook_words(client.name), "events": events})
        own = (known / f"{client.name}.js").read_text("utf-8")
        return f"{run_hook.replace('SETUP_FILLS_THIS_IN', given)}\n{own}"

    paths = [client.folder / "plugins" / name for name in _PLUGIN_NAMES]
    path = min(paths, key=lambda one: (not _run_by(one), one.exists() and not _is_ours(one)))
    summary = "the hooks, as a plugin"
    return OwnFile(path, summary, SIGNATURE, content, has_hooks=True, runs=_run_by(path))


def _run_by(plugin: Path) -> tuple[str, ...]:
    """The Carryover that it runs, even if the user has since made the file their own."""
    with suppress(OSError, ValueError):
        return tuple(
            map(json.loads, re.findall(_PLUGINS_PROGRAM, TextFile.read(plugin).text or ""))
        )
    return ()


class TmemLauncher(Client):
    """No client, but its files are put in and taken out as a client's are."""

    name, title = "tmem", "the tmem command"

    @property
    def folder(self) -> Path:
        return Path.home() / ".local" / "bin"

    def targets(self) -> list[OwnFile]:
        """On Windows too there is a script for `sh`, as agents there often run Git Bash."""
        summary = "`carryover tmem`, for skills written for tmem"
        files = [OwnFile(self.folder / "tmem", summary, SIGNATURE, _for_sh, 0o755)]
        if os.name == "nt":
            files.append(OwnFile(self.folder / "tmem.cmd", summary, SIGNATURE, _for_cmd))
        return [file for file in files if not os.path.lexists(file.path) or _is_ours(file.path)]


def has_other_tmem() -> bool:
    found = shutil.which("tmem")
    return found is not None and not _is_ours(Path(found))


def _is_ours(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return SIGNATURE.encode() in file.read(200)
    return False


def _skill(launcher: Launcher) -> str:
    return f"{skill()}\n<!-- {SIGNATURE}. Delete this line to keep your own changes. -->\n"


def _for_sh(launcher: Launcher) -> str:
    lines = ["#!/bin/sh", f"# {SIGNATURE}."]
    if launcher.home:
        home = shlex.quote(str(launcher.home))
        lines.append(f'[ -n "$CARRYOVER_HOME" ] || export CARRYOVER_HOME={home}')
    return "\n".join([*lines, f'exec {shlex.join(launcher.words)} tmem "$@"', ""])


def _for_cmd(launcher: Launcher) -> str:
    lines = ["@echo off", f"rem {SIGNATURE}.", "setlocal"]
    if launcher.home:
        lines.append(f'if not defined CARRYOVER_HOME set "CARRYOVER_HOME={launcher.home}"')
    return "\n".join([*lines, f"{launcher.command_line([*launcher.words, 'tmem'])} %*", ""])
