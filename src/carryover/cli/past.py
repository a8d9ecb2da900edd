"""The step of `setup` that offers to import what the clients have kept until now."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

from carryover.cli.terminal import progress_bar, say
from carryover.clients.client import Client
from carryover.clients.files import shown
from carryover.memory import Memory
from carryover.system.config import Config
from carryover.system.hook_files import folder_of
from carryover.system.settings import DEFAULTS
from carryover.text.quoting import counted

_SKIPS_SHOWN = 5


def import_past(
    config: Config, clients: list[Client], dry_run: bool, agree: Callable[[str], bool]
) -> None:
    folders = {client.name: client.folder for client in clients}
    with _opened(config, dry_run) as memory:
        projects = memory.history.survey(folders)
        if not any(past.is_importable for past in projects):
            return
        say("To import from before Carryover, with credentials taken out:")
        for past in projects:
            counts = {"session": len(past.sessions), "memory file": past.memories}
            say(_line(past.name, past.folder, counts, past.is_off), indent=2)
        if not agree("Import these?"):
            return
        with progress_bar() as progress:
            reply = memory.history.bring_in(projects, progress)
    created = counted(reply["created"], "entry", "entries")
    say(f"Imported {created}, and updated {reply['updated']:,}.")
    for skip in reply.get("skips", [])[:_SKIPS_SHOWN]:
        say(f"Skipped in {skip['where']}: {skip['reason']}", indent=2)
    if reply["skipped"] > _SKIPS_SHOWN:
        say(f"And {reply['skipped'] - _SKIPS_SHOWN:,} more.", indent=2)
    if "run" in reply:
        say(f"To take it back: carryover import --undo {reply['run']}")


@contextmanager
def _opened(config: Config, dry_run: bool) -> Iterator[Memory]:
    """A dry run must not even create the store."""
    with TemporaryDirectory() as scratch:
        is_new = dry_run and not (config.server_url or (config.home / "memory.db").exists())
        if is_new and (notes := folder_of(config.home, "off")).is_dir():
            # Sessions that were off must not be counted.
            copytree(notes, folder_of(Path(scratch), "off"))
        settings = {name: value for name, value in config.values.items() if name in DEFAULTS}
        with Memory(scratch if is_new else config.home, folder=Path.home(), **settings) as memory:
            yield memory


def _line(project: str, folder: Path | None, counts: dict[str, int], is_off: bool) -> str:
    found = ", ".join(counted(number, name) for name, number in counts.items() if number)
    if folder is None:
        return f"{project}: {found}, left out as the project's folder can't be found"
    left_out = ", left out as memory is off there" if is_off else ""
    return f"{project} ({shown(folder)}): {found}{left_out}"
