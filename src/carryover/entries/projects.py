"""The projects that a store has, for a machine that must tell which of them it has turned off."""

from carryover.entries.context import Context
from carryover.model.records import Project
from carryover.remote.served import served


def stored_projects(context: Context) -> list[Project]:
    """A server isn't told where this is asked from."""
    return _projects(context._replace(folder=None, project=None))


@served(even_if_off=True, seconds=10)
def _projects(context: Context) -> list[Project]:
    with context.read_everywhere() as work:
        return work.tx.projects.all()
