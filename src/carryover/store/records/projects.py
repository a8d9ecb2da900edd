"""Projects, their aliases, and the folder settings that decide which are remembered."""

from typing import Any

from carryover.model.records import Project, ProjectMode
from carryover.store.records.access import Records
from carryover.store.records.columns import dump, id_range, load


class Projects(Records):
    """Not narrowed by the viewer: a project has to be found before it can be entered."""

    def get(self, project_id: str) -> Project | None:
        return next(iter(self.with_prefix(project_id)), None)

    def with_prefix(self, prefix: str) -> list[Project]:
        return self._select("id BETWEEN ? AND ?", *id_range(prefix))

    def with_alias(self, alias: str) -> Project | None:
        owner = "id = (SELECT project FROM project_aliases WHERE workspace = ? AND alias = ?)"
        return next(iter(self._select(owner, self._workspace, alias)), None)

    def named(self, name: str) -> list[Project]:
        return self._select("name_key = ?", name.casefold())

    def all(self) -> list[Project]:
        return self._select("TRUE")

    def save(self, project: Project) -> Project:
        """Create or replace a project. An alias that another project holds stays with that one."""
        project = self._access.scrubber.record(project)
        self._delete("project_aliases", project=project.id)
        aliases = tuple(alias for alias in project.aliases if self._claim(alias, project.id))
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
        return project

    def delete(self, project_id: str) -> None:
        """Remove a project that no longer holds anything."""
        self._delete("project_aliases", project=project_id)
        self._delete("projects", id=project_id)
        self._access.modes_changed()
        self._access.log("project", project_id, "deleted")

    def folder_modes(self) -> dict[str, ProjectMode]:
        rows = self._rows(
            "SELECT folder, mode FROM folder_modes WHERE workspace = ? ORDER BY folder",
            (self._workspace,),
        )
        return {row[0]: row[1] for row in rows}

    def set_folder_mode(self, folder: str, mode: ProjectMode | None) -> None:
        """Set a folder's mode, or with None let it follow the folders above it."""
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
        return [load(Project, record) for (record,) in rows]
