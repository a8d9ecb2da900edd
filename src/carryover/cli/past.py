"""The step of `setup` that offers to import what the clients have kept until now."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from carryover.cli.terminal import progress_bar, say
from carryover.clients.catalog import Client
from carryover.clients.files import shown
from carryover.entries.context import Context, open_context
from carryover.system.config import Config
from carryover.text.quoting import counted
from carryover.transfer.history import Past, import_past, survey
from carryover.transfer.past_sessions import has_past

_SKIPS_SHOWN = 5


def offer_past(
    config: Config, clients: list[Client], dry_run: bool, agree: Callable[[str], bool]
) -> None:
    folders = {client.name: client.folder for client in clients}
    if not has_past(folders):
        return
    with _opened(config, dry_run) as context:
        projects = survey(context, folders)
        if not any(past.is_importable for past in projects):
            return
        say("To import from before Carryover, with credentials taken out:")
        for past in projects:
            say(_line(past), indent=2)
        if not agree("Import these?"):
            return
        with progress_bar() as progress:
            reply = import_past(context, projects, progress)
    created = counted(reply["created"], "entry", "entries")
    say(f"Imported {created}, and updated {reply['updated']:,}.")
    for skip in reply.get("skips", [])[:_SKIPS_SHOWN]:
        say(f"Skipped in {skip['where']}: {skip['reason']}", indent=2)
    if reply["skipped"] > _SKIPS_SHOWN:
        say(f"And {reply['skipped'] - _SKIPS_SHOWN:,} more.", indent=2)
    if "run" in reply:
        say(f"To take it back: carryover import --undo {reply['run']}")


@contextmanager
def _opened(config: Config, dry_run: bool) -> Iterator[Context]:
    """A dry run must not even create the store."""
    with TemporaryDirectory() as scratch:
        if dry_run and not (config.home / "memory.db").exists():
            config = config._replace(home=Path(scratch))
        context = open_context(config, Path.home())
        with closing(context.store):
            yield context


def _line(past: Past) -> str:
    counts = {"session": len(past.sessions), "memory file": past.memories}
    found = ", ".join(counted(number, name) for name, number in counts.items() if number)
    if past.folder is None:
        return f"{past.name}: {found}, left out as the project's folder can't be found"
    left_out = ", left out as memory is off there" if past.is_off else ""
    return f"{past.name} ({shown(past.folder)}): {found}{left_out}"
