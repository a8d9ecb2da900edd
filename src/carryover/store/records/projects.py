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
        self._drop_aliases(project.id)
        aliases = tuple(alias for alias in project.aliases if self._claim(alias, project.id))
        project = project._replace(aliases=aliases)
        self._execute(
            "INSERT INTO projects (workspace, id, name_key, mode, record) VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT (workspace, id) DO UPDATE"
            " SET name_key = excluded.name_key, mode = excluded.mode, record = excluded.record",
            (self._workspace, project.id, project.name.casefold(), project.mode, dump(project)),
        )
        self._access.modes_changed()
        self._access.log("project", project.id, "saved")
        return project

    def delete(self, project_id: str) -> None:
        """Remove a project that no longer holds anything."""
        self._drop_aliases(project_id)
        self._execute(
            "DELETE FROM projects WHERE workspace = ? AND id = ?", (self._workspace, project_id)
        )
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
        self._execute(
            "DELETE FROM folder_modes WHERE workspace = ? AND folder = ?", (self._workspace, folder)
        )
        if mode:
            self._execute(
                "INSERT INTO folder_modes (workspace, folder, mode) VALUES (?, ?, ?)",
                (self._workspace, folder, mode),
            )

    def _claim(self, alias: str, project_id: str) -> bool:
        return bool(
            self._rows(
                "INSERT INTO project_aliases (workspace, alias, project) VALUES (?, ?, ?)"
                " ON CONFLICT DO NOTHING RETURNING alias",
                (self._workspace, alias, project_id),
            )
        )

    def _drop_aliases(self, project_id: str) -> None:
        self._execute(
            "DELETE FROM project_aliases WHERE workspace = ? AND project = ?",
            (self._workspace, project_id),
        )

    def _select(self, condition: str, *parameters: Any) -> list[Project]:
        rows = self._rows(
            f"SELECT record FROM projects WHERE workspace = ? AND {condition}"
            " ORDER BY name_key, id",
            (self._workspace, *parameters),
        )
        return [load(Project, record) for (record,) in rows]
