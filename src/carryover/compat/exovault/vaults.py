"""Vaults are projects. A vault's UUID is its project's id, or a name that the project was given."""

from typing import Annotated
from uuid import UUID

from pydantic import Field

from carryover.arguments.base import shown
from carryover.arguments.types import Reference
from carryover.entries.context import Context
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


def in_vault(context: Context, vault: str | None) -> Context:
    """The caller, working in the vault that it named or else in the default one."""
    if not vault:
        default = context.config.get("default_vault", "")
        return context._replace(project=_as_uuid(default) or default) if default else context
    if uuid := _as_uuid(vault):
        return context._replace(project=uuid)
    # A new UUID starts a vault, but a mistyped name must not.
    with context.read(vault) as work:
        if not (work.place.stored or work.place.checkout):
            raise NotFound(
                f"vaultId: {shown(vault)} is neither a UUID nor a project. "
                "session_start lists the vaults, and a new UUID starts one."
            )
    return context._replace(project=vault)


def vault_id(project: Project) -> str:
    names = (alias.removeprefix(NAME) for alias in project.aliases if alias.startswith(NAME))
    return next(filter(None, map(_as_uuid, names)), str(UUID(project.id)))
