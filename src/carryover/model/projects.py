"""The rules of project identity: aliases, and which folder's setting applies."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePath, PurePosixPath, PureWindowsPath
from typing import TYPE_CHECKING

from carryover.model.people import LOCAL

if TYPE_CHECKING:
    from carryover.model.records import Project, ProjectMode

PATH, REMOTE, NAME = "path:", "remote:", "name:"

# Both cases are spelled out because IGNORECASE compiles slower, and each hook compiles this.
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://(?:[^/]*@)?([^/:]*)(?::\d*)?(/.*)")
_SCP = re.compile(r"(?:[^/]*@)?([^/\\:@]{2,}):(.+)")


def normalise_remote(url: str) -> str:
    """`host/owner/repository`, the same for every way to write a remote, with no credentials."""
    url = url.strip()
    if match := _URL.fullmatch(url) or _SCP.fullmatch(url):
        host, path = match.groups()
        url = f"{host}/{path.lstrip('/')}".lower() if host else path
    return url.replace("\\", "/").rstrip("/").removesuffix(".git").rstrip("/")


def as_path(name: str) -> PurePath:
    """In its own system's terms, which a server needn't share with its callers."""
    return (
        PureWindowsPath(name) if name[1:3] == ":\\" or name[:2] == "\\\\" else PurePosixPath(name)
    )


def folders_of(project: "Project") -> list[str]:
    return [alias.removeprefix(PATH) for alias in project.aliases if alias.startswith(PATH)]


def has_remote(project: "Project") -> bool:
    return any(alias.startswith(REMOTE) for alias in project.aliases)


def folder_mode(folder: str, settings: "Mapping[str, ProjectMode]") -> "ProjectMode | None":
    """The setting of the nearest folder at or above this one."""
    if not settings:
        return None
    path = as_path(folder)
    return next((settings[str(p)] for p in (path, *path.parents) if str(p) in settings), None)


def isolators_of(project: "Project") -> tuple[str, ...]:
    return () if project.mode == "on" else project.isolated_by or (LOCAL,)


def with_mode(project: "Project", mode: "ProjectMode", person: str | None) -> "Project":
    """A person takes back only what they have set themselves. None decides for everyone."""
    others = [one for one in isolators_of(project) if person and one != person]
    people = (*others, *([] if mode == "on" else [person or LOCAL]))
    return project._replace(
        mode=strictest([mode, project.mode if others else None]),
        isolated_by=() if people == (LOCAL,) else tuple(sorted(people)),
    )


def strictest(modes: "Iterable[ProjectMode | None]") -> "ProjectMode":
    found = set(modes)
    return "off" if "off" in found else "isolated" if "isolated" in found else "on"
