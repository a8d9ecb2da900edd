"""What Carryover adds to a client's settings. Each part can add itself, and take itself out."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from carryover.clients.document import Document, Keys
from carryover.clients.launcher import Launcher, arguments_after, split_command

SERVER_NAME = "carryover"


class Part(Protocol):
    @property
    def summary(self) -> str: ...

    @property
    def places(self) -> list[Keys]:
        """What it makes where need be, but must leave behind if the user had it first."""

    def connect(self, document: Document, launcher: Launcher) -> None: ...

    def disconnect(self, document: Document, theirs: Collection[Keys]) -> None:
        """`theirs` are the places that were there before."""

    def programs(self, document: Document) -> list[str]:
        """The programs that it has the client run. None if it isn't there."""


class Server(NamedTuple):
    """The MCP server. Arguments and keys that the user has added to the entry stay."""

    table: str
    options: tuple[tuple[str, Any], ...] = ()
    # The client's variable for the open folder, where it starts a server somewhere else.
    folder: str | None = None
    # The key of its environment, and whether `command` holds the arguments too.
    variables: str = "env"
    in_one_list: bool = False
    # The key of its command.
    program: str = "command"

    @property
    def summary(self) -> str:
        return "the MCP server"

    @property
    def places(self) -> list[Keys]:
        return [(self.table,)]

    def connect(self, document: Document, launcher: Launcher) -> None:
        keys = (self.table, SERVER_NAME)
        entry = document.table(keys)
        own_arguments = self._arguments(document)
        if entry and own_arguments is None:
            # The user's own way to Carryover, such as a team's server.
            return
        variables = document.table((*keys, self.variables))
        variables.pop("CARRYOVER_HOME", None)
        wanted = launcher.server_entry()
        wanted["args"] += own_arguments or []
        if self.folder and not any(word.startswith("--folder") for word in wanted["args"]):
            wanted["args"] += ["--folder", self.folder]
        variables |= wanted.pop("env", {})
        if variables or self.variables in entry:
            wanted[self.variables] = variables
        if self.in_one_list:
            wanted["command"] = [wanted["command"], *wanted.pop("args")]
        wanted = {self.program: wanted.pop("command"), **wanted}
        wanted |= {name: value for name, value in self.options if name not in entry}
        if not entry:
            document.put(keys, wanted)
        for name, value in wanted.items():
            document.put((*keys, name), value)

    def disconnect(self, document: Document, theirs: Collection[Keys]) -> None:
        if self.programs(document):
            document.delete((self.table, SERVER_NAME))
            _prune(document, (self.table,), theirs)

    def programs(self, document: Document) -> list[str]:
        return [] if self._arguments(document) is None else self._words(document)[:1]

    def _arguments(self, document: Document) -> list[str] | None:
        return arguments_after(self._words(document), "serve")

    def _words(self, document: Document) -> list[str]:
        keys = (self.table, SERVER_NAME)
        if self.in_one_list:
            return list(map(str, document.items((*keys, "command"))))
        program = document.get((*keys, self.program))
        return list(map(str, [program, *document.items((*keys, "args"))]))


class Event(Protocol):
    """See `client.On`."""

    name: str
    matcher: str | None
    formerly: str | None
    seconds: int
    is_set_up: bool


