"""The rules of project identity: aliases, and which folder's setting applies."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePath, PurePosixPath, PureWindowsPath
from typing import TYPE_CHECKING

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


def strictest(modes: "Iterable[ProjectMode | None]") -> "ProjectMode":
    found = set(modes)
    return "off" if "off" in found else "isolated" if "isolated" in found else "on"
