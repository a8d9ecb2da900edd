"""`carryover setup`."""

import json
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from carryover.cli.past import import_past
from carryover.cli.repositories import import_repositories
from carryover.cli.server import choose_server
from carryover.cli.switching import choose_models
from carryover.cli.terminal import can_ask, complain, say
from carryover.clients.catalog import NAMES, all_clients, client_named
from carryover.clients.client import Client
from carryover.clients.connector import BACKUPS, Change, Connector
from carryover.clients.extras import TmemLauncher, has_other_tmem
from carryover.clients.files import shown
from carryover.clients.given_settings import save_settings, unsaved_settings
from carryover.clients.launcher import find_launcher, folder_for_path, may_vanish
from carryover.clients.leftovers import erase, leftovers, own_data
from carryover.memory import Memory
from carryover.model.errors import InvalidInput, ModelUnavailable
from carryover.system.config import load_config


@click.command("setup")
@click.option(
    "--client",
    "names",
    multiple=True,
    type=click.Choice(NAMES, case_sensitive=False),
    help="Only this client; may be repeated. Default: all that are installed.",
)
@click.option("--yes", "-y", is_flag=True, help="Don't ask.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--remove", is_flag=True, help="Disconnect the clients. Memories are kept.")
@click.option("--purge", is_flag=True, help="With --remove: also erase all memories, for good.")
@click.option(
    "--no-import", is_flag=True, help="Don't offer to import past sessions or git history."
)
@click.option(
    "--server",
    metavar="URL",
    help="Use this remote Carryover in place of a local store, or with `off` stop. Its key is "
    "asked for, or read from CARRYOVER_SERVER_KEY.",
)
def command(
    names: tuple[str, ...],
    yes: bool,
    dry_run: bool,
    remove: bool,
    purge: bool,
    no_import: bool,
    server: str | None,
) -> int:
    """Fetch the models, connect your clients and import their past, after showing each change."""
    if purge and (names or not remove):
        raise click.UsageError("--purge goes with --remove, and without --client.")
    clients = [client_named(name) for name in dict.fromkeys(names)]
    if remove and server:
        raise click.UsageError("--server goes without --remove. To leave one: --server off.")
    setup = _Setup(choose_server(Memory(), server, dry_run) if server else Memory(), yes, dry_run)
    if remove:
        setup.remove(clients or all_clients(), purge)
    else:
        clients = clients or [client for client in all_clients() if client.is_installed]
        setup.install(clients, with_past=not no_import)
    if dry_run:
        say("A dry run: nothing was changed.")
    return 1 if setup.failed else 0


