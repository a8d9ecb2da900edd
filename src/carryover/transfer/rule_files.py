"""Which files an instruction file is about: those of its folder, or those that its globs name."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from carryover.transfer.files import list_in

# Where Cursor, Copilot, Claude Code and Kiro have them in front matter.
GLOB_FIELDS = ("globs", "applyTo", "paths", "fileMatchPattern")
# The hidden folders in which clients keep rules, by the name of their parent.
RULE_FOLDERS = {
    ".cursor": "rules", ".claude": "rules", ".windsurf": "rules", ".github": "instructions",
    ".kiro": "steering",
}  # fmt: skip

# Clients apply these to the folder that they are in.
_INSTRUCTION_FILES = ("claude", "agents", "agent", "gemini", "cursorrules", "windsurfrules")
_EVERYTHING = ("*", "**", "**/*", "**/*.*", "*.*")
_MOST_GLOBS = 50


def paths_of(file: Path, front: Mapping[str, Any], root: Path | None) -> tuple[str, ...]:
    """Globs from the project's root. None if it applies everywhere."""
    folder = _folder_of(file.parent.resolve() / file.name, root)
    always = str(front.get("alwaysApply")).lower() == "true" or front.get("trigger") == "always_on"
    given = [] if always else [g for name in GLOB_FIELDS for g in list_in(front.get(name))]
    globs = [glob for text in given if isinstance(text, str) for glob in _globs(text)]
    if not globs or set(globs).intersection(_EVERYTHING):
        return (f"{folder}/**",) if folder else ()
    within = (
        g if g.startswith(f"{folder}/") else f"{folder}/{g if '/' in g else f'**/{g}'}"
        for g in globs
    )
    return tuple(dict.fromkeys(within if folder else globs))[:_MOST_GLOBS]


def _folder_of(file: Path, root: Path | None) -> str:
    """From the root of its repository, or else of the project. Empty at the root itself."""
    hidden = next((parent for parent in file.parents if parent.name in RULE_FOLDERS), None)
    is_rule = hidden and (
        file.parent == hidden or hidden / RULE_FOLDERS[hidden.name] in file.parents
    )
    if not is_rule and file.name.lstrip(".").partition(".")[0].casefold() not in _INSTRUCTION_FILES:
        return ""
    folder = hidden.parent if hidden and is_rule else file.parent
    if root is None or not folder.is_relative_to(root):
        root = next(
            (each for each in (folder, *folder.parents) if (each / ".git").exists()), folder
        )
    return "" if folder == root else folder.relative_to(root).as_posix()


def _globs(text: str) -> Iterator[str]:
    """Cursor parts them with commas, and what it writes is often no valid YAML."""
    listed = text.strip()[1:-1] if re.fullmatch(r"\[(?!\w+\]/).*\]", text.strip()) else text
    for glob in re.findall(r"(?:\{[^{}]*\}|[^,])+", listed):
        if glob := glob.strip(" \"'").removeprefix("./"):
            yield from _expanded(glob)


def _expanded(glob: str) -> list[str]:
    globs = [""]
    for place, part in enumerate(re.split(r"\{([^{}]*)\}", glob)):
        choices = part.split(",") if place % 2 else [part]
        globs = [start + choice.strip() for start in globs for choice in choices][:_MOST_GLOBS]
    return globs
