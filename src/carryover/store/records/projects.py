"""Projects, their aliases, and the modes of folders."""

import json
from typing import Any

from carryover.model.people import LOCAL
from carryover.model.projects import PATH
from carryover.model.records import Project, ProjectMode
from carryover.store.records.access import Records
from carryover.store.records.columns import (
    dump,
    id_range,
    load,
)


class Projects(Records):
    """Not narrowed by the viewer: a project has to be found before it can be entered.

    A folder is its person's own, as the same path on another's machine is another folder. It is
    stored behind their name, in quotes. The local user's have no name, and are everyone's.
    """

    def get(self, project_id: str) -> Project | None:
        return next(iter(self.with_prefix(project_id)), None)

    def with_prefix(self, prefix: str) -> list[Project]:
        return self._select("id BETWEEN ? AND ?", *id_range(prefix))

    def with_alias(self, alias: str) -> Project | None:
        owner = "id = (SELECT project FROM project_aliases WHERE workspace = ? AND alias = ?)"
        for stored in dict.fromkeys((self._stored_alias(alias), alias)):
            for project in self._select(owner, self._workspace, stored):
                return project
        return None

    def named(self, name: str) -> list[Project]:
        return self._select("name_key = ?", name.casefold())

    def all(self) -> list[Project]:
        return self._select("TRUE")

    def save(self, project: Project) -> Project:
        """Create or replace a project. An alias that another project holds stays with that one."""
        project = self._access.scrubber.record(project)
        held = self._aliases_held(project.id)
        own = (alias if alias in held else self._stored_alias(alias) for alias in project.aliases)
        wanted = [*own, *(alias for alias in held if not self._seen_alias(alias))]
        self._delete("project_aliases", project=project.id)
        aliases = tuple(alias for alias in wanted if self._claim(alias, project.id))
        project = project._replace(aliases=aliases)
        self._put(
            "projects",
            id=project.id,
            name_key=project.name.casefold(),
            mode=project.mode,
            record=dump(project),
        )
        self._access.modes_changed()
        self._access.log("project", project.id, "saved")
        return self._seen(project)

    def delete(self, project_id: str) -> None:
        """Remove a project that no longer holds anything, unless it does for another person."""
        if self._access.holds_others("project", project_id, "entries", "sessions"):
            return
        self._delete("project_aliases", project=project_id)
        self._delete("projects", id=project_id)
        self._access.modes_changed()
        self._access.log("project", project_id, "deleted")

    def folder_modes(self) -> dict[str, ProjectMode]:
        rows = self._rows(
            "SELECT folder, mode FROM folder_modes WHERE workspace = ? ORDER BY folder",
            (self._workspace,),
        )
        # A person's own come last, and so prevail.
        rows = sorted(rows, key=lambda row: row[0].startswith('"'))
        return {seen: mode for folder, mode in rows if (seen := self._seen_folder(folder))}

    def set_folder_mode(self, folder: str, mode: ProjectMode | None) -> None:
        """Set a folder's mode, or with None let it follow the folders above it."""
        folder = self._stored_folder(folder)
        if mode:
            self._put("folder_modes", folder=folder, mode=mode)
        else:
            self._delete("folder_modes", folder=folder)

    def _claim(self, alias: str, project_id: str) -> bool:
        unless_taken = "ON CONFLICT DO NOTHING RETURNING alias"
        return bool(self._insert("project_aliases", unless_taken, alias=alias, project=project_id))

    def _select(self, condition: str, *parameters: Any) -> list[Project]:
        rows = self._rows(
            f"SELECT record FROM projects WHERE workspace = ? AND {condition}"
            " ORDER BY name_key, id",
            (self._workspace, *parameters),
        )
        return [self._seen(load(Project, record)) for (record,) in rows]

    def _aliases_held(self, project_id: str) -> tuple[str, ...]:
        stored = Projects(self._access.for_person(None)).get(project_id)
        return stored.aliases if stored else ()

    def _seen(self, project: Project) -> Project:
        aliases = filter(None, map(self._seen_alias, project.aliases))
        return project._replace(aliases=tuple(dict.fromkeys(aliases)))

    def _seen_alias(self, alias: str) -> str | None:
        if not alias.startswith(PATH):
            return alias
        folder = self._seen_folder(alias.removeprefix(PATH))
        return folder and PATH + folder

    def _seen_folder(self, folder: str) -> str | None:
        if self._access.person is None or not folder.startswith('"'):
            return folder
        name = json.dumps(self._access.person)
        return folder.removeprefix(name) if folder.startswith(name) else None

    def _stored_alias(self, alias: str) -> str:
        is_folder = alias.startswith(PATH)
        return PATH + self._stored_folder(alias.removeprefix(PATH)) if is_folder else alias

    def _stored_folder(self, folder: str) -> str:
        person = self._access.person
        is_plain = person in (None, LOCAL) or folder.startswith('"')
        return folder if is_plain else json.dumps(person) + folder
