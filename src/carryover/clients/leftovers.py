"""What is still on the machine once the clients are disconnected, and erasing Carryover's data."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from carryover.clients.client import Client
from carryover.clients.connector import BACKUPS
from carryover.clients.distillers import RUNNER_LOCK
from carryover.clients.files import shown
from carryover.clients.launcher import Launcher
from carryover.clients.parts import SERVER_NAME, Server
from carryover.clients.targets import Settings
from carryover.model.errors import InvalidInput
from carryover.system.config import Config
from carryover.system.model_cache import cache_root
from carryover.system.whole_files import discard

# CARRYOVER_HOME may name a folder that holds other things too, so only these are erased.
_OWN_NAMES = (
    "memory.db*", "config.toml", "clients.json", BACKUPS, "backups", "hooks", "spaces", "remote",
)  # fmt: skip
_RUN_SECONDS = 60


def own_data(config: Config) -> list[Path]:
    """What `--purge` erases."""
    if Path.home().resolve().is_relative_to(config.home.resolve()):
        raise InvalidInput(
            f"CARRYOVER_HOME is {config.home}, where Carryover can't tell its files from yours. "
            "Run again without --purge, and delete them yourself."
        )
    paths = [path for name in _OWN_NAMES for path in sorted(config.home.glob(name))]
    # Any other cache may be serving another store.
    usual = config.home == Path.home() / ".carryover" and "model_cache" not in config.values
    return [*paths, cache_root(config)] if usual and cache_root(config).exists() else paths


def erase(config: Config) -> None:
    from filelock import FileLock, Timeout

    paths = own_data(config)
    if config.home.is_dir():
        # Without its settings, a background run is the last. It must not outlive the store.
        config.file.unlink(missing_ok=True)
        lock = FileLock(config.home / RUNNER_LOCK)
        with suppress(Timeout):
            lock.acquire(timeout=_RUN_SECONDS)
        _erase_all(own_data(config))
        lock.release()
        paths = [config.home / RUNNER_LOCK]
    _erase_all(paths)
    with suppress(OSError):
        config.home.rmdir()


def _erase_all(paths: list[Path]) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            # `discard` copes with git's read-only files. If it fails, `rmtree` says why.
            if not discard(path):
                shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def leftovers(config: Config, launcher: Launcher, clients: list[Client]) -> Iterator[str]:
    for client in clients:
        with suppress(InvalidInput):
            yield from _in_client(client)
    if any(config.home.glob("memory.db")):
        yield f"your memories and settings, in {shown(config.home)} (--purge erases them)"
    elif config.home.exists():
        yield f"the folder {shown(config.home)}"
    if (config.home / BACKUPS).exists():
        yield f"copies of the clients' earlier settings, in {shown(config.home / BACKUPS)}"
    if config.server_url:
        yield "your memories on the server, and your key here (`setup --server off` deletes that)"
    elif config.database_url:
        yield "your memories, in the PostgreSQL database: drop it yourself"
    if cache_root(config).exists():
        yield f"the models, in {shown(cache_root(config))}"
    yield f"the program, {shown(Path(launcher.words[0]))}"


def _in_client(client: Client) -> Iterator[str]:
    if removal := client.plugin_removal():
        yield f"the plugin in {client.title}: run `{removal}`"
    for target in client.targets():
        if target.programs():
            yield f"{client.title}'s connection, in {shown(target.path)}"
        elif isinstance(target, Settings):
            tables = (part.table for part in target.parts if isinstance(part, Server))
            if any(target.table(table).get(SERVER_NAME) for table in tables):
                yield f"a server named {SERVER_NAME} that setup didn't add: {shown(target.path)}"