class _Setup:
    def __init__(self, memory: Memory, yes: bool, dry_run: bool) -> None:
        self._memory, self._yes, self._dry_run = memory, yes, dry_run
        self._config = config = memory.config
        self._launcher = find_launcher(config.home)
        self._connector = Connector(config.home, self._launcher, memory.now)
        self.failed = False

    def install(self, clients: list[Client], with_past: bool) -> None:
        self._keep_settings()
        before, self._memory = self._memory, choose_models(self._memory, self._dry_run)
        self._config = self._memory.config
        if not (self._dry_run or self._config.server_url):
            _fetch(self._memory)
        if self._memory is not before and self._memory.models.waiting():
            self._memory.models.embed_apart()
        if not clients:
            self._show_entry()
        connected = self._change(clients, remove=False)
        self._ask_about_tmem()
        self._ask_about_distilling()
        if with_past:
            import_past(self._config, clients, self._dry_run, partial(self._agree, default=True))
            import_repositories(self._memory, partial(self._agree, default=True))
        if self._dry_run:
            return
        self._try_server()
        self._advise(connected)

    def remove(self, clients: list[Client], purge: bool) -> None:
        self._change([*clients, *self._unneeded_tmem(clients)], remove=True)
        if purge and not self.failed and (data := own_data(self._config)):
            _list("To erase for good, every memory included:", [shown(path) for path in data])
            if self._agree("Erase all of this?", default=False):
                erase(self._config)
                say("Erased. Close any client that is still running, or it will start a new store.")
        if not self._dry_run:
            _list("What remains:", list(leftovers(self._config, self._launcher, all_clients())))

    def _ask_about_tmem(self) -> None:
        tmem = TmemLauncher()
        if self._config.server_url or has_other_tmem() or not self._connector.plan(tmem):
            return
        if self._show_plan(tmem, remove=False) and self._agree(
            "Add it? Only agents with tmem's skills need it.", default=True
        ):
            self._apply(tmem, remove=False)
            if not shutil.which("tmem"):
                say(f"For agents to find it, add {shown(tmem.folder)} to your PATH.")

    def _ask_about_distilling(self) -> None:
        """It is asked once, as either answer is kept."""
        if "distil" in self._config.values:
            return
        cap = self._config.number("distil_chars_per_day")
        say("To distil memories, conversations go back to the client that held them, redacted.")
        say(f"Its small model reads up to {cap:,} characters a day, on your plan or API key.")
        agreed = self._agree("Distil conversations in the background?", default=True)
        if agreed or (can_ask() and not self._dry_run):
            save_settings(self._config, {"distil": "on" if agreed else "off"})
            say(f"Distilling is {'on' if agreed else 'off'}: distil in {shown(self._config.file)}.")

    def _unneeded_tmem(self, leaving: list[Client]) -> list[Client]:
        """It goes with the last client."""
        names = {client.name for client in leaving}
        staying = (client for client in all_clients() if client.name not in names)
        with suppress(InvalidInput):
            if not any(self._connector.plan(client, remove=True) for client in staying):
                return [TmemLauncher()]
        return []

    def _keep_settings(self) -> None:
        if (
            (url := self._config.server_url)
            and url != load_config(self._config.home, {}).server_url
            and not self._dry_run
        ):
            say("Warning: CARRYOVER_SERVER_URL isn't kept for your clients. Use --server URL.")
        if settings := unsaved_settings(self._config):
            if not self._dry_run:
                save_settings(self._config, settings)
            # Names only: a database URL holds a password.
            verb = "To keep" if self._dry_run else "Kept"
            say(f"{verb} in {shown(self._config.file)}, for every client: {', '.join(settings)}.")

    def _change(self, clients: list[Client], remove: bool) -> list[Client]:
        """The clients that were changed."""
        pending = [client for client in clients if self._show_plan(client, remove)]
        if not pending:
            return []
        backups = shown(self._config.home / BACKUPS)
        say(f"Everything else in these files stays, and each is first copied to {backups}.")
        if not self._agree("Make these changes?", default=True):
            return []
        return [client for client in pending if self._apply(client, remove)]

    def _show_plan(self, client: Client, remove: bool) -> bool:
        try:
            changes = self._connector.plan(client, remove)
        except InvalidInput as error:
            return self._refuse(client, error)
        if changes:
            _list(client.title, [_describe(change) for change in changes])
        elif not remove:
            how = " by the plugin" if client.plugin_removal() else ""
            say(f"{client.title} is connected{how}.")
        return bool(changes)

    def _apply(self, client: Client, remove: bool) -> bool:
        try:
            self._connector.apply(client, remove)
        except InvalidInput as error:
            return self._refuse(client, error)
        say(f"{'Disconnected' if remove else 'Connected'} {client.title}.")
        return True

    def _refuse(self, client: Client, error: InvalidInput) -> bool:
        complain(f"{client.title}: {error}")
        self.failed = True
        return False

    def _agree(self, question: str, default: bool) -> bool:
        if self._dry_run:
            return False
        if self._yes:
            return True
        if can_ask():
            return click.confirm(question, default=default)
        say("Not done, as there is no terminal to ask in. Run again with --yes.")
        return False

    def _show_entry(self) -> None:
        say("Found no client. Name one with --client, or give any MCP client this server:")
        say(json.dumps({"mcpServers": {"carryover": self._launcher.server_entry()}}, indent=2))

    def _try_server(self) -> None:
        from carryover.clients.trial import save_and_recall

        if self._config.server_url:
            # A trial would leave its memory in the workspace.
            say(f"It works: clients use {self._memory.admin.greet_server()}.")
            return
        how = "by meaning" if save_and_recall(self._launcher, self._config) else "by keyword"
        say(f"It works: a server on a scratch store saved a memory and recalled it {how}.")

    def _advise(self, connected: list[Client]) -> None:
        steps = [f"{client.title}: {client.next_step}" for client in connected]
        program = shown(Path(self._launcher.words[0]))
        if connected and may_vanish(self._launcher):
            steps.append(f"Clients run {program}. To have them outlive it, run `make start`.")
        if not shutil.which("carryover"):
            folder = shown(folder_for_path(self._launcher))
            steps.append(f"To run `carryover` yourself, add {folder} to your PATH.")
        _list("Next:", steps)


def _fetch(memory: Memory) -> None:
    try:
        memory.admin.fetch_models()
    except ModelUnavailable as error:
        say(f"Warning: {error} Until then, search is by keyword.")


def _describe(change: Change) -> str:
    path = shown(change.target.path)
    if change.after is None:
        return f"delete {path}"
    if change.removes:
        return f"edit {path}: take out {change.target.summary}"
    return f"{'create' if change.before.text is None else 'edit'} {path}: {change.target.summary}"


def _list(heading: str, lines: list[str]) -> None:
    if lines:
        say("\n  ".join([heading, *lines]))
