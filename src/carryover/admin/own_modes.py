"""`carryover project off` and `on`, on a machine that uses a server."""

from contextlib import suppress
from pathlib import Path

from carryover.conversations.off import close_sessions
from carryover.entries.context import Context
from carryover.entries.projects import stored_projects
from carryover.git.sites import LocalSite
from carryover.model.errors import CarryoverError, NotFound
from carryover.model.ids import id_prefix, short_id
from carryover.model.projects import NAME, PATH, as_path, folders_of
from carryover.model.records import Project, ProjectMode
from carryover.model.replies import Reply, compact
from carryover.remote.modes import aliases_of, known_by, read_modes, save_modes
from carryover.text.quoting import preview


def set_on_this_machine(
    context: Context, mode: ProjectMode, reference: str, is_folder: bool
) -> Reply:
    modes = read_modes(context.config)
    close_sessions(context, lambda folder: bool(folder and modes.of(LocalSite(folder)) == "off"))
    folders, aliases, projects = (_folder if is_folder else _named)(context, reference)
    aliases += (alias for project in projects for alias in known_by(project))
    save_modes(context.config.home, modes.changed(mode, folders, aliases))
    rows = [{"project_id": short_id(one.id), "name": one.name, "mode": mode} for one in projects]
    return compact(mode=mode, folders=folders, projects=rows)


def _folder(context: Context, path: str) -> tuple[list[str], list[str], list[Project]]:
    site = LocalSite(Path(path))
    folders = list(dict.fromkeys([site.root or site.folder, site.repository or site.folder]))
    name = as_path((site.checkout and site.checkout.remote) or folders[-1]).name
    marks, projects = {*aliases_of(site), PATH + folders[-1]}, []
    # It must be off from now on, whether or not the server is there to say what else it is called.
    with suppress(CarryoverError):
        projects = [p for p in stored_projects(context) if marks & {*known_by(p), *p.aliases}]
    return folders, [*aliases_of(site), NAME + name.casefold()], projects


def _named(context: Context, reference: str) -> tuple[list[str], list[str], list[Project]]:
    prefix, name = id_prefix(reference), reference.casefold()
    stored = stored_projects(context)
    projects = [p for p in stored if name == p.name.casefold() or p.id.startswith(prefix or " ")]
    if len(projects) != 1:
        raise NotFound(
            f"{preview(reference, 80)!r} is neither a folder nor one project. "
            "`carryover project list` shows the projects."
        )
    # Its folders may be another machine's. Those that this one has a setting for are not.
    own = read_modes(context.config).folders
    [project] = projects
    return [one for one in folders_of(project) if one in own or not project.clones], [], projects