class Hooks(NamedTuple):
    """A command for each event, after the user's own: Codex trusts a hook by its position."""

    client: str
    known: Sequence[Event]
    # Whether an event lists groups of commands, or the commands themselves.
    grouped: bool = True
    units_per_second: int = 1
    # Whether the client denies a tool call when its hook fails, as it would once we are deleted.
    must_succeed: bool = False
    # Whether the client must see exit code 2, of which PowerShell would make 1.
    keeps_exit_code: bool = False
    # Whether an entry has a command, and no type or timeout.
    is_bare: bool = False

    @property
    def events(self) -> list[Event]:
        return [event for event in self.known if event.is_set_up]

    @property
    def summary(self) -> str:
        return f"hooks for {', '.join(event.name for event in self.events)}"

    @property
    def places(self) -> list[Keys]:
        return [("hooks",), *(("hooks", event.name) for event in self.events)]

    def connect(self, document: Document, launcher: Launcher) -> None:
        # Bash and PowerShell obey it, and cmd passes it on as arguments, which a hook ignores.
        command = launcher.hook_command(self.client) + " ; exit 0" * self.must_succeed
        command += " ; exit $LASTEXITCODE" * self.keeps_exit_code
        for event in self.events:
            self._widen(document, event)
            if ours := self.find(document, event.name):
                document.put((*ours[0], "command"), command)
                self._delete(document, ours[1:])
            else:
                end = len(document.items(("hooks", event.name)))
                document.put(("hooks", event.name, end), self._entry(event, command))

    def disconnect(self, document: Document, theirs: Collection[Keys]) -> None:
        for name in document.table(("hooks",)):
            if ours := self.find(document, name):
                self._delete(document, ours)
                _prune(document, ("hooks", name), theirs)
                _prune(document, ("hooks",), theirs)

    def programs(self, document: Document) -> list[str]:
        found = (keys for name in document.table(("hooks",)) for keys in self.find(document, name))
        return [split_command(document.get((*keys, "command")))[0] for keys in found]

    def find(self, document: Document, event: str) -> list[Keys]:
        """Where this event runs Carryover's hook."""
        listed = _commands(document.get(("hooks", event)), ("hooks", event))
        return [keys for keys, words in listed if arguments_after(words, "hook") is not None]

    def _widen(self, document: Document, event: Event) -> None:
        # Any matcher but the one that an earlier release wrote is the user's, and stays.
        for keys in self.find(document, event.name)[:1] if event.formerly else ():
            if document.get((*keys[:3], "matcher")) != event.formerly:
                continue
            # The user's own hooks in the same group must not run more often.
            if len(document.items(keys[:-1])) > 1:
                document.delete(keys)
            else:
                document.put((*keys[:3], "matcher"), event.matcher)

    def _entry(self, event: Event, command: str) -> dict[str, Any]:
        if self.is_bare:
            return {"command": command}
        matcher = {"matcher": event.matcher} if event.matcher else {}
        timeout = event.seconds * self.units_per_second
        hook = {"type": "command", "command": command, "timeout": timeout}
        return {**matcher, "hooks": [hook]} if self.grouped else {**matcher, **hook}

    @staticmethod
    def _delete(document: Document, places: list[Keys]) -> None:
        for keys in reversed(places):
            alone_in_group = len(keys) > 3 and len(document.items(keys[:-1])) == 1
            document.delete(keys[:-2] if alone_in_group else keys)


class Default(NamedTuple):
    """A top-level setting, made unless the user has one."""

    name: str
    value: int
    # Whether the file is invalid without it, so that what the user has added there relies on it.
    shared: bool = False

    @property
    def summary(self) -> str:
        return f"{self.name} = {self.value}, unless set"

    @property
    def places(self) -> list[Keys]:
        return [(self.name,)]

    def connect(self, document: Document, launcher: Launcher) -> None:
        if self.name not in document.data:
            document.put((self.name,), self.value)

    def disconnect(self, document: Document, theirs: Collection[Keys]) -> None:
        relied_on = self.shared and () not in theirs and len(document.data) > 1
        needed = relied_on or (self.name,) in theirs
        if not needed and document.get((self.name,)) == self.value:
            document.delete((self.name,))

    def programs(self, document: Document) -> list[str]:
        return []


def _commands(entries: object, keys: Keys) -> Iterator[tuple[Keys, list[str]]]:
    """Each command in a list of hooks or of groups. Gemini has other settings among its events."""
    for index, entry in enumerate(entries if isinstance(entries, list) else []):
        if isinstance(entry, dict):
            yield (*keys, index), split_command(entry.get("command"))
            yield from _commands(entry.get("hooks"), (*keys, index, "hooks"))


def _prune(document: Document, keys: Keys, theirs: Collection[Keys]) -> None:
    if keys not in theirs and document.get(keys) in ({}, []):
        document.delete(keys)
