"""Which project a call is about: the working folder's, or the one that an argument names."""

import os
from functools import lru_cache
from pathlib import Path, PurePath
from typing import NamedTuple

from carryover.git.checkout import Checkout, find_checkout
from carryover.model.errors import InvalidInput
from carryover.model.ids import id_prefix, new_id, short_id
from carryover.model.projects import (
    NAME,
    PATH,
    REMOTE,
    folder_mode,
    folders_of,
    has_remote,
    normalise_remote,
    strictest,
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
    # Where its files are, if they are on this machine.
    root: Path | None = None
    checkout: Checkout | None = None
    # The projects that have this one as a submodule. Their entries apply here too.
    parents: tuple[str, ...] = ()


NOWHERE = Place(None, None, "on")
# How many of its clones a project is recognised by.
_KEPT = 20


def locate(tx: Transaction, folder: Path | None, reference: str | None) -> Place:
    """With no folder, as on a remote server, no path is ever opened."""
    if not reference:
        return _of_folder(tx, folder) if folder else NOWHERE
    if folder and _looks_like_path(reference, folder):
        return _of_folder(tx, folder / os.path.expanduser(reference))
    here = _of_folder(tx, folder) if folder else NOWHERE
    known = _known(tx, reference, here.project)
    if known is None:
        alias, name = _alias_and_name(reference)
        return Place(Project(new_id(), name, (alias,)), None, "on")
    if here.project and known.id == here.project.id:
        return here
    roots = (Path(root) for root in folders_of(known) if folder and os.path.isdir(root))
    root = next(roots, None)
    return Place(known, known, known.mode, root, find_checkout(root) if root else None)


def _of_folder(tx: Transaction, folder: Path) -> Place:
    folder = Path(os.path.realpath(folder))
    settings = tx.projects.folder_modes()
    checkout = find_checkout(folder)
    # A home folder kept in git must not make one project of everything under it.
    if checkout and _is_no_project(checkout.root):
        checkout = None
    if not checkout and _is_no_project(folder):
        return NOWHERE._replace(mode=folder_mode(str(folder), settings) or "on")

    base = checkout.repository if checkout else folder
    remote = checkout and checkout.remote
    aliases = [_alias(PATH, str(base)), *([_alias(REMOTE, remote)] if remote else [])]
    stored = _owner(tx, aliases, checkout)
    project = stored or Project(new_id(), Scrubber().text(PurePath(remote or base).name))
    outer = checkout and checkout.superproject()
    parent = _of_folder(tx, outer.root) if outer else NOWHERE
    modes = (folder_mode(str(path), settings) for path in (folder, base))
    mode = strictest([project.mode, parent.mode, *modes])
    # The folder is now this project's, whatever lay there before. A remote stays with its first.
    own = [aliases[0], *(alias for alias in aliases[1:] if not tx.projects.with_alias(alias))]
    project = project._replace(aliases=tuple(dict.fromkeys((*project.aliases, *own))), mode=mode)
    parents = (*([parent.stored.id] if parent.stored else []), *parent.parents)
    root = checkout.root if checkout else folder
    return Place(_with_history(project, checkout), stored, mode, root, checkout, parents)


def _owner(tx: Transaction, aliases: list[str], checkout: Checkout | None) -> Project | None:
    """The project that a folder holds: by its remote, by its path, or else by its history."""
    by_path, *by_remote = (tx.projects.with_alias(alias) for alias in aliases)
    remotes = next(iter(by_remote), None)
    if by_path and by_path != remotes and _was_replaced(by_path, checkout):
        by_path = None
    # A folder that gained its remote later stays the project that it was.
    if by_path and not has_remote(by_path):
        return by_path
    return remotes or by_path or (_moved(tx, checkout) if checkout else None)


def _was_replaced(project: Project, checkout: Checkout | None) -> bool:
    """Whether the repository that a project had in a folder has given way to something else."""
    if not project.clones or (checkout and checkout.mark in project.clones):
        return False
    return not (checkout and project.commits) or checkout.has_any(project.commits) is False


def _moved(tx: Transaction, checkout: Checkout) -> Project | None:
    """A copy is a project of its own: only one that is no longer where it was can have moved."""
    mark = checkout.mark
    for project in tx.projects.all():
        if mark in project.clones:
            return project
        could_be = project.commits and not has_remote(project) and not _is_in_place(project)
        if could_be and checkout.has_any(project.commits):
            return project
    return None


def _is_in_place(project: Project) -> bool:
    checkouts = (find_checkout(Path(folder)) for folder in folders_of(project))
    return any(checkout and checkout.mark in project.clones for checkout in checkouts)


def _with_history(project: Project, checkout: Checkout | None) -> Project:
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


def _looks_like_path(reference: str, folder: Path) -> bool:
    if reference.startswith((".", "~")) or PurePath(reference).is_absolute():
        return True
    return len(PurePath(reference).parts) > 1 and os.path.isdir(folder / reference)


def _is_no_project(folder: Path) -> bool:
    return folder == folder.parent or folder == Path(os.path.realpath(os.path.expanduser("~")))
