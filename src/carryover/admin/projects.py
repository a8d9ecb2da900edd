"""Which projects are remembered, and joining two that are really one."""

import os
from collections.abc import Mapping
from pathlib import Path

from carryover.admin.own_modes import set_on_this_machine
from carryover.conversations.off import record_modes
from carryover.entries import topic_edits
from carryover.entries.context import Context, Work
from carryover.entries.places import Place, locate, settle_in
from carryover.entries.projects import stored_projects
from carryover.entries.save import change
from carryover.model.errors import CarryoverError, InvalidInput, NotFound, ProjectOff
from carryover.model.filters import EVERY_ENTRY, EntryFilter
from carryover.model.ids import short_id
from carryover.model.people import LOCAL
from carryover.model.projects import (
    as_path,
    folder_mode,
    folders_of,
    isolators_of,
    strictest,
    with_mode,
)
from carryover.model.records import Project, ProjectMode
from carryover.model.replies import Reply, compact
from carryover.remote.modes import adopt_modes, modes_file, read_modes, save_modes
from carryover.remote.served import served
from carryover.text.quoting import preview

_STAYS = "It stays as it is until whoever set that, or the server's administrator, takes it back."


class Projects:
    """Which projects are remembered."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def set_mode(self, mode: ProjectMode, project: str | None = None) -> Reply:
        """Set the mode of a project, or of a folder and every project below it."""
        context, here = self._context, self._context.folder
        folder = here and here / os.path.expanduser(project or ".")
        is_folder = bool(folder and folder.is_dir())
        reference = str(folder) if is_folder else project
        if not context.server:
            reply = _set_mode(context, mode, reference, is_folder)
            # The variable CARRYOVER_SERVER_URL lets one machine use its store and a server in turn.
            if mode == "off" and modes_file(context.config.home).exists():
                adopt_modes(context.config, read_modes(context.config))
            return reply
        before = read_modes(context.config)
        reply = set_on_this_machine(context, mode, reference or "", is_folder)
        # That a project is off is nobody else's business. Isolation is the store's to enforce.
        if mode == "off":
            return reply
        try:
            return _set_mode(context._replace(folder=Path.home()), mode, reference, is_folder)
        except CarryoverError as error:
            # A read-only key has isolated nothing, so there is no more to take back.
            if mode == "on" and isinstance(error, ProjectOff):
                return reply
            save_modes(context.config.home, before)
            raise

    def is_kept_from_server(self, folder: Path) -> bool:
        """Whether a server is used, and memory is off in this folder."""
        return bool(self._context.server and self._context.server.is_off(folder))

    def all(self) -> Reply:
        """The projects, and the folders that have a setting."""
        if not self._context.server:
            return _all(self._context)
        rows = _all(self._context._replace(folder=None, project=None))["projects"]
        modes = read_modes(self._context.config)
        off = {short_id(one.id) for one in stored_projects(self._context) if modes.is_off(one)}
        rows = [row | {"mode": "off"} if row["project_id"] in off else row for row in rows]
        return _listing(rows, modes.folders)

    def merge(self, source: str, into: str) -> Reply:
        """Give all that one project holds, and its aliases, to another. The stricter mode wins."""
        with self._context.write_everywhere() as own:
            work = own._replace(tx=own.tx.for_person(None))
            # Found by the user's folders, and joined with everyone's.
            pair = [_stored(own, source), _stored(own, into)]
            return _merge(work, *(work.tx.projects.get(one.id) or one for one in pair))


@served(repeatable=False, even_if_off=True)
def _set_mode(context: Context, mode: ProjectMode, project: str | None, is_folder: bool) -> Reply:
    with context.write_everywhere() as work:
        record_modes(work)
        work = work._replace(tx=work.tx.for_person(context.of_everyone().person))
        place, folder = _place(work, project, is_folder)
        own = folders_of(place.project) if place.project else []
        folders = list(dict.fromkeys([*([folder] if folder else []), *own]))
        for name in folders:
            work.tx.projects.set_folder_mode(name, mode)
        changed = apply_to_projects_below(work, folders, place.stored)
        # Only its record can tell a repository's other clones, or find it after a move.
        if place.project and (place.stored or (place.checkout and mode != "on")):
            was = place.stored or place.project._replace(mode="on")
            found = place.project._replace(mode=was.mode, isolated_by=was.isolated_by)
            set_to = place._replace(project=with_mode(found, mode, _setter(work)))
            changed.insert(0, settle_in(work.tx, set_to).project or place.project)
        note = _STAYS if context.has_key and changed and changed[0].mode != mode else None
        return compact(mode=mode, folders=folders, projects=_rows(work, changed), note=note)


def _setter(work: Work) -> str | None:
    """Whoever can open the store itself decides for everyone."""
    return work.context.person if work.context.has_key else None


@served(even_if_off=True)
def _all(context: Context) -> Reply:
    with context.of_everyone().read_everywhere() as work:
        return _listing(_rows(work, work.tx.projects.all()), work.tx.projects.folder_modes())


def _listing(rows: list[Reply], settings: Mapping[str, ProjectMode]) -> Reply:
    folders = [{"folder": folder, "mode": mode} for folder, mode in settings.items()]
    return {"projects": rows} | compact(folders=folders)


def _merge(work: Work, source: Project, target: Project) -> Reply:
    if source.id == target.id:
        raise InvalidInput(f"Both names lead to the project {target.name}. Give two projects.")
    moved = _move_contents(work, source, target)
    work.tx.projects.delete(source.id)
    mode = strictest([source.mode, target.mode])
    people = {*isolators_of(source), *isolators_of(target)}
    merged = target._replace(
        aliases=target.aliases + source.aliases,
        commits=target.commits + source.commits,
        clones=target.clones + source.clones,
        mode=mode,
        isolated_by=() if people == {LOCAL} else tuple(sorted(people)),
    )
    for folder in folders_of(merged) if mode != "on" else ():
        work.tx.projects.set_folder_mode(folder, mode)
    return _rows(work, [work.tx.projects.save(merged)])[0] | {"moved": moved}


def _place(work: Work, reference: str | None, is_folder: bool) -> tuple[Place, str | None]:
    """What a reference leads to, and the folder that it stands for, if any."""
    here = work.context.site
    place = locate(work.tx, here, reference)
    if site := here and is_folder and here.at(reference or ""):
        return place, site.root or site.folder
    if place.stored is None:
        raise NotFound(
            f"{preview(reference or '', 80)!r} is neither a folder nor a project. "
            "`carryover project list` shows the projects."
        )
    return place, None


def _stored(work: Work, reference: str) -> Project:
    project = locate(work.tx, work.context.folder, reference).stored
    here = work.context.folder
    if project is None and here and (here / reference).is_dir():
        project = locate(work.tx, here / reference, None).stored
    if project:
        return project
    raise NotFound(f"Nothing is stored for {preview(reference, 80)!r}, so there is none to merge.")


def apply_to_projects_below(work: Work, folders: list[str], but: Project | None) -> list[Project]:
    settings, setter, changed = work.tx.projects.folder_modes(), _setter(work), []
    for project in work.tx.projects.all():
        own = folders_of(project)
        is_below = any(as_path(one).is_relative_to(top) for one in own for top in folders)
        mode = strictest(folder_mode(one, settings) for one in own)
        if is_below and project != but and (new := with_mode(project, mode, setter)) != project:
            changed.append(work.tx.projects.save(new))
    return changed


def _move_contents(work: Work, source: Project, target: Project) -> int:
    entries = work.tx.entries.find(EVERY_ENTRY._replace(project=source.id), "written")
    for entry in entries:
        change(work, entry._replace(project=target.id), "moved", f"from {source.name}")
    for topic in work.tx.topics.within(source.id):
        if topic.project != source.id:
            continue
        if same_name := work.tx.topics.named_in(target.id, topic.name):
            topic_edits.merge(work, topic, same_name)
        else:
            work.tx.topics.save(topic._replace(project=target.id))
    for session in work.tx.sessions.latest(source.id):
        work.tx.sessions.save(session._replace(project=target.id))
    return len(entries)


def _rows(work: Work, projects: list[Project]) -> list[Reply]:
    sizes = work.tx.entries.count_by("project", EntryFilter())
    return [
        compact(
            project_id=short_id(project.id),
            name=project.name,
            mode=project.mode,
            isolated_by=list(project.isolated_by),
            entries=sizes.get(project.id, 0),
            aliases=list(project.aliases),
        )
        for project in projects
    ]
