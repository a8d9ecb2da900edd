"""Creating, joining, listing and leaving spaces."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from carryover.entries.context import Context
from carryover.entries.membership import (
    Space,
    delete_space,
    find_space,
    require_local,
    save_space,
    spaces_of,
)
from carryover.model.errors import InvalidInput, ProjectOff
from carryover.model.ids import new_id, short_id
from carryover.model.replies import Reply, compact
from carryover.spaces import names
from carryover.spaces.clone import Clone, File, locked
from carryover.spaces.encryption import keep_key, key_file, open_clone
from carryover.spaces.format import FORMAT, MARKER, Marker
from carryover.spaces.git import GitFailed, Unsynced
from carryover.spaces.ledger import Ledger
from carryover.spaces.places import restrictions
from carryover.spaces.send import outgoing
from carryover.spaces.sync import damage_rows, deadline_of, sync_spaces
from carryover.store.transaction import Transaction
from carryover.system.whole_files import discard

# What a host puts in a new repository.
_STARTER_FILES = ("readme", "license", "licence", ".gitignore", ".gitattributes")
_BRANCHES_SEARCHED = 10
_HISTORY = (
    "Git history can't be erased: what has been sent stays readable there, even if forgotten."
)


class Invitation(NamedTuple):
    """As the user typed it."""

    name: str
    remote: str
    personal: bool = False
    author: str | None = None
    branch: str | None = None
    # A text that holds the key of an encrypted space.
    key: str | None = None


def create_space(context: Context, given: Invitation) -> Reply:
    """Start a space in a remote that is empty, or on a new branch of any remote."""
    return _enter(context, given, _start)


def join_space(context: Context, given: Invitation) -> Reply:
    return _enter(context, given, _find)


def leave_space(context: Context, name: str) -> Reply:
    """Stop syncing. The store keeps every entry, and so does the remote."""
    require_local(context)
    with context.read_everywhere() as work:
        space = find_space(work.tx, name)
    folder = space.folder(context)
    with locked(folder, deadline_of(context).seconds()):
        with context.write_everywhere() as work:
            unsent = outgoing(work.tx, space).entries
            Ledger(work.tx, space).clear()
            delete_space(work.tx, space)
        discard(folder)
        key_file(folder).unlink(missing_ok=True)
    with suppress(OSError):
        folder.with_suffix(".lock").unlink()
    hint = "Its entries stay here. Forgetting one now erases it here alone."
    return {"space": space.name, "left": True} | compact(unsent=unsent or None, hint=hint)


def list_spaces(context: Context) -> list[Reply]:
    require_local(context)
    with context.read() as work:
        return [_row(context, work.tx, space) for space in spaces_of(work.tx)]


def _enter(context: Context, given: Invitation, reach: Callable[[Clone, Space], Space]) -> Reply:
    remote = names.remote_address(given.remote, require_local(context))
    branch = names.branch_name(given.branch) if given.branch else ""
    name, device = names.space_name(given.name), short_id(new_id())
    space = Space(
        name, "", remote, branch, given.personal, "", device, encrypted=given.key is not None
    )
    with context.read_everywhere() as work:
        _require_new(work.tx, space)
    folder = space.folder(context)
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    clone = open_clone(context, space, deadline_of(context))
    try:
        if given.key is not None:
            keep_key(folder, given.key)
        author = given.author or context.config.text("author") or clone.user_name()
        space = reach(clone, space._replace(author=names.author_name(author)))
        _enrol(context, space)
    except BaseException as error:
        discard(folder)
        key_file(folder).unlink(missing_ok=True)
        if isinstance(error, Unsynced | GitFailed):
            reason = error.reason if isinstance(error, GitFailed) else error
            raise InvalidInput(f"Can't use {remote}, so nothing was set up. {reason}") from None
        raise
    [outcome] = sync_spaces(context, name)
    context.catch_up(limit=None)
    advice = _HISTORY if space.personal else "None of your entries goes until you share its topic."
    return outcome | _about(space) | {"hint": advice}


def _start(clone: Clone, space: Space) -> Space:
    default, branches = clone.branches()
    branch = names.branch_name(space.branch or default or "main")
    tip = clone.fetch(branch)
    if any(file.path == MARKER for file in tip or ()):
        raise InvalidInput(f"{space.remote} holds a space already. Join it instead.")
    is_in_use = not all(map(_is_starter, tip or ())) or (
        branches and tip is None and not space.branch
    )
    if is_in_use:
        raise InvalidInput(
            f"{space.remote} holds other work. Use an empty repository, or name a new branch."
        )
    marker = Marker(v=FORMAT, id=new_id(), personal=space.personal, encrypted=space.encrypted)
    if not clone.push(branch, marker.as_file(), space.author, first=tip is None):
        raise InvalidInput(f"Someone else has just pushed to {space.remote}. Try joining it.")
    return space._replace(id=marker.id, branch=branch)


def _find(clone: Clone, space: Space) -> Space:
    for branch in [space.branch] if space.branch else _likeliest(*clone.branches()):
        if marker := clone.marker(clone.fetch(branch) or []):
            if marker.personal != space.personal:
                raise InvalidInput(
                    "That is a personal space, which would take all your memory. "
                    "If it is yours, join it with --personal."
                    if marker.personal
                    else "That is a team's space. Join it without --personal."
                )
            return space._replace(id=marker.id, branch=branch)
    raise InvalidInput(f"No space was found in {space.remote}. Create one, or name its branch.")


def _likeliest(default: str | None, branches: Sequence[str]) -> list[str]:
    ordered = sorted(branches, key=lambda branch: branch != default)
    return ordered[:_BRANCHES_SEARCHED]


def _is_starter(file: File) -> bool:
    return "/" not in file.path and file.path.lower().startswith(_STARTER_FILES)


def _require_new(tx: Transaction, space: Space) -> None:
    for other in spaces_of(tx):
        if other.name.casefold() == space.name.casefold():
            raise InvalidInput(
                f"You have a space named {other.name}. Use another name, or leave it."
            )
        if other.id == space.id:
            raise InvalidInput(f"You have joined that space already, as {other.name}.")


def _enrol(context: Context, space: Space) -> None:
    home = None
    if not space.personal:
        with suppress(ProjectOff), context.write() as work:
            home = work.project_id if work.place.mode == "on" else None
    with context.write_everywhere() as work:
        _require_new(work.tx, space)
        save_space(work.tx, space)
        epoch, number = work.tx.log.cursor()
        Ledger(work.tx, space).advance(
            epoch=epoch,
            number=0 if space.personal else number,
            home_project=home,
            restrictions=restrictions(work.tx),
        )


def _about(space: Space) -> Reply:
    return compact(
        personal=space.personal, encrypted=space.encrypted, branch=space.branch, author=space.author
    )


def _row(context: Context, tx: Transaction, space: Space) -> Reply:
    ledger = Ledger(tx, space)

    def named(topic_ids: Sequence[str]) -> list[str]:
        return sorted(topic.name for topic in tx.topics.by_id(topic_ids).values())

    decided = {*space.shared, *space.unshared}
    heard = [] if space.personal else [topic for topic in ledger.topics() if topic not in decided]
    return compact(
        space=space.name,
        remote=space.remote,
        **_about(space),
        key_file=space.encrypted and str(key_file(space.folder(context))),
        device=space.device,
        **ledger.outcome(),
        shared=named(space.shared),
        receiving_only=named(heard),
        damaged=damage_rows(dict(ledger.progress().damaged)),
    )
