"""Which channels and which project a call of Memory Crystal's is about."""

import re

from pydantic import Field

from carryover.arguments.types import Name
from carryover.compat.crystal.memories import CrystalArguments
from carryover.memory import Memory
from carryover.model.projects import REMOTE

# A group's channel, or one person's by number.
_CLOSED = re.compile(r"(?i)(?:^|:)group(?::|$)|:-?\d+$")


class InProject(CrystalArguments):
    repo_slug: Name | None = Field(None, description="A repository, as owner/name or name.")
    project_id: Name | None = Field(None, description="Your own id for the project.")

    def project_names(self) -> list[str]:
        return list(filter(None, (self.repo_slug, self.project_id)))


def channels_seen_from(channel: str | None) -> set[str | None]:
    """None stands for the memories that have no channel."""
    if not channel or ":" not in channel:
        return {channel or None, None}
    return {channel} if _CLOSED.search(channel) else {channel, *channel.split(":", 1)}


def in_project(memory: Memory, given: InProject) -> tuple[Memory, list[str]]:
    """The memory as seen from the project that a call names, and the names that are new."""
    named = {name: _named(memory, name) for name in given.project_names()}
    known = {name: there for name, there in named.items() if there.records.caller().is_known}
    there = next(iter((known or named).values()), memory)
    return there, [name for name in named if name not in known]


def _named(memory: Memory, name: str) -> Memory:
    """A slug is the end of a remote, whose host it leaves out."""
    own, ending = memory.records.caller().project, f"/{name.lower().removesuffix('.git')}"
    for project in filter(None, (own, *memory.records.projects())):
        if any(alias.startswith(REMOTE) and alias.endswith(ending) for alias in project.aliases):
            return memory if project is own else memory.for_caller(project=project.id)
    return memory.for_caller(project=name)
