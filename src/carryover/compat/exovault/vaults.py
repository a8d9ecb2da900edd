"""Vaults are projects. A vault's UUID is its project's id, or a name that the project was given."""

from typing import Annotated
from uuid import UUID

from pydantic import Field

from carryover.arguments.base import shown
from carryover.arguments.types import Reference
from carryover.memory import Memory
from carryover.model.errors import NotFound
from carryover.model.projects import NAME
from carryover.model.records import Project

VaultId = Annotated[
    Reference | None,
    Field(description="A vault's UUID. Default: the configured vault, else this project's."),
]


def _as_uuid(text: str) -> str | None:
    try:
        return str(UUID(text))
    except ValueError:
        return None


def in_vault(memory: Memory, vault: str | None) -> Memory:
    """The memory as seen from the vault that a call names, or else from the default one."""
    name = vault or memory.config.text("default_vault")
    there = memory.for_caller(project=_as_uuid(name) or name) if name else memory
    # A new UUID starts a vault, but a mistyped name must not.
    if vault and not _as_uuid(vault) and not there.records.caller().is_known:
        raise NotFound(
            f"vaultId: {shown(vault)} is neither a UUID nor a project. "
            "session_start lists the vaults, and a new UUID starts one."
        )
    return there


def vault_id(project: Project) -> str:
    names = (alias.removeprefix(NAME) for alias in project.aliases if alias.startswith(NAME))
    return next(filter(None, map(_as_uuid, names)), str(UUID(project.id)))
