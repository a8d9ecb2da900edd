"""Which project a call is about: the working folder's, or the one that an argument names."""

import os
from functools import lru_cache
from pathlib import Path, PurePath
from typing import NamedTuple

from carryover.git.sites import Head, LocalSite, Site
from carryover.model.errors import InvalidInput
from carryover.model.ids import id_prefix, new_id, short_id
from carryover.model.projects import (
    NAME,
    PATH,
    REMOTE,
    as_path,
    folder_mode,
    folders_of,
    has_remote,
    normalise_remote,
    strictest,
    with_mode,
)
from carryover.model.records import Project, ProjectMode
from carryover.store.transaction import Transaction
from carryover.text.scrubber import Scrubber


class Place(NamedTuple):
    # As it should be stored; None outside any project.
    project: Project | None
    # As it is stored; None until something has been saved in it.
    stored: Project | None
    mode: ProjectMode
    # Where its files are, if the caller has them.
    site: Site | None = None
    # The projects that have this one as a submodule. Their entries apply here too.
    parents: tuple[str, ...] = ()

    @property
    def checkout(self) -> Head | None:
        return self.site.checkout if self.site else None

    @property
    def root(self) -> Path | None:
        """Of its files, if they are on this machine."""
        return Path(self.site.root) if isinstance(self.site, LocalSite) else None


NOWHERE = Place(None, None, "on")
# How many of its clones a project is recognised by.
_KEPT = 20


def locate(tx: Transaction, where: Site | Path | None, reference: str | None) -> Place:
    """Only a caller on this machine has a path opened."""
    site = LocalSite(where) if isinstance(where, Path) else where
    if not reference:
        return _of_site(tx, site) if site else NOWHERE
    if named := site and site.at(reference):
        return _of_site(tx, named)
    here = _of_site(tx, site) if site else NOWHERE
    known = _known(tx, reference, here.project)
    if known is None:
        alias, name = _alias_and_name(reference)
        return Place(Project(new_id(), name, (alias,)), None, "on")
    if here.project and known.id == here.project.id:
        return here
    roots = filter(os.path.isdir, folders_of(known) if isinstance(site, LocalSite) else ())
    there = next((LocalSite(Path(root)) for root in roots), None)
    return Place(known, known, known.mode, there if there and there.root else None)


def _of_site(tx: Transaction, site: Site) -> Place:
    settings, checkout = tx.projects.folder_modes(), site.checkout
    if not site.root:
        return NOWHERE._replace(mode=strictest([site.mode, folder_mode(site.folder, settings)]))

    base, remote = site.repository, checkout and checkout.remote
    aliases = [_alias(PATH, base), *([_alias(REMOTE, remote)] if remote else [])]
    stored = _owner(tx, aliases, checkout)
    project = stored or Project(new_id(), Scrubber().text(as_path(remote or base).name))
    parent = _of_site(tx, outer) if (outer := site.outer()) else NOWHERE
    modes = (folder_mode(path, settings) for path in (site.folder, base))
    mode = strictest([project.mode, parent.mode, site.mode, *modes])
    # The folder is now this project's, whatever lay there before. A remote stays with its first.
    own = [aliases[0], *(alias for alias in aliases[1:] if not tx.projects.with_alias(alias))]
    project = project._replace(aliases=tuple(dict.fromkeys((*project.aliases, *own))))
    if mode != project.mode:
        project = with_mode(project, mode, tx.person)
    parents = (*([parent.stored.id] if parent.stored else []), *parent.parents)
    return Place(_with_history(project, checkout), stored, mode, site, parents)


def _owner(tx: Transaction, aliases: list[str], checkout: Head | None) -> Project | None:
    """The project that a folder holds: by its remote, by its path, or else by its history."""
    by_path, *by_remote = (tx.projects.with_alias(alias) for alias in aliases)
    remotes = next(iter(by_remote), None)
    if by_path and by_path != remotes and _was_replaced(by_path, checkout):
        by_path = None
    # A folder that gained its remote later stays the project that it was.
    if by_path and not has_remote(by_path):
        return by_path
    return remotes or by_path or (_moved(tx, checkout) if checkout else None)


def _was_replaced(project: Project, checkout: Head | None) -> bool:
    """Whether the repository that a project had in a folder has given way to something else."""
    if not project.clones or (checkout and checkout.mark in project.clones):
        return False
    return not (checkout and project.commits) or checkout.has_any(project.commits) is False


def _moved(tx: Transaction, checkout: Head) -> Project | None:
    """A copy is a project of its own: only one that is no longer where it was can have moved."""
    mark = checkout.mark
    for project in tx.projects.all():
        if mark in project.clones:
            return project
        could_be = project.commits and not has_remote(project)
        could_be = could_be and not checkout.is_beside(folders_of(project), project.clones)
        if could_be and checkout.has_any(project.commits):
            return project
    return None


def _with_history(project: Project, checkout: Head | None) -> Project:
    if checkout is None or (checkout.mark in project.clones and project.commits):
        return project
    clones = dict.fromkeys((*project.clones, checkout.mark))
    commits = dict.fromkeys(filter(None, (*project.commits, checkout.lasting_commit)))
    return project._replace(clones=tuple(clones)[-_KEPT:], commits=tuple(commits)[-_KEPT:])


def settle_in(tx: Transaction, place: Place) -> Place:
    """Store the project if it is new, or has changed. It takes its folder from any other."""
    if place.project is None or place.project == place.stored:
        return place
    for alias in place.project.aliases:
        former = tx.projects.with_alias(alias)
        if former and former.id != place.project.id and alias.startswith(PATH):
            tx.projects.save(
                former._replace(aliases=tuple(a for a in former.aliases if a != alias))
            )
    saved = tx.projects.save(place.project)
    return place._replace(project=saved, stored=saved)


def _known(tx: Transaction, reference: str, here: Project | None) -> Project | None:
    prefix = id_prefix(reference)
    matches = tx.projects.with_prefix(prefix) if prefix else []
    if not matches:
        aliases = (reference, _alias_and_name(reference)[0])
        if owner := next(filter(None, map(tx.projects.with_alias, aliases)), None):
            return owner
        if here and here.name.casefold() == reference.casefold():
            return here
        matches = tx.projects.named(reference)
    if len(matches) > 1:
        ids = ", ".join(short_id(project.id) for project in matches)
        raise InvalidInput(f"project: {reference!r} fits several projects. Use an id: {ids}.")
    return matches[0] if matches else None


def _alias_and_name(reference: str) -> tuple[str, str]:
    if PurePath(reference).is_absolute():
        return _alias(PATH, str(PurePath(reference))), PurePath(reference).name or reference
    remote = normalise_remote(reference)
    if "." in remote.partition("/")[0] and "/" in remote:
        return _alias(REMOTE, remote.lower()), remote.rpartition("/")[2]
    return _alias(NAME, reference.casefold()), reference


@lru_cache(maxsize=64)
def _alias(kind: str, value: str) -> str:
    """In the form that the store keeps it, so that it is found again."""
    return Scrubber().text(kind + value)
