"""The step of `setup` that offers to import the history of the repositories that it finds."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from carryover.cli.terminal import progress_bar, say
from carryover.clients.files import shown
from carryover.memory import Memory
from carryover.model.errors import InvalidInput, ProjectOff
from carryover.model.projects import PATH
from carryover.text.quoting import counted


def import_repositories(memory: Memory, agree: Callable[[str], bool]) -> None:
    config = memory.config
    has_store = (config.home / "memory.db").exists() or config.values.get("database_url")
    if has_store and not config.server_url:
        waiting = _waiting(memory)
    else:
        # Until the user agrees, not even the store is created, and a server is sent nothing.
        with (
            TemporaryDirectory() as scratch,
            Memory(scratch, models="off", server_url="off", database_url="") as empty,
        ):
            waiting = _waiting(empty)
        is_off = memory.projects.is_kept_from_server
        waiting = {root: count for root, count in waiting.items() if not is_off(root)}
    if not waiting:
        return
    say("To import from git, so that recall can say why the code is as it is:")
    for folder, count in waiting.items():
        say(f"{shown(folder)}: {counted(count, 'commit')} with a reason, or reverted", indent=2)
    if not agree("Import these?"):
        return
    for folder in waiting:
        with progress_bar() as progress:
            run = memory.import_file(folder, "git", progress=progress).get("run")
        say(f"Imported {shown(folder)}. To take it back: carryover import --undo {run}")


def _waiting(memory: Memory) -> dict[Path, int]:
    """The new commits of the working folder's repository, and of one clone of each project."""
    here = Path.cwd().resolve()
    clones = [
        [Path(alias.removeprefix(PATH)) for alias in row["aliases"] if alias.startswith(PATH)]
        for row in memory.projects.all().get("projects", [])
    ]
    around = [folder for folder in (here, *here.parents) if folder != Path.home()]
    is_known = any(folder in around for folders in clones for folder in folders)
    waiting = {}
    for folders in clones if is_known else [*clones, around]:
        root = next((folder for folder in folders if (folder / ".git").exists()), None)
        # A repository may be empty, and a project off.
        with suppress(InvalidInput, ProjectOff), progress_bar() as progress:
            found = root and memory.import_file(root, "git", dry_run=True, progress=progress)
            if root and found and found["created"]:
                waiting[root] = found["created"]
    return waiting
