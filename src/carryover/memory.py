"""`Memory`, the public library. The MCP tools and the commands are this, rendered."""

import copy
import os
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TextIO, cast

from carryover.arguments.methods import StrPath
from carryover.entries.context import Clock, open_context, system_clock
from carryover.model.errors import InvalidArgument, InvalidInput
from carryover.model.replies import Reply
from carryover.replies.transfer import ExportReply, ImportReply, UndoImportReply
from carryover.signatures import Verbs
from carryover.system.config import Config, load_config
from carryover.system.settings import DEFAULTS

if TYPE_CHECKING:
    from carryover.admin.api import Admin
    from carryover.admin.keys import Keys
    from carryover.admin.models import Models
    from carryover.admin.projects import Projects
    from carryover.browse.api import Browse
    from carryover.consolidation.api import Consolidation
    from carryover.records.api import Records
    from carryover.spaces.api import Spaces
    from carryover.transfer.history import History


class Memory(Verbs):
    """One conversation with the store. Safe to share between threads.

    Each verb takes the arguments of the MCP tool of the same name, and returns its reply. A failure
    raises a `CarryoverError` and changes nothing.

    Args:
        home: The store's folder. Default: `CARRYOVER_HOME`, or `~/.carryover`.
        folder: The working folder, which decides the project. Default: the current one.
        project: An id, name or path that overrides the folder's project.
        clock: Gives the current time. One without a time zone is taken as local.
        settings: Any key of `config.toml`, such as `models="off"` or `workspace="acme"`.
    """

    def __init__(
        self,
        home: StrPath | None = None,
        *,
        folder: StrPath | None = None,
        project: StrPath | None = None,
        clock: Clock = system_clock,
        **settings: Any,
    ) -> None:
        _refuse_unknown(settings)
        config = load_config(home, os.environ, **settings)
        here = Path(folder).expanduser().absolute() if folder else _cwd()
        context = open_context(config, here, lambda: clock().astimezone(UTC))
        bound = os.fspath(project) if project else None
        self._context = context._replace(project=bound)

    def import_file(
        self,
        path: StrPath,
        format: str | None = None,
        dry_run: bool = False,
        project: StrPath | None = None,
        date_order: str | None = None,
        progress: Callable[[str, int, int | None], None] | None = None,
    ) -> ImportReply:
        """Bring in a file or folder of memories. They are searchable when this returns.

        `date_order`, "dmy" or "mdy", says how to read 03/04/2026 where the file doesn't show it.
        `progress` is called with the stage, how much is done, and the total if it is known.
        """
        from carryover.transfer.import_file import import_file
        from carryover.transfer.report import unwatched

        reply = import_file(
            self._context,
            Path(path),
            format,
            dry_run=dry_run,
            project=os.fspath(project) if project else None,
            date_order=date_order,
            progress=progress or unwatched,
        )
        return cast(ImportReply, reply)

    def undo_import(self, run: str) -> UndoImportReply:
        """Take back an import, by the `run` of its reply."""
        from carryover.transfer.undo import undo

        return cast(UndoImportReply, undo(self._context, run))

    def export(
        self, output: StrPath | TextIO, format: str = "jsonl", project: StrPath | None = None
    ) -> ExportReply:
        """Write the whole store, or one project, to a path or an open text file."""
        from carryover.transfer.export import export

        target = Path(output) if isinstance(output, str | os.PathLike) else output
        named = os.fspath(project) if project else None
        return cast(ExportReply, export(self._context, target, format, named))

    def call(self, verb: str, arguments: Mapping[str, Any]) -> Reply | str:
        """Run a verb by name, with arguments as an agent sent them."""
        from carryover.arguments.verbs import VERBS
        from carryover.verbs.table import function_of

        if verb not in VERBS:
            raise InvalidArgument(f"There is no verb {verb!r}. Use: {', '.join(VERBS)}.")
        try:
            given = VERBS[verb].arguments.read(arguments)
            if server := self._context.server:
                from carryover.verbs.sent import send

                reply = send(self._context, server, verb, given)
            else:
                reply = function_of(verb)(self._context, given)
        except InvalidInput:
            # Here, because an answer of the wrong shape never reaches its verb.
            if verb == "consolidate" and arguments.get("action") == "commit":
                from carryover.consolidation.runs import note_refusal

                note_refusal(self._context)
            raise
        if verb == "wake" and (project := getattr(given, "project", None)):
            self._context = self._context._replace(project=project)
        return reply

    @property
    def browse(self) -> "Browse":
        """The memory as a person looks through it, as on the web page."""
        from carryover.browse.api import Browse

        return Browse(self._context)

    @property
    def records(self) -> "Records":
        """Entries, topics and sessions as records, not as replies."""
        from carryover.records.api import Records

        return Records(self._context)

    @property
    def projects(self) -> "Projects":
        """Which projects are remembered."""
        from carryover.admin.projects import Projects

        return Projects(self._context)

    @property
    def spaces(self) -> "Spaces":
        """Sharing with a team, or between machines."""
        from carryover.spaces.api import Spaces

        return Spaces(self._context)

    @property
    def consolidation(self) -> "Consolidation":
        """Background runs, and reviewing what was saved unasked."""
        from carryover.consolidation.api import Consolidation

        return Consolidation(self._context)

    @property
    def history(self) -> "History":
        """What Claude Code and Codex have kept from before Carryover."""
        from carryover.transfer.history import History

        return History(self._context)

    @property
    def keys(self) -> "Keys":
        """The keys that the HTTP server accepts."""
        from carryover.admin.keys import Keys

        return Keys(self._context)

    @property
    def models(self) -> "Models":
        """The models that search by meaning."""
        from carryover.admin.models import Models

        return Models(self._context)

    @property
    def admin(self) -> "Admin":
        """Backups, repair and maintenance."""
        from carryover.admin.api import Admin

        return Admin(self._context)

    @property
    def config(self) -> Config:
        """The home folder and the settings."""
        return self._context.config

    @property
    def folder(self) -> Path | None:
        """The working folder. A remote caller has none."""
        return self._context.folder

    @property
    def project(self) -> str | None:
        """The project that was named, at the start or in `wake`, in place of the folder's."""
        return self._context.project

    def now(self) -> datetime:
        """The time by this memory's clock, in UTC."""
        return self._context.clock()

    def for_caller(
        self,
        *,
        conversation: str | None = None,
        client: str | None = None,
        workspace: str | None = None,
        project: StrPath | None = None,
        folder: StrPath | None = None,
        remote: bool = False,
        person: str | None = None,
    ) -> Self:
        """The same store and loaded models, for another caller. Closing either closes both.

        What isn't given stays as it is here, and an empty `project` goes back to the folder's.
        A `remote` caller is on another machine: it has no folder, and no path that it names is
        ever opened. A `person`, such as a key's, sees nothing that is another person's own.
        """
        names = {"conversation": conversation, "client": client, "workspace": workspace}
        changes: dict[str, Any] = {name: value for name, value in names.items() if value}
        if person:
            changes |= {"person": person, "has_key": True}
        if project is not None:
            changes["project"] = os.fspath(project) or None
        if folder or remote:
            changes["folder"] = Path(folder).absolute() if folder and not remote else None
        other = copy.copy(self)
        other._context = self._context._replace(**changes)
        return other

    def unless_changed(self, entries: Iterable[str]) -> Self:
        """The same caller, whose next write is refused if one of these entries changes from now on.

        Read the entries after this call, and nothing can come between that reading and the write.
        """
        from carryover.entries.references import find_entry

        with self._context.read() as work:
            relied_on = tuple(find_entry(work, entry, "entries") for entry in entries)
        return self._of(self._context._replace(relied_on=relied_on))

    def _run_served(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """For a door's own `@served` function, which gets its `Memory` back from `_of`."""
        return function(self._context, *arguments)

    @classmethod
    def _of(cls, context: Any) -> Self:
        memory = cls.__new__(cls)
        memory._context = context
        return memory

    def close(self) -> None:
        """Release the store's connections. Everything saved is on disk already."""
        self._context.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _refuse_unknown(settings: Mapping[str, Any]) -> None:
    """A misspelt `database_url` or `workspace` would quietly open another store."""
    for name in settings:
        if name not in DEFAULTS:
            nearest = get_close_matches(name, ("home", "folder", "project", "clock", *DEFAULTS), 1)
            advice = f"Did you mean {nearest[0]}?" if nearest else "Give home, folder or a setting."
            raise InvalidArgument(f"Unknown argument {name!r}. {advice}")


def _cwd() -> Path:
    try:
        return Path.cwd()
    except OSError:
        # The folder was deleted under the process. The home folder is no project.
        return Path.home()
