"""Where a caller is working."""

from typing import NamedTuple

from carryover.model.filters import EntryFilter, within
from carryover.model.records import Project, ProjectMode


class Caller(NamedTuple):
    conversation: str
    # None outside any project. Its id lasts only once it is stored.
    project: Project | None
    mode: ProjectMode
    is_stored: bool
    # Whether the project has a folder on this machine.
    has_files: bool

    @property
    def project_id(self) -> str | None:
        return self.project.id if self.project else None

    @property
    def is_known(self) -> bool:
        """False for a name that nothing has been saved under, which may be mistyped."""
        return self.is_stored or self.has_files

    @property
    def applying(self) -> EntryFilter:
        """The active entries that apply here: the project's own and the global ones."""
        return within(self.project_id)
